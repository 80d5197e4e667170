package collector

import (
	"context"
	"time"

	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Steps of a burst, as the log names them.
const (
	stepLogin   = "login"
	stepSuspend = "suspending the warehouse"
	stepSave    = "saving state"
)

// failures holds the kind of each source's fault in one burst. A refused login is not among them: it has a wait of its own.
type failures map[string]snowflake.Kind

// burst reads the due sources with one login and one resume of the warehouse.
func (r *refresher) burst(ctx context.Context, due []source, start time.Time, booking *snowflake.Booking) {
	if !r.recordAttempt(ctx, due, start) {
		return
	}
	failed := failures{}
	session, err := r.client.Login(ctx, snowflake.SessionOptions{StatementTimeout: longestTimeout(r.readable)})
	if err == nil {
		r.faults.note(stepLogin, nil)
		_ = booking.Release(ctx) // the open session keeps the warehouse, so this suspends nothing
		r.readAll(ctx, session, due, start, failed)
		r.faults.note(stepSuspend, session.Close(ctx))
	} else if ctx.Err() == nil {
		failure := snowflake.AsError(err)
		if failure.IsRefusal() {
			// It woke nothing, and must not keep new credentials from being tried.
			r.ledger.forgetLatestAttempt()
		}
		r.failLogin(ctx, due, failure, failed)
	}
	if ctx.Err() != nil {
		return
	}

	// One reading of the clock, so that the failed sources are retried in one burst.
	end := r.clock.Now()
	for name, kind := range failed {
		r.heldUntil[name] = r.ledger.retryAt(kind == snowflake.Passing, end, r.account.RefreshInterval)
	}
	r.ledger.Up = new(err == nil && r.client.Refusal() == nil)
	r.results.bursts++
	r.faults.note(stepSave, r.store.save(context.WithoutCancel(ctx), ledgerRow, r.ledger))
	r.publish()
	level.Debug(r.logger).Log("msg", "burst ended", "sources", len(due), "up", *r.ledger.Up, "duration", end.Sub(start))
}

// recordAttempt reports whether the burst may go on. With a disk that takes no writes it
// may only in a slot that this process saw begin: alerts continue, and a crash loop is free.
func (r *refresher) recordAttempt(ctx context.Context, due []source, start time.Time) bool {
	r.ledger.noteAttempt(start)
	err := r.store.save(context.WithoutCancel(ctx), ledgerRow, r.ledger)
	if err == nil {
		return true
	}
	r.faults.note(stepSave, err)
	firstFullSlot := nextSlot(r.startedAt, r.account.RefreshInterval)
	for _, s := range due {
		r.heldUntil[s.name] = firstFullSlot
	}
	return !start.Before(firstFullSlot)
}

func (r *refresher) readAll(ctx context.Context, session *snowflake.Session, due []source, start time.Time, failed failures) {
	for i, s := range due {
		began := r.clock.Now()
		values, failure := s.refresh(ctx, session, start, r.results.snapshot)
		took := r.clock.Now().Sub(began)
		switch step := "collector " + s.name; {
		case failure == nil:
			r.faults.note(step, nil)
			r.faults.noteRejected(s, &values)
			r.results.snapshot = values
			r.record(ctx, s, status{Success: true, ReadAt: start, Duration: took})
		case ctx.Err() != nil:
			return
		case failure.IsRefusal(): // the session expired, and the new login was turned down
			r.failLogin(ctx, due[i:], failure, failed)
			return
		default:
			failed[s.name] = failure.Kind
			r.faults.note(step, failure)
			r.recordFailure(ctx, s, took)
		}
	}
}

func (r *refresher) failLogin(ctx context.Context, unread []source, failure *snowflake.Error, failed failures) {
	if failure.IsRefusal() {
		r.faults.note(stepLogin, failure, "next_attempt", r.allowedAt())
	} else {
		r.faults.note(stepLogin, failure)
	}
	for _, s := range unread {
		if !failure.IsRefusal() {
			failed[s.name] = failure.Kind
		}
		r.recordFailure(ctx, s, 0)
	}
}

func (r *refresher) recordFailure(ctx context.Context, s source, took time.Duration) {
	r.record(ctx, s, status{ReadAt: r.results.statuses[s.name].ReadAt, Duration: took})
}

// record stores before it publishes, so that a restart serves whatever a scrape has seen.
func (r *refresher) record(ctx context.Context, s source, stat status) {
	r.results.statuses[s.name] = stat
	if err := r.store.saveSource(context.WithoutCancel(ctx), s, stat, &r.results.snapshot); err != nil {
		r.faults.note(stepSave, err)
	}
	r.publish()
}
