package qli

import (
	"context"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/web"
)

// Metrics exports what the state says of the jobs, whichever process ran them.
type Metrics struct {
	ingesters []*Ingester
	logger    log.Logger

	jobs, lastStatus, lastDuration, running, rows, skipped, reached, due, newestFile *prometheus.Desc
}

// NewMetrics returns a prometheus.Collector for all accounts.
func NewMetrics(ingesters []*Ingester, logger log.Logger) *Metrics {
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("snowgauge_qli_"+name, help, append([]string{"account"}, labels...), nil)
	}
	return &Metrics{
		ingesters:    ingesters,
		logger:       logger,
		jobs:         desc("jobs_total", "Query-log ingestion jobs that have ended.", "status"),
		lastStatus:   desc("last_job_status", "Whether the last job that ended has this status.", "status"),
		lastDuration: desc("last_job_duration_seconds", "How long the last job that ended took."),
		running:      desc("job_running", "Whether a job is running."),
		rows:         desc("rows_total", "Queries added to the output."),
		skipped:      desc("skipped_rows_total", "Rows that jobs reported as skipped, for a time that cannot be read."),
		reached:      desc("reached_timestamp_seconds", "How far ingestion has reached; 0 if no job has finished."),
		due:          desc("due_timestamp_seconds", "The first slot of the schedule that ingestion has not reached."),
		newestFile:   desc("newest_file_timestamp_seconds", "The start of the latest hour that has a file; 0 if none."),
	}
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{m.jobs, m.lastStatus, m.lastDuration, m.running, m.rows, m.skipped, m.reached, m.due, m.newestFile} {
		descs <- desc
	}
}

// standing is what a scrape shows of one account.
type standing struct {
	*progress
	last       Job
	isRunning  bool
	ledger     ledger
	newestFile time.Time
}

func (in *Ingester) standing(ctx context.Context) (s standing, err error) {
	jobs, err := in.Jobs(ctx, 2)
	if err != nil {
		return s, err
	}
	if s.isRunning = len(jobs) > 0 && jobs[0].Status == Running; s.isRunning {
		jobs = jobs[1:]
	}
	if len(jobs) > 0 {
		s.last = jobs[0]
	}
	if s.progress, err = in.store.progress(ctx); err != nil {
		return s, err
	}
	if s.ledger, err = in.store.ledger(ctx); err != nil {
		return s, err
	}
	s.newestFile, err = in.store.newestFile(ctx)
	return s, err
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(metrics chan<- prometheus.Metric) {
	for _, in := range m.ingesters {
		s, err := in.standing(context.Background())
		if err != nil {
			// An invalid metric would fail the whole scrape. Showing a failure raises the alert.
			level.Error(m.logger).Log("msg", "cannot read the state of query-log ingestion", "account", in.Name, "err", err)
			metrics <- prometheus.MustNewConstMetric(m.lastStatus, prometheus.GaugeValue, 1, in.Name, "failed")
			continue
		}
		export := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(desc, kind, value, append([]string{in.Name}, labels...)...)
		}
		for status, label := range map[Status]string{Succeeded: "succeeded", Partial: "partial", Failed: "failed"} {
			export(m.jobs, prometheus.CounterValue, float64(s.Jobs[status]), label)
			export(m.lastStatus, prometheus.GaugeValue, web.BoolGauge(s.last.Status == status), label)
		}
		export(m.lastDuration, prometheus.GaugeValue, s.last.Seconds)
		export(m.running, prometheus.GaugeValue, web.BoolGauge(s.isRunning))
		export(m.rows, prometheus.CounterValue, float64(s.Added))
		export(m.skipped, prometheus.CounterValue, float64(s.Skipped))
		export(m.reached, prometheus.GaugeValue, web.TimeGauge(s.Reached.Truncate(time.Second)))
		export(m.newestFile, prometheus.GaugeValue, float64(s.newestFile.Unix()))
		if in.Config.Schedule.IsSet() {
			if s.ledger.Since.IsZero() {
				s.ledger.Since = in.Clock.Now()
			}
			export(m.due, prometheus.GaugeValue, float64(in.Config.Schedule.Next(clock.Later(s.Reached, s.ledger.Since), in.Config.TimeZone).Unix()))
		}
	}
}
