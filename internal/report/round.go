package report

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	// A round starts this many reports at once. One that is slow makes room for the next after slowAfter.
	atOnce    = 4
	slowAfter = 5 * time.Second
)

// round makes one attempt at each of the reports, with one resume of the warehouse.
func (s *Scheduler) round(ctx context.Context, due []*entry, booking *snowflake.Booking) {
	s.mu.Lock()
	hasRows := slices.ContainsFunc(due, func(e *entry) bool { return e.row != nil })
	s.mu.Unlock()

	c, loginErr := s.openControl(ctx)
	s.logUnless(booking.Release(ctx), stepSuspend) // an open session keeps the warehouse by itself
	var rows map[string]tableRow
	var readErr, otherErr error
	if loginErr == nil {
		defer func() { s.logUnless(c.session.Close(ctx), stepSuspend) }()
		if hasRows { // they may have been edited or switched off since the burst
			rows, readErr, otherErr = s.refresh(ctx, c)
			s.logUnless(otherErr, "keeping the table")
		}
	}

	var running sync.WaitGroup
	places := make(chan struct{}, atOnce)
	for _, e := range due {
		places <- struct{}{}
		makeRoom := sync.OnceFunc(func() { <-places })
		running.Go(func() {
			defer makeRoom()
			defer time.AfterFunc(slowAfter, makeRoom).Stop()
			a := s.newAttempt(ctx, c, e)
			switch {
			case a == nil:
			case loginErr != nil:
				a.end(ctx, stepLogin.failed(loginErr))
			case a.row == nil:
				a.end(ctx, a.execute(ctx))
			case readErr != nil:
				a.end(ctx, stepTable.failed(readErr))
			default:
				a.claimAndExecute(ctx, rows[a.name])
			}
		})
	}
	running.Wait()
}

// attempt is a run for a slot.
type attempt struct {
	run
	scheduler *Scheduler
	entry     *entry
	started   time.Time
	// claim is set once the row is this attempt's.
	claim string
}

// newAttempt returns nil if the table's read has taken the slot away.
func (s *Scheduler) newAttempt(ctx context.Context, c *control, e *entry) *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := e.Open
	if open == nil || s.plan.entries[e.name] != e {
		s.plan.end(e, false)
		return nil
	}
	name := e.name
	remember := func(reached milestones) {
		s.change(ctx, func(p *plan) { open.Reached, p.unsaved[name] = reached, true })
	}
	return &attempt{run: run{control: c, definition: e.definition, slot: open.Slot, reached: open.Reached, remember: remember}, scheduler: s, entry: e, started: s.Clock.Now()}
}

func (a *attempt) claimAndExecute(ctx context.Context, row tableRow) {
	s, e, claim := a.scheduler, a.entry, a.scheduler.newClaim()
	var earlier []string
	s.change(ctx, func(p *plan) {
		earlier = e.Claims
		e.Claims, p.unsaved[e.name] = append(slices.Clone(lastFew(earlier, maxAttempts)), claim), true
	})
	row, won, err := a.control.claim(ctx, row, claim, func(row tableRow) bool {
		if start, _ := s.startOf(row); start.Before(a.slot) {
			return true
		} else if slices.Contains(earlier, row.lastStart) {
			return row.isRunning || !row.succeeded
		}
		return s.isAbandoned(row)
	})
	switch {
	case err != nil:
		a.end(ctx, stepTable.failed(err))
	case won:
		a.claim = claim
		a.end(ctx, a.executeRow(ctx, row))
	default:
		s.change(ctx, func(p *plan) {
			e.Claims = earlier
			if p.end(e, row.isActive && row.isRunning); e.Open != nil {
				e.Open.IsElsewhere = true
			}
			if row.isActive {
				p.follow(e, row)
			}
		})
	}
}

// executeRow runs a row as it was when it was claimed.
func (r *run) executeRow(ctx context.Context, row tableRow) error {
	if r.definition = r.control.Config.defineRow(row.rowContent); r.refusal != nil {
		return r.refusal
	}
	return r.execute(ctx)
}

// finish describes how a run went, and writes that to its row if it has a claim.
func (r *run) finish(ctx context.Context, claim string, started time.Time, err error) (_ outcome, statusErr error) {
	now := r.control.Clock.Now()
	o := outcome{Slot: r.slot, Ended: now, Claim: claim, Error: reasonOf(err), Rows: new(r.reached.Rows), Seconds: new(now.Sub(started).Seconds())}
	if claim == "" {
		return o, nil
	}
	ctx, cancel := linger(ctx)
	defer cancel()
	return o, stepTable.failed(r.control.markEnded(ctx, r.row.Number, claim, now, o.Error))
}

func (a *attempt) end(ctx context.Context, err error) {
	if err != nil && a.claim == "" && ctx.Err() != nil {
		err = errInterrupted
	}
	s, e := a.scheduler, a.entry
	o, statusErr := a.finish(ctx, a.claim, a.started, err)
	s.logUnless(statusErr, "writing the status of "+a.name)
	var willRetry bool
	s.change(ctx, func(p *plan) {
		if p.entries[e.name] == e {
			p.record(e.name, o)
		}
		p.end(e, isPassing(err) || isPassing(statusErr))
		if willRetry = e.Open != nil; willRetry {
			if e.Open.Reached = a.reached; !errors.Is(err, errInterrupted) {
				e.Open.RetryAt = o.Ended.Add(retryDelay(e.Open.Attempts))
			}
		}
	})
	if err != nil {
		level.Error(s.logger).Log("msg", "a report failed; `snowgauge report list` has the whole reason", "report", a.name, "err", forLog(err), "will_retry", willRetry)
	} else {
		level.Info(s.logger).Log("msg", "a report has run", "report", a.name, "rows", a.reached.Rows)
	}
}
