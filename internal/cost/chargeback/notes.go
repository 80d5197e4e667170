package chargeback

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/snowgauge/snowgauge/internal/cost"
)

// notes says what a reader of the statement alone, as in a file, must know before billing anybody.
func notes(s Statement, l *ledger, period cost.Period, now time.Time) (notes []string) {
	note := func(holds bool, format string, args ...any) {
		if holds {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	what := "period"
	if s.Month != "" {
		what = "month"
	} else if s.From == s.To {
		what = "day"
	}
	note(!period.To.Before(cost.DateOf(now)), "Incomplete: the %s is not over.", what)
	note(s.MissingDays > 0, "Incomplete: the history lacks %s, and has only %d, from %s to %s.", english.Plural(s.MissingDays, "day", ""),
		s.Days, l.days[0].Date.Format(time.DateOnly), l.days[len(l.days)-1].Date.Format(time.DateOnly))
	note(s.UnsettledDays > 0, "Incomplete: %s", s.Unsettled())
	for _, lack := range s.Lacks {
		note(true, "Some causes are unknown, so more may be unassigned or go to a warehouse's owner: %s", lack)
	}
	isEstimated := slices.ContainsFunc(s.Teams, func(t Team) bool {
		return slices.ContainsFunc(t.Lines, func(line Line) bool { return line.IsEstimated })
	})
	note(isEstimated, "In lines that are marked as estimated, queries that Snowflake has not attributed share credits by their execution time.")
	note(l.price == nil, "There is no money without price_per_credit.")
	note(l.price != nil && l.hasUnpricedStorage, "Storage is not in the money without price_per_terabyte_month.")
	note(l.lacksAIPrice, "AI credits are priced like the others, although Snowflake prices them apart; set price_per_ai_credit.")
	return append(notes, l.priceNotes...)
}
