package status

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
)

const chartDays = 30

// chart has a column for each day, known or not, so that a gap shows as one.
type chart struct {
	Columns []column
	Highest float64
}

type column struct {
	Date    time.Time
	IsKnown bool
	Credits float64
}

func newChart(history []cost.DayTotal, now time.Time) (c chart) {
	credits := map[string]float64{}
	for _, day := range history {
		credits[day.Date] = day.Credits
	}
	for back := chartDays - 1; back >= 0; back-- {
		day := column{Date: now.UTC().AddDate(0, 0, -back)}
		day.Credits, day.IsKnown = credits[day.Date.Format(time.DateOnly)]
		c.Columns, c.Highest = append(c.Columns, day), max(c.Highest, day.Credits)
	}
	return c
}

// bar draws credits against a limit. Its track ends at the limit, or at the credits once they are higher.
type bar struct {
	// Used and Limit are in percent of the track.
	Used, Limit float64
	// Level is over, near or fine.
	Level string
}

func newBar(credits, limit float64) bar {
	track := max(credits, limit)
	b := bar{Used: percent(credits, track), Limit: percent(limit, track), Level: "fine"}
	if credits > limit {
		b.Level = "over"
	} else if credits > 0 && credits >= nearShare*limit {
		b.Level = "near"
	}
	return b
}

func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return max(0, 100*part/whole)
}
