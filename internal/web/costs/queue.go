package costs

import (
	"cmp"
	"context"
	"runtime"
	"time"
)

const (
	// maxRequests may be waiting, worked on or on their way to a reader, which bounds their memory.
	maxRequests = 32
	maxWorkers  = 4
	// maxTime is for a request's wait and work together.
	maxTime = 30 * time.Second
)

// queue bounds what requests cost. It leaves half of the processors to scrapes.
type queue struct{ requests, workers chan struct{} }

func newQueue() queue {
	return queue{make(chan struct{}, maxRequests), make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), maxWorkers))}
}

// join reports whether there was room. If so, the caller must leave.
func (q queue) join() bool {
	select {
	case q.requests <- struct{}{}:
		return true
	default:
		return false
	}
}

func (q queue) leave() { <-q.requests }

// work waits for its turn. Both the wait and the work end with ctx.
func (q queue) work(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case q.workers <- struct{}{}:
	}
	defer func() { <-q.workers }()
	if err := do(ctx); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}
