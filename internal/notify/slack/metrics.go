package slack

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/web"
)

type metrics struct {
	deliveries, failures, fallbacks *prometheus.CounterVec
	lastSuccess, lastFailure        *prometheus.GaugeVec
}

func newMetrics(destinations Destinations) *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"destination"}, labels...))
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"destination"})
	}
	m := &metrics{
		deliveries:  counter("snowgauge_slack_deliveries_total", "Posts, edits and thread replies that Slack accepted."),
		failures:    counter("snowgauge_slack_failures_total", "Posts, edits and thread replies that Slack did not accept.", "reason"),
		fallbacks:   counter("snowgauge_slack_plain_text_fallbacks_total", "Messages whose blocks Slack rejected, and which were sent again as plain text."),
		lastSuccess: gauge("snowgauge_slack_last_success_timestamp_seconds", "When Slack last accepted something, or 0 if it has not since the start."),
		lastFailure: gauge("snowgauge_slack_last_failure_timestamp_seconds", "When an attempt last failed, or 0 if none has since the start."),
	}
	for _, d := range destinations {
		name := string(d.Name)
		m.deliveries.WithLabelValues(name)
		m.fallbacks.WithLabelValues(name)
		m.lastSuccess.WithLabelValues(name)
		m.lastFailure.WithLabelValues(name)
		for _, reason := range []Reason{RateLimited, Unavailable, Refused} {
			m.failures.WithLabelValues(name, string(reason))
		}
	}
	return m
}

func (m *metrics) delivered(d *Destination, now time.Time) {
	m.deliveries.WithLabelValues(string(d.Name)).Inc()
	m.lastSuccess.WithLabelValues(string(d.Name)).Set(web.TimeGauge(now))
}

func (m *metrics) failed(d *Destination, reason Reason, now time.Time) {
	m.failures.WithLabelValues(string(d.Name), string(reason)).Inc()
	m.lastFailure.WithLabelValues(string(d.Name)).Set(web.TimeGauge(now))
}

func (m *metrics) all() []prometheus.Collector {
	return []prometheus.Collector{m.deliveries, m.failures, m.fallbacks, m.lastSuccess, m.lastFailure}
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, c := range m.all() {
		c.Describe(descriptions)
	}
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(samples chan<- prometheus.Metric) {
	for _, c := range m.all() {
		c.Collect(samples)
	}
}
