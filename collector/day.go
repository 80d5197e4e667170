package collector

import "time"

// day is a UTC date such as "2026-12-31". Days compare as their text does.
type day string

// dayAt returns the UTC day that lies offset days from t.
func dayAt(t time.Time, offset int) day {
	return day(t.UTC().AddDate(0, 0, offset).Format(time.DateOnly))
}

func monthStart(t time.Time) day { return dayAt(t, 1-t.UTC().Day()) }
