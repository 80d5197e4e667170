package qli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/web"
)

// Summary is how an account's ingestion stands.
type Summary struct {
	// Jobs counts those that have ended, and Last is the latest of them. It has no Status before the first.
	Jobs      map[Status]int64
	Last      Job
	IsRunning bool
	// Added and Skipped count rows.
	Added, Skipped int64
	// Due is the first slot that has not been reached, and zero without a schedule.
	Reached, Due, NewestFile time.Time
}

// Summary reads only memory, which Refresh must have filled.
func (in *Ingester) Summary() Summary {
	s := *in.summary.Load()
	if in.Config.Schedule.IsSet() {
		s.Due = in.Config.Schedule.Next(clock.Later(s.Reached, in.scheduledSince()), in.Config.TimeZone)
	}
	return s
}

// Refresh reads what the state says of the jobs, whichever process ran them. If that fails, the summary stays.
func (in *Ingester) Refresh(ctx context.Context) error {
	in.refreshing.Lock()
	defer in.refreshing.Unlock()
	jobs, jobsErr := in.Jobs(ctx, 2)
	p, progressErr := in.store.progress(ctx)
	newestFile, filesErr := in.store.newestFile(ctx)
	if err := cmp.Or(jobsErr, progressErr, filesErr); err != nil {
		return fmt.Errorf("read the state of query-log ingestion: %w", err)
	}
	s := &Summary{Jobs: p.Jobs, Added: p.Added, Skipped: p.Skipped, Reached: p.Reached.Truncate(time.Second), NewestFile: newestFile}
	if s.IsRunning = len(jobs) > 0 && jobs[0].Status == Running; s.IsRunning {
		jobs = jobs[1:]
	}
	if len(jobs) > 0 {
		s.Last = jobs[0]
	}
	in.summary.Store(s)
	return nil
}

// publish shows at once that a job of this process has begun or ended.
func (in *Ingester) publish(ctx context.Context) {
	_ = in.Refresh(context.WithoutCancel(ctx)) // the next Refresh reports a state that cannot be read
}

func newDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("snowgauge_qli_"+name, help, append([]string{"account"}, labels...), nil)
}

var (
	jobsDesc         = newDesc("jobs_total", "Query-log ingestion jobs that have ended.", "status")
	lastStatusDesc   = newDesc("last_job_status", "Whether the last job that ended has this status.", "status")
	lastDurationDesc = newDesc("last_job_duration_seconds", "How long the last job that ended took.")
	runningDesc      = newDesc("job_running", "Whether a job is running.")
	rowsDesc         = newDesc("rows_total", "Queries added to the output.")
	skippedDesc      = newDesc("skipped_rows_total", "Rows that jobs reported as skipped, for a time that cannot be read.")
	reachedDesc      = newDesc("reached_timestamp_seconds", "How far ingestion has reached; 0 if no job has finished.")
	dueDesc          = newDesc("due_timestamp_seconds", "The first slot of the schedule that ingestion has not reached.")
	newestFileDesc   = newDesc("newest_file_timestamp_seconds", "The start of the latest hour that has a file; 0 if none.")
)

// Metrics implements prometheus.Collector for the ingestion of all accounts.
type Metrics []*Ingester

// Describe implements prometheus.Collector.
func (Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{jobsDesc, lastStatusDesc, lastDurationDesc, runningDesc, rowsDesc, skippedDesc, reachedDesc, dueDesc, newestFileDesc} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(out chan<- prometheus.Metric) {
	for _, in := range m {
		s := in.Summary()
		export := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, kind, value, append([]string{in.Name}, labels...)...)
		}
		for _, status := range []Status{Succeeded, Partial, Failed} {
			export(jobsDesc, prometheus.CounterValue, float64(s.Jobs[status]), status.Label())
			export(lastStatusDesc, prometheus.GaugeValue, web.BoolGauge(s.Last.Status == status), status.Label())
		}
		export(lastDurationDesc, prometheus.GaugeValue, s.Last.Seconds)
		export(runningDesc, prometheus.GaugeValue, web.BoolGauge(s.IsRunning))
		export(rowsDesc, prometheus.CounterValue, float64(s.Added))
		export(skippedDesc, prometheus.CounterValue, float64(s.Skipped))
		export(reachedDesc, prometheus.GaugeValue, web.TimeGauge(s.Reached))
		export(newestFileDesc, prometheus.GaugeValue, web.TimeGauge(s.NewestFile))
		if !s.Due.IsZero() {
			export(dueDesc, prometheus.GaugeValue, web.TimeGauge(s.Due))
		}
	}
}
