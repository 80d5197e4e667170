// Package budget says how each team's month stands against its budget. It reads the history, and never Snowflake.
package budget

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
)

// Past is an account's days by team.
type Past struct {
	// Days has the days that are known, by their UTC midnight.
	Days map[time.Time]chargeback.Day
	// Beginning is the account's first day, before which nothing was spent. It may be zero.
	Beginning time.Time
	// isPartial marks those of Days that count as unknown, since more may have been spent on them.
	isPartial map[time.Time]bool
}

// Amount is credits, and what they cost. Money is 0 without a price.
type Amount struct{ Credits, Money float64 }

// Total is what some days are known to have cost. The UnknownDays may have cost more.
type Total struct {
	Amount
	UnknownDays int
}

// Month is a team's UTC month in one account. A figure is nil if a day that it rests on is unknown.
type Month struct{ ToDate, Forecast *Amount }

// At returns a team's month as of now. It takes now's day as it is in Days, and ignores later ones.
func (p Past) At(now time.Time, team string) (m Month) {
	toDate := p.Spent(cost.MonthOf(now).Until(now), team)
	if toDate.UnknownDays > 0 {
		return m
	}
	m.ToDate = &toDate.Amount
	today, age := cost.DateOf(now), p.ageAt(now)
	if p.Spent(cost.Period{From: today.AddDate(0, 0, -cost.ForecastDays), To: today}, team).UnknownDays == 0 {
		m.Forecast = &Amount{
			Credits: cost.Forecast(now, age, func(date time.Time) float64 { return p.on(date, team).Credits }),
			Money:   cost.Forecast(now, age, func(date time.Time) float64 { return p.on(date, team).Money }),
		}
	}
	return m
}

// Spent adds up what is known of a period.
func (p Past) Spent(period cost.Period, team string) (spent Total) {
	for date := range period.Dates() {
		if _, isRead := p.Days[date]; p.isPartial[date] || (!isRead && !date.Before(p.Beginning)) {
			spent.UnknownDays++
		}
		spent.Amount = spent.Amount.plus(p.on(date, team))
	}
	return spent
}

// Usual adds up, for each day of a period, the median of its weekday in the four weeks before. It is nil if a day has none.
func (p Past) Usual(period cost.Period, team string) *float64 {
	var usual float64
	for date := range period.Dates() {
		var weeks []float64
		for back := 1; back <= cost.UsualWeeks; back++ {
			if before := date.AddDate(0, 0, -7*back); p.wasBilled(before) && !p.isPartial[before] {
				weeks = append(weeks, p.on(before, team).Credits)
			}
		}
		if weeks == nil {
			return nil
		}
		usual += cost.Median(weeks)
	}
	return new(cost.Round(usual))
}

func (p Past) on(date time.Time, team string) Amount {
	return Amount{p.Days[date].Credits[team], p.Days[date].Money[team]}
}

func (p Past) wasBilled(date time.Time) bool {
	for _, credits := range p.Days[date].Credits {
		if credits != 0 {
			return true
		}
	}
	return false
}

// ageAt counts the days since the account was first billed. It is the account's, so that a team's idle days count as such.
func (p Past) ageAt(now time.Time) (days int) {
	for date := range p.Days {
		if p.wasBilled(date) {
			days = max(days, int(cost.DateOf(now).Sub(date)/(24*time.Hour)))
		}
	}
	return days
}
