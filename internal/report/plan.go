package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/web"
)

const (
	// maxAttempts is one for each slot, and two retries.
	maxAttempts = 3
	// In any retryWindow, the retries of all of an account's reports wake the warehouse at most twice.
	retryWindow = time.Hour
)

// plan is what is known of an account's reports: which there are, what is due, and how each went.
type plan struct {
	*Account
	entries  map[string]*entry
	outcomes map[string]outcome
	ledger   ledger
	// unsaved and unsavedOutcomes hold the names that have changed since they were stored.
	unsaved, unsavedOutcomes map[string]bool
	// replacesAll says that whatever is stored is of another scope.
	replacesAll bool
}

type ledger struct {
	// ReadAt is when the table was last read.
	ReadAt time.Time `json:"read_at"`
	// Retries holds the latest times at which retries alone woke the warehouse, oldest first.
	Retries []time.Time `json:"retries"`
}

type entry struct {
	*definition
	progress
	// isBusy says that a round of this process has it.
	isBusy bool
}

type progress struct {
	// Series is the schedule and zone that Settled belongs to. It is empty while a row is refused.
	Series string `json:"series"`
	// Settled is the time up to which no slot needs a first attempt.
	Settled time.Time `json:"settled"`
	Open    *openSlot `json:"open"`
	// Claims holds this instance's latest, by which it knows its own after a crash.
	Claims []string `json:"claims"`
}

// openSlot is a slot that has been begun, and may need another attempt.
type openSlot struct {
	Slot     time.Time `json:"slot"`
	Attempts int       `json:"attempts"`
	RetryAt  time.Time `json:"retry_at"`
	// IsUnderWay is stored before an attempt, so a process that finds it set follows one that died.
	IsUnderWay bool `json:"is_under_way"`
	// IsElsewhere says that another instance has the slot. The table's next reads show whether it finishes.
	IsElsewhere bool       `json:"is_elsewhere"`
	Reached     milestones `json:"reached"`
}

// outcome is how an attempt went.
type outcome struct {
	// Slot is the start of a run that had no slot, or was another instance's.
	Slot        time.Time `json:"slot"`
	Ended       time.Time `json:"ended"`
	LastSuccess time.Time `json:"last_success"`
	Claim       string    `json:"claim"`
	Error       string    `json:"error"`
	// Rows and Seconds are nil unless this instance saw the attempt end.
	Rows    *int     `json:"rows"`
	Seconds *float64 `json:"seconds"`
}

func (p *plan) sorted() []*entry {
	return slices.SortedFunc(maps.Values(p.entries), func(a, b *entry) int {
		if a.row != nil && b.row != nil {
			return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.name, b.name)) // row-9, row-10
		}
		return cmp.Or(cmp.Compare(web.BoolGauge(a.row != nil), web.BoolGauge(b.row != nil)), cmp.Compare(a.name, b.name))
	})
}

// define adds a report or replaces its definition. A new schedule starts at its next slot.
func (p *plan) define(d *definition, now time.Time) *entry {
	e := p.entries[d.name]
	if e == nil {
		e = &entry{}
		p.entries[d.name] = e
	}
	series := ""
	if d.refusal == nil {
		series = d.schedule.String() + " in " + p.Config.TimeZone.String()
	}
	if series != e.Series {
		// A slot that is due by both the old and the new schedule is not lost to the edit.
		isKept := func(slot time.Time) bool {
			return d.refusal == nil && d.schedule.Next(slot.Add(-time.Second), p.Config.TimeZone).Equal(slot)
		}
		if e.Open != nil && !isKept(e.Open.Slot) {
			e.Open = nil
		}
		if slot, isDue := p.dueSlot(e, now); isDue && isKept(slot) {
			now = slot.Add(-time.Second)
		}
		e.Series, e.Settled, p.unsaved[d.name] = series, now, true
	}
	if d.row != nil && (e.definition == nil || *e.row != *d.row) {
		p.unsaved[d.name] = true
	}
	e.definition = d
	return e
}

func (p *plan) remove(name string) {
	delete(p.entries, name)
	delete(p.outcomes, name)
	p.unsaved[name] = true
}

func (p *plan) record(name string, o outcome) {
	if o.LastSuccess = p.outcomes[name].LastSuccess; o.Error == "" {
		o.LastSuccess = o.Ended
	}
	p.outcomes[name], p.unsavedOutcomes[name] = o, true
}

