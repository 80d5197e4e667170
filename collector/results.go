package collector

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// results are what an account shows to scrapes and pages. Once published they never change.
type results struct {
	snapshot snapshot
	// burstLogin and liveLogin say whether the last login of each kind succeeded, and are nil before the first.
	burstLogin, liveLogin *bool
	bursts                int
	// No burst that is due before settledUntil is still to come or to end.
	settledUntil time.Time
	// superseded is closed when newer results are published.
	superseded chan struct{}
}

// board holds the latest results, which the bursts and the live sources both add to. Readers take no lock.
type board struct {
	writing sync.Mutex
	latest  atomic.Pointer[results]
}

func (b *board) read() *results { return b.latest.Load() }

// publish applies change to a copy of the latest results.
func (b *board) publish(change func(*results)) {
	b.writing.Lock()
	defer b.writing.Unlock()
	old := b.read()
	updated := *old
	updated.snapshot, updated.superseded = maps.Clone(old.snapshot), make(chan struct{})
	change(&updated)
	b.latest.Store(&updated)
	close(old.superseded)
}

// readSource reads one source, then logs, stores and publishes how that went.
// A refused login and a shutdown say nothing of the source, and are left to the caller.
func (r *refresher) readSource(ctx context.Context, session *snowflake.Session, s source, start time.Time) *readFailure {
	began := r.clock.Now()
	values, failed := s.refresh(ctx, session, start, r.board.read().snapshot)
	took := r.clock.Now().Sub(began)
	switch step := "collector " + s.name; {
	case failed == nil:
		read := reading{status{Success: true, ReadAt: start, Duration: took}, values}
		r.faults.note(step, nil)
		r.faults.noteRejected(s, snapshot{s.name: read})
		r.record(ctx, s, read)
	case ctx.Err() == nil && !failed.cause.IsRefusal():
		if s.isUsersSQL {
			failed.cause = withoutUsersText(failed.cause)
		}
		r.faults.note(step, failed.cause)
		r.recordFailure(ctx, s, failed.cause, took)
	}
	return failed
}

// failLogin marks the sources that a failed login has left unread.
func (r *refresher) failLogin(ctx context.Context, unread []source, failure *snowflake.Error) {
	if refusal := r.client.Refusal(); refusal != nil && failure.IsRefusal() {
		// The refusal itself, not that this attempt was held back by it: one cause, logged once.
		message, hint, _ := strings.Cut(refusal.Message, ". Fix: ")
		failure = &snowflake.Error{Kind: failure.Kind, Message: message, Hint: hint}
		r.faults.note(stepLogin, failure, "next_attempt", refusal.Until)
	} else {
		r.faults.note(stepLogin, failure)
	}
	for _, s := range unread {
		r.recordFailure(ctx, s, failure, 0)
	}
}

// recordFailure keeps the source's last good values.
func (r *refresher) recordFailure(ctx context.Context, s source, failure *snowflake.Error, took time.Duration) {
	last := r.board.read().snapshot[s.name]
	r.record(ctx, s, reading{status{ReadAt: last.ReadAt, Duration: took, Problem: failure.Message, Hint: failure.Hint}, last.values})
}

// record stores before it publishes, so that a restart serves whatever a scrape has seen.
func (r *refresher) record(ctx context.Context, s source, read reading) {
	if err := r.store.saveSource(context.WithoutCancel(ctx), s, read); err != nil {
		r.faults.note(stepSave, err)
	}
	r.board.publish(func(results *results) { results.snapshot[s.name] = read })
}
