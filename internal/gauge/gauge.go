// Package gauge turns what is no number into a metric's value.
package gauge

import "time"

// Bool is 1 or 0.
func Bool(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Time is in Unix seconds, to the millisecond. The zero time, which means never, is 0.
func Time(t time.Time) float64 { return float64(max(0, t.UnixMilli())) / 1000 }
