package budget

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/team"
)

// Spending is what a team spent in a period that ends lately, beside its current month.
type Spending struct {
	Status
	Spent, ThisMonth Total
	// Usual is nil if a day of the period is unknown, or the history is too short.
	Usual *float64
	// LastMonth is nil unless the period begins before the current month.
	LastMonth *Total
	// ReadAt is when the latest day was read, and zero if none has been.
	ReadAt  time.Time
	IsStale bool
}

// Spending reads the history, since the usual credits reach further back than memory does. If that fails, no day is known.
func (t *Tracker) Spending(ctx context.Context, owner *team.Team, period cost.Period) Spending {
	now, name := t.Clock.Now(), string(owner.Name)
	month := cost.MonthOf(now).Until(now)
	lastMonth := cost.MonthOf(month.From.AddDate(0, 0, -1))
	r, err := t.read(ctx, clock.Earlier(period.From.AddDate(0, 0, -7*cost.UsualWeeks), cost.MonthOf(period.From).From))
	if err != nil {
		r = &reading{}
	}
	past := t.past(r, now)
	s := Spending{
		Status: Status{Account: t.Account, Team: name, Month: past.At(now, name), Budget: owner.MonthlyBudget, Currency: r.currency},
		Spent:  past.Spent(period, name), ThisMonth: past.Spent(month, name), ReadAt: r.days[r.latest].ReadAt,
	}
	s.IsStale = now.Sub(s.ReadAt) > t.MaxAge
	if s.Spent.UnknownDays == 0 {
		s.Usual = past.Usual(period, name)
	}
	if period.From.Before(month.From) {
		s.LastMonth = new(past.Spent(lastMonth, name))
	}
	return s
}
