package cost

import (
	"fmt"
	"time"
)

// The collectors of the account that reads ORGANIZATION_USAGE.
const (
	RatesCollector    = "rates"
	ContractCollector = "contract"
)

// Contract is what an organization has paid ahead, and how long that will last. Its dates are UTC midnights.
type Contract struct {
	Currency string
	LastDay  time.Time
	// Remaining is what was left at the end of BalanceDay. That is zero while Snowflake has reported no balance since the latest purchase.
	Remaining  float64
	BalanceDay time.Time
	// PerDay is the recent pace, and nil while too few days are known.
	PerDay *float64
	// RunsOut is the day on which the balance was or will be used up, and zero if none can be named.
	RunsOut time.Time
}

// HasEnded reports whether the last day is over.
func (c *Contract) HasEnded(now time.Time) bool { return DateOf(now).After(c.LastDay) }

// IsRunningOut reports whether the balance is used up before the last day.
func (c *Contract) IsRunningOut() bool { return !c.RunsOut.IsZero() && c.RunsOut.Before(c.LastDay) }

// Shortfall is what the days after BalanceDay will cost beyond the balance, and nil without a pace.
func (c *Contract) Shortfall() *float64 {
	if c.PerDay == nil {
		return nil
	}
	return new(max(0, *c.PerDay*c.LastDay.Sub(c.BalanceDay).Hours()/24-c.Remaining))
}

// Outlook says all of it in a few sentences.
func (c *Contract) Outlook(now time.Time) string {
	date := func(t time.Time) string { return t.Format(time.DateOnly) }
	text := fmt.Sprintf("The contract ends on %s. ", date(c.LastDay))
	if c.HasEnded(now) {
		text = fmt.Sprintf("The contract ended on %s. ", date(c.LastDay))
	}
	switch {
	case c.BalanceDay.IsZero():
		return text + "Snowflake has yet to report the balance after the latest purchase."
	case c.Remaining == 0 && !c.RunsOut.IsZero():
		text += fmt.Sprintf("Its balance was used up on %s.", date(c.RunsOut))
	default:
		text += fmt.Sprintf("%s was left on %s.", Money(c.Remaining, c.Currency), date(c.BalanceDay))
	}
	switch {
	case c.HasEnded(now):
		return text
	case c.PerDay == nil:
		return text + " Too few days are known for a forecast."
	}
	text += fmt.Sprintf(" At %s a day, ", Money(*c.PerDay, c.Currency))
	switch {
	case c.Remaining == 0:
		return text + fmt.Sprintf("the rest of the term costs %s.", Money(*c.Shortfall(), c.Currency))
	case c.IsRunningOut():
		return text + fmt.Sprintf("it runs out around %s, %s short.", date(c.RunsOut), Money(*c.Shortfall(), c.Currency))
	}
	return text + "it lasts."
}
