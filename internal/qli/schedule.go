package qli

import (
	"context"
	"slices"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

const (
	firstRetry, secondRetry = 5 * time.Minute, 30 * time.Minute
	// pause is how long a slot waits for another job's lock, or for a state that cannot be written.
	pause = time.Minute
)

// ledger is what the schedule has tried.
type ledger struct {
	// Since is when the schedule first ran in `serve`. No slot before that is owed.
	Since time.Time `json:"since"`
	// Slot is the latest that was tried, and Attempts how often.
	Slot     time.Time `json:"slot"`
	Attempts int       `json:"attempts"`
	// Retry is when to try it again, and zero for never.
	Retry time.Time `json:"retry"`
}

// RunSchedule runs a job at each slot until ctx is done. Missed slots make one job, at once.
func (in *Ingester) RunSchedule(ctx context.Context, logger log.Logger) {
	logger = log.With(logger, "account", in.Name)
	for ctx.Err() == nil {
		isDone, err := in.serveNextSlot(ctx, logger)
		if err != nil && ctx.Err() == nil {
			level.Error(logger).Log("msg", "query-log ingestion cannot use the state", "err", err)
		}
		if !isDone {
			_ = in.Clock.SleepUntil(ctx, in.Clock.Now().Add(pause)) // the loop looks at ctx
		}
	}
}

// nextAttempt returns when the next attempt is due, and the ledger as it must be stored before that is made.
func (in *Ingester) nextAttempt(l ledger, now time.Time) (time.Time, ledger) {
	slot, isMissed := in.Config.Schedule.Latest(l.Slot, now, in.Config.TimeZone)
	if !isMissed {
		slot = in.Config.Schedule.Next(now, in.Config.TimeZone)
	}
	at := clock.Later(slot, now)
	if !isMissed && !l.Retry.IsZero() && l.Retry.Before(slot) {
		at, l.Attempts = clock.Later(l.Retry, now), l.Attempts+1
	} else {
		l.Slot, l.Attempts = slot, 1
	}
	l.Retry = time.Time{}
	if waits := []time.Duration{firstRetry, secondRetry}; l.Attempts <= len(waits) {
		l.Retry = at.Add(waits[l.Attempts-1])
	}
	return at, l
}

// serveNextSlot sleeps until an attempt is due and makes it, unless another job is running.
func (in *Ingester) serveNextSlot(ctx context.Context, logger log.Logger) (isDone bool, err error) {
	l, err := in.store.ledger(ctx)
	if now := in.Clock.Now(); err == nil && (l.Since.IsZero() || l.Slot.After(now)) { // the first start, or the clock was set back
		l = ledger{Since: now, Slot: now}
		err = in.store.saveLedger(ctx, l)
	}
	if err != nil {
		return false, err
	}
	at, _ := in.nextAttempt(l, in.Clock.Now())
	booking := in.Client.Book(at)
	defer func() {
		if err := booking.Release(ctx); err != nil {
			level.Warn(logger).Log("msg", "cannot suspend the warehouse after query-log ingestion", "err", err)
		}
	}()
	if err := in.Clock.SleepUntil(ctx, at); err != nil {
		return false, err
	}
	held, err := in.tryLock()
	if held == nil {
		return false, err
	}
	defer held.release()

	// The sleep may have lasted past further slots, as it does when the machine is suspended.
	_, l = in.nextAttempt(l, clock.Later(at, in.Clock.Now()))
	if err := in.store.saveLedger(ctx, l); err != nil {
		return false, err
	}
	mayRetry, err := in.attempt(ctx, held, l.Slot, logger)
	if err == nil && !mayRetry {
		l.Retry = time.Time{}
		err = in.store.saveLedger(context.WithoutCancel(ctx), l)
	}
	return err == nil, err
}

// attempt runs the job of a slot, unless a manual one has caught up since.
func (in *Ingester) attempt(ctx context.Context, held *locks, slot time.Time, logger log.Logger) (mayRetry bool, err error) {
	p, err := in.store.progress(ctx)
	if err != nil || (!p.CaughtUp.Before(slot) && !p.CaughtUp.After(in.Clock.Now())) {
		return false, err
	}
	job, err := in.run(ctx, held, "schedule", Request{})
	if err != nil {
		return false, err
	}
	logger = log.With(logger, "job", job.ID, "status", job.Status)
	for _, problem := range job.Problems {
		level.Warn(logger).Log("msg", "query-log ingestion met a problem; `snowgauge qli jobs` with the job's ID shows it",
			"category", problem.Category, "code", problem.code, "hint", problem.Hint)
	}
	level.Info(logger).Log("msg", "query-log ingestion ended", "rows_added", job.Added, "files", job.Files, "seconds", job.Seconds)
	return slices.ContainsFunc(job.Problems, func(p Problem) bool { return p.isPassing || p.Category == categoryInterrupted }), nil
}
