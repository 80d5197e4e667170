package digest

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/web"
)

// The label is not `team`, which would send the alert to the mailbox that fails.
var mailFailedDesc = prometheus.NewDesc("snowgauge_digest_mail_failed_timestamp_seconds",
	"When the last attempt to mail a team's digest failed, or 0 if it did not.", []string{"digest"}, nil)

// Mails has, by team, the job that mails its digest. Slack's failures are counted by its client.
type Mails map[string]func() job.Status

// Failed names the teams whose last attempt has failed within a day.
func (m Mails) Failed(now time.Time) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return now.Sub(m[name]().FailedAt) >= 24*time.Hour })
}

// Describe implements prometheus.Collector.
func (Mails) Describe(out chan<- *prometheus.Desc) { out <- mailFailedDesc }

// Collect implements prometheus.Collector.
func (m Mails) Collect(out chan<- prometheus.Metric) {
	for name, status := range m {
		out <- prometheus.MustNewConstMetric(mailFailedDesc, prometheus.GaugeValue, web.TimeGauge(status().FailedAt), name)
	}
}
