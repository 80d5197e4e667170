package budget

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/team"
)

// Spending is what a team spent in one account, in some days and in the current month.
type Spending struct {
	Status
	// Spent leaves out the UnknownDays of the period, and Usual is then nil, as it is while the history is too short.
	Spent       Amount
	UnknownDays int
	Usual       *float64
	// KnownOfMonth is the least that the month has cost, for when ToDate is nil.
	KnownOfMonth Amount
	// ReadAt is when the latest day was read, and zero if none has been. LastDayReadAt is that of the period's last.
	ReadAt, LastDayReadAt time.Time
	IsStale               bool
}

// Spending reads the history, since the usual credits reach further back than memory does.
func (t *Tracker) Spending(ctx context.Context, owner *team.Team, period cost.Period) (Spending, error) {
	now, name := t.Clock.Now(), string(owner.Name)
	r, err := t.read(ctx, clock.Earlier(period.From.AddDate(0, 0, -7*cost.UsualWeeks), cost.MonthOf(now).From))
	if err != nil {
		return Spending{}, err
	}
	past := t.past(r, now)
	s := Spending{
		Status: Status{Account: t.Account, Team: name, Month: past.At(now, name), Budget: owner.MonthlyBudget, Currency: r.currency},
		ReadAt: r.days[r.latest].ReadAt, LastDayReadAt: r.days[period.To].ReadAt,
	}
	s.IsStale = now.Sub(s.ReadAt) > t.MaxAge
	s.KnownOfMonth, _ = past.Spent(cost.MonthOf(now).Until(now), name)
	if s.Spent, s.UnknownDays = past.Spent(period, name); s.UnknownDays == 0 {
		s.Usual = past.Usual(period, name)
	}
	return s, nil
}
