package report

import (
	"context"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

// repair is a status that a row should have, and has not.
type repair func(context.Context, *control) error

// absorb makes the plan follow a read of the table. It returns what to write back, and the rows that are newly refused.
func (p *plan) absorb(rows []tableRow, now time.Time) (repairs []repair, refused []string) {
	p.ledger.ReadAt = now
	active := map[string]bool{}
	for _, row := range rows {
		e := p.entries[row.name()]
		if row.isActive {
			active[row.name()] = true
			if e == nil || *e.row != row.rowContent {
				if e = p.define(p.Config.defineRow(row.rowContent), now); e.refusal != nil {
					refused = append(refused, e.name)
				}
			}
			if !e.isBusy {
				p.follow(e, row)
			}
		}
		if end := p.endOfStaleClaim(e, row, now); end != nil {
			repairs = append(repairs, end)
		}
		if row.isActive && e.refusal != nil {
			if reason := reasonOf(e.refusal); row.succeeded || row.lastError != reason {
				repairs = append(repairs, func(ctx context.Context, c *control) error { return c.markRefused(ctx, row.Number, reason) })
			}
		}
	}
	for name, e := range p.entries {
		if e.row != nil && !active[name] {
			p.remove(name)
		}
	}
	return repairs, refused
}

func (e *entry) hasClaimed(row tableRow) bool { return slices.Contains(e.Claims, row.lastStart) }

// follow learns from a row what another instance has done with it.
func (p *plan) follow(e *entry, row tableRow) {
	if e.hasClaimed(row) || p.isHeld(row) {
		return
	}
	if e.Open != nil && e.Open.IsElsewhere {
		e.Open.IsElsewhere, e.Open.RetryAt = false, time.Time{}
		p.end(e, p.isAbandoned(row))
	}
	// The stored procedure's results are not taken over: it recorded an empty result as a failure.
	start, isClaim := p.startOf(row)
	if last := p.outcomes[e.name]; !isClaim || row.isRunning || row.lastStart == last.Claim || start.Before(last.Slot) {
		return
	}
	wall := row.lastEnd
	end := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, p.zone())
	o := outcome{Slot: start, Ended: clock.Later(start, end.UTC()), Claim: row.lastStart}
	if !row.succeeded {
		o.Error = "another instance: " + row.lastError
	}
	p.record(e.name, o)
}

// endOfStaleClaim is nil unless a row says that it is running, and nobody is going to finish it. e may be nil.
func (p *plan) endOfStaleClaim(e *entry, row tableRow, now time.Time) repair {
	isOwn := e != nil && e.hasClaimed(row)
	switch {
	case !row.isRunning, row.Number == "", !isOwn && p.isHeld(row):
		return nil
	case row.isActive && (e.isBusy || e.awaitsRetry()):
		return nil
	}
	end, reason := now, errInterrupted.Error()
	if last := p.outcomes[row.name()]; isOwn && last.Claim == row.lastStart {
		end, reason = last.Ended, last.Error
	}
	return func(ctx context.Context, c *control) error {
		return c.markEnded(ctx, row.Number, row.lastStart, end, reason)
	}
}