// dueSlot returns the latest slot that has not been begun, so that missed ones are run once.
func (p *plan) dueSlot(e *entry, now time.Time) (slot time.Time, isDue bool) {
	if e.definition == nil || e.refusal != nil {
		return time.Time{}, false
	}
	return e.schedule.Latest(e.Settled, now, p.Config.TimeZone)
}

// nextRun returns the first slot that has been neither delivered nor given up.
func (p *plan) nextRun(e *entry) time.Time {
	if e.Open != nil && !e.Open.IsElsewhere {
		return e.Open.Slot
	}
	return e.schedule.Next(e.Settled, p.Config.TimeZone)
}

func (e *entry) awaitsRetry() bool { return !e.isBusy && e.Open != nil && !e.Open.IsElsewhere }

// retryAllowedAt returns the earliest time at which retries may wake the warehouse again.
func (p *plan) retryAllowedAt() (at time.Time) {
	if len(p.ledger.Retries) >= maxAttempts-1 {
		at = p.ledger.Retries[0].Add(retryWindow)
	}
	return at
}

// nextWake returns when something may be due.
func (p *plan) nextWake(now time.Time) time.Time {
	times := []time.Time{now.Add(24 * time.Hour)}
	for _, e := range p.entries {
		if !e.isBusy && e.refusal == nil {
			times = append(times, e.schedule.Next(e.Settled, p.Config.TimeZone))
		}
		if e.awaitsRetry() {
			times = append(times, clock.Later(e.Open.RetryAt, p.retryAllowedAt()))
		}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// begin counts an attempt for each report that is due, and returns them. isAwake says that the warehouse is running anyway.
func (p *plan) begin(now time.Time, isAwake bool) (due []*entry) {
	var ripe, waiting []*entry
	for _, e := range p.sorted() {
		if slot, isDue := p.dueSlot(e, now); isDue && !e.isBusy {
			e.Settled, e.Open = slot, &openSlot{Slot: slot}
			due = append(due, e)
		} else if e.awaitsRetry() {
			if waiting = append(waiting, e); !e.Open.RetryAt.After(now) {
				ripe = append(ripe, e)
			}
		}
	}
	if isAwake || len(due) > 0 {
		due = append(due, ripe...)
	} else if len(ripe) > 0 && !p.retryAllowedAt().After(now) {
		due = waiting // all share this resume
		p.ledger.Retries = lastFew(append(p.ledger.Retries, now), maxAttempts-1)
	}
	for _, e := range due {
		e.isBusy, e.Open.IsUnderWay, p.unsaved[e.name] = true, true, true
		// This is when to go on after a crash: at once, unless it happens again.
		if e.Open.Attempts++; e.Open.Attempts > 1 {
			e.Open.RetryAt = now.Add(retryDelay(e.Open.Attempts))
		}
	}
	return due
}

// end closes an attempt, and the slot too unless it calls for a retry and has one left.
func (p *plan) end(e *entry, wantsRetry bool) {
	if e.isBusy = false; e.Open != nil {
		e.Open.IsUnderWay = false
		if !wantsRetry || e.Open.Attempts >= maxAttempts {
			e.Open = nil
		}
	}
	p.unsaved[e.name] = true
}

// recoverFromCrash ends the attempts of a process that died, and forgets times from a clock that ran ahead.
func (p *plan) recoverFromCrash(now time.Time) {
	isAhead := func(t time.Time) bool { return t.After(now.Add(clockTolerance)) }
	p.ledger.Retries = slices.DeleteFunc(p.ledger.Retries, isAhead)
	for _, e := range p.entries {
		if isAhead(e.Settled) {
			e.Settled, e.Open = now, nil
		}
		if e.Open == nil || !e.Open.IsUnderWay {
			continue
		}
		o := outcome{Slot: e.Open.Slot, Ended: now, Error: errInterrupted.Error()}
		if reached := e.Open.Reached; reached.IsComplete {
			o.Error, o.Rows = reasonOf(reached.shortfall()), &reached.Rows
		}
		if len(e.Claims) > 0 {
			o.Claim = e.Claims[len(e.Claims)-1]
		}
		p.record(e.name, o)
		p.end(e, true)
	}
}

func retryDelay(attempts int) time.Duration {
	if attempts == 1 {
		return time.Minute
	}
	return 10 * time.Minute
}

func lastFew[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
