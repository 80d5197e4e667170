package web

import "time"

// BoolGauge is 1 or 0.
func BoolGauge(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// TimeGauge is in Unix seconds, to the millisecond. The zero time, which means never, is 0.
func TimeGauge(t time.Time) float64 { return float64(max(0, t.UnixMilli())) / 1000 }
