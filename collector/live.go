package collector

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// watcher reads an account's live sources beside the bursts, so that neither waits for the other.
// Its statements cost no warehouse time, so it simply tries each source once in each of its slots.
type watcher struct {
	refresher *refresher
	sources   []source
	session   *snowflake.Session // nil while logged out
	triedAt   map[string]time.Time
}

// watch reads the live sources until ctx is done.
func (r *refresher) watch(ctx context.Context) {
	w := &watcher{refresher: r, sources: sourcesWhere(r.sources, func(s source) bool { return s.isLive }), triedAt: map[string]time.Time{}}
	defer w.logout(ctx)
	for at := r.clock.Now(); len(w.sources) > 0 && r.clock.SleepUntil(ctx, at) == nil; {
		now := r.clock.Now()
		var due []source
		if due, at = w.due(now); len(due) > 0 {
			w.poll(ctx, due, now)
			at = now
		}
	}
}

// due returns the sources to read now, and otherwise when the next is due.
func (w *watcher) due(now time.Time) (due []source, next time.Time) {
	read := w.refresher.board.read().snapshot
	next = nextSlot(now, w.sources[0].interval)
	for _, s := range w.sources {
		if at := nextSlot(clock.Later(read[s.name].ReadAt, w.triedAt[s.name]), s.interval); at.After(now) {
			next = clock.Earlier(next, at)
		} else {
			due, w.triedAt[s.name] = append(due, s), now
		}
	}
	return due, next
}

func (w *watcher) poll(ctx context.Context, due []source, start time.Time) {
	r := w.refresher
	if w.session == nil {
		session, err := r.client.Login(ctx, snowflake.SessionOptions{StatementTimeout: longestTimeout(w.sources), Live: true})
		if err != nil {
			w.failLogin(ctx, due, snowflake.AsError(err))
			return
		}
		w.session = session
		r.faults.note(stepLogin, nil)
		r.board.publish(func(results *results) { results.liveLogin = new(true) })
	}

	answered := false
	for i, s := range due {
		failed := r.readSource(ctx, w.session, s, start)
		if failed != nil && (failed.cause.IsRefusal() || w.session.IsLost()) {
			w.failLogin(ctx, due[i:], failed.cause)
			w.logout(ctx)
			return
		}
		answered = answered || failed == nil || failed.cause.Kind == snowflake.Lasting
	}
	if !answered {
		w.logout(ctx) // the connection may be broken for good, and a login shows whether the account is there
	}
}

func (w *watcher) failLogin(ctx context.Context, unread []source, failure *snowflake.Error) {
	if ctx.Err() == nil {
		w.refresher.failLogin(ctx, unread, failure)
		w.refresher.board.publish(func(results *results) { results.liveLogin = new(false) })
	}
}

func (w *watcher) logout(ctx context.Context) {
	if w.session != nil {
		_ = w.session.Close(ctx) // its error is from suspending, which a live session never does
		w.session = nil
	}
}
