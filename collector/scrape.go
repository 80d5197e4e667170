package collector

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// cachedHelp ends the help of every value that comes from a snapshot.
const cachedHelp = " Read at the last refresh, not at the scrape."

func newDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"account"}, labels...), nil)
}

// scrape is what one source needs to export its values. All share one reading of the clock.
type scrape struct {
	out      chan<- prometheus.Metric
	account  string
	now      time.Time
	snapshot *snapshot

	readAt   time.Time // zero if the source has never succeeded
	interval time.Duration
}

func (s scrape) emit(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	metric, err := prometheus.NewConstMetric(desc, kind, value, append([]string{s.account}, labels...)...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	s.out <- metric
}

func (s scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.emit(desc, prometheus.GaugeValue, value, labels...)
}

// knows reports whether the source's values speak for a day. One that began after the
// last read counts as unused so far only while that read is within two intervals.
func (s scrape) knows(d day) bool {
	return !s.readAt.IsZero() && (d <= dayAt(s.readAt, 0) || s.now.Sub(s.readAt) <= 2*s.interval)
}
