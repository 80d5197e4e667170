package app

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/snowgauge/snowgauge/internal/job"
)

// worker is an account's runner and live poller while they are running.
type worker struct {
	stores
	account                atomic.Pointer[Account]
	stopRunner, stopPoller func()
}

// start runs a task until the function that it returns is called, which waits for the task.
func start(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func newWorker(a *Account) *worker {
	w := &worker{stores: a.stores}
	w.account.Store(a)
	w.stopPoller = start(a.Exporter.Poll)
	w.stopRunner = start(func(ctx context.Context) {
		w.Run(ctx, func() []job.Job { return w.account.Load().jobs() })
	})
	return w
}

func (s *Server) startWorkers() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.workers = map[string]*worker{}
	s.follow(s.current.Load())
}

func (s *Server) stopWorkers() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.retire(func(*worker) bool { return true })
	s.workers = nil
}

// retire stops workers, all at once, since each may wait for Snowflake for some seconds.
func (s *Server) retire(isDone func(*worker) bool) {
	var stopping sync.WaitGroup
	for name, w := range s.workers {
		if isDone(w) {
			delete(s.workers, name)
			stopping.Go(w.stopRunner)
			stopping.Go(func() {
				w.stopPoller()
				w.readings.Close()
			})
		}
	}
	stopping.Wait()
}
