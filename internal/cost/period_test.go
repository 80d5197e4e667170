package cost_test

import (
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
)

func TestMonthsAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2026, 3, 31, 23, 0, 0, 0, time.UTC)
	for typed, want := range map[string]string{
		"2026-02": "2026-02-28", " 2026/2 ": "2026-02-28", "02/2026": "2026-02-28", "202602": "2026-02-28", "FEB 2026": "2026-02-28",
		"February, 2024": "2024-02-29", "last": "2026-02-28", "Last month": "2026-02-28", "this": "2026-03-31",
		"2026-04":    "has not begun; the nearest month is 2026-03",
		"2025-13":    "is not a month; the nearest is 2025-12",
		"novmber":    "is not a month; the nearest is 2025-11",
		"2025-11-03": "is not a month; the nearest is 2025-11",
		"":           "is not a month; the nearest is 2026-02",
	} {
		month, err := cost.ParseMonth(typed, now)
		got := month.To.Format(time.DateOnly)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, want) || month.From.Day() != 1 {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}
