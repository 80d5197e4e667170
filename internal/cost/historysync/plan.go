package historysync

import (
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
)

const (
	day = 24 * time.Hour
	// youngFor is how long after its end a day is read each time: the longest lag of a view, that of Snowpipe Streaming.
	youngFor = 12 * time.Hour
	// settlesAfter adds the two days that a query may run.
	settlesAfter = youngFor + 2*day
	// reach is how far back Snowflake's 365 days hold a day whole, with a day to spare.
	reach = 363 * day
)

func isYoung(date, at time.Time) bool { return at.Before(date.Add(day + youngFor)) }

// IsSettled reports whether Snowflake will report no more of a day after a time.
func IsSettled(date, at time.Time) bool { return !at.Before(date.Add(day + settlesAfter)) }

// plan says which days are due. Its times are by Snowflake's clock.
type plan struct {
	now time.Time
	// first is the oldest day to look at.
	first    time.Time
	stored   map[time.Time]history.Coverage
	outdated []time.Time
	// takesAllUnsettled does not wait for noon to read a day again.
	takesAllUnsettled bool
}

func (p *plan) load(v *history.View) {
	p.stored, p.outdated = map[time.Time]history.Coverage{}, v.Outdated()
	for _, c := range v.Days() {
		p.stored[c.Date] = c
	}
}

func (p *plan) isDue(date time.Time) bool {
	c, isStored := p.stored[date]
	switch {
	case !isStored, isYoung(date, c.ReadAt), slices.Contains(p.outdated, date), !c.IsSettled && p.takesAllUnsettled:
		return true
	case !c.IsSettled && cost.DateOf(c.ReadAt.Add(-youngFor)).Before(cost.DateOf(p.now.Add(-youngFor))):
		return true // at noon, when the young days are read up to it in one piece
	}
	_, isTodayStored := p.stored[cost.DateOf(p.now)]
	return c.Lacks != "" && isTodayStored && p.todayLacks() == "" // the grant has come
}

func (p *plan) todayLacks() string { return p.stored[cost.DateOf(p.now)].Lacks }

// due lists the due days that are not left out, newest first.
func (p *plan) due(isLeftOut func(time.Time) bool) (dates []time.Time) {
	for date := cost.DateOf(p.now); !date.Before(p.first); date = date.Add(-day) {
		if p.isDue(date) && !isLeftOut(date) {
			dates = append(dates, date)
		}
	}
	return dates
}

// pieceOf returns the newest consecutive days, oldest first. Today never shares a statement with
// days that are only being caught up, so that these cannot make it time out.
func (p *plan) pieceOf(due []time.Time, most int) []time.Time {
	n := 1
	for n < min(most, len(due)) && due[n-1].Sub(due[n]) == day && p.isBacklog(due[n]) == p.isBacklog(due[0]) {
		n++
	}
	piece := slices.Clone(due[:n])
	slices.Reverse(piece)
	return piece
}

// isBacklog reports whether a day had settled before the latest one that did.
func (p *plan) isBacklog(date time.Time) bool { return IsSettled(date, p.now.Add(-day)) }
