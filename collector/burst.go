package collector

import (
	"context"
	"fmt"
	"slices"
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

// maxTimeouts ends a burst on a warehouse that answers nothing, which would otherwise be billed for every source's timeout.
const maxTimeouts = 3

// failures holds the kind of each source's fault in one burst. A refused login is not among them: it has a wait of its own.
type failures map[string]snowflake.Kind

// burst reads the due sources with one login and one resume of the warehouse.
func (r *refresher) burst(ctx context.Context, due []source, start time.Time, booking *snowflake.Booking) {
	if !r.recordAttempt(ctx, due, start) {
		return
	}
	failed := failures{}
	session, err := r.client.Login(ctx, snowflake.SessionOptions{StatementTimeout: longestTimeout(r.inBursts)})
	loggedIn := err == nil
	if loggedIn {
		r.faults.note(stepLogin, nil)
		_ = booking.Release(ctx) // the open session keeps the warehouse, so this suspends nothing
		loggedIn = r.readAll(ctx, session, due, start, failed)
		r.faults.note(stepSuspend, session.Close(ctx))
	} else {
		// It woke nothing, and must not keep new credentials or the next process from trying.
		r.ledger.forgetLatestAttempt()
		if failure := snowflake.AsError(err); ctx.Err() == nil {
			if !failure.IsRefusal() {
				r.ledger.noteUnreached(start)
				for _, s := range due {
					failed[s.name] = failure.Kind
				}
			}
			r.failLogin(ctx, due, failure)
		}
	}
	if ctx.Err() != nil {
		r.saveLedger(ctx)
		return
	}

	// One reading of the clock, so that the failed sources are retried in one burst.
	end := r.clock.Now()
	for name, kind := range failed {
		r.heldUntil[name] = r.ledger.retryAt(kind == snowflake.Passing, start, end, r.account.RefreshInterval)
	}
	r.ledger.Up = &loggedIn
	if !loggedIn {
		r.heeded = r.client.Refusal()
	}
	r.saveLedger(ctx)
	r.board.publish(func(results *results) {
		results.burstLogin = &loggedIn
		results.bursts++
	})
	level.Debug(r.logger).Log("msg", "burst ended", "sources", len(due), "up", loggedIn, "duration", end.Sub(start))
}

func (r *refresher) saveLedger(ctx context.Context) {
	r.faults.note(stepSave, r.store.save(context.WithoutCancel(ctx), ledgerRow, r.ledger))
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

// readAll reports whether the session is still logged in.
func (r *refresher) readAll(ctx context.Context, session *snowflake.Session, due []source, start time.Time, failed failures) bool {
	// Those that have timed out go last, and take turns there, so that they never crowd out another for long.
	slices.SortStableFunc(due, func(a, b source) int { return r.timedOutAt[a.name].Compare(r.timedOutAt[b.name]) })
	timeouts := 0
	for i, s := range due {
		if timeouts == maxTimeouts {
			failed[s.name] = snowflake.Passing
			r.recordFailure(ctx, s, &snowflake.Error{
				Message: fmt.Sprintf("not tried, since %d other sources of the burst timed out", maxTimeouts),
				Hint:    "see whether the warehouse is overloaded",
			}, 0)
			continue
		}
		switch fault := r.readSource(ctx, session, s, start); {
		case fault == nil:
			delete(r.timedOutAt, s.name)
		case ctx.Err() != nil:
			return true
		case fault.cause.IsRefusal(): // the session expired, and the new login was turned down
			r.failLogin(ctx, due[i:], fault.cause)
			return false
		default:
			failed[s.name] = fault.cause.Kind
			if fault.isTimeout {
				r.timedOutAt[s.name] = start
				timeouts++
			}
		}
	}
	return true
}
