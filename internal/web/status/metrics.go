package status

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// metrics holds a scrape by metric name.
type metrics map[model.LabelValue]model.Vector

// gather keeps what it can, as /metrics does, which also logs the errors.
func gather(gatherer prometheus.Gatherer) metrics {
	families, _ := gatherer.Gather()
	samples, _ := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families...)
	byName := metrics{}
	for _, sample := range samples {
		name := sample.Metric[model.MetricNameLabel]
		byName[name] = append(byName[name], sample)
	}
	return byName
}

// by returns an account's values of a metric by one other label.
func (m metrics) by(name model.LabelValue, account string, label model.LabelName) map[string]float64 {
	values := map[string]float64{}
	for _, sample := range m[name] {
		if string(sample.Metric["account"]) == account {
			values[string(sample.Metric[label])] = float64(sample.Value)
		}
	}
	return values
}

// instant reads a timestamp gauge, in which 0 means never.
func instant(seconds float64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0).UTC()
}

type teamBulletins struct {
	Team                     string
	Errors, Warnings, Others float64
	LastError                time.Time
}

// bulletinsByTeam lists the team with the latest error first.
func bulletinsByTeam(m metrics) []teamBulletins {
	teams := map[model.LabelValue]teamBulletins{}
	for _, sample := range m["nifi_bulletins_total"] {
		t := teams[sample.Metric["team"]]
		switch count := float64(sample.Value); sample.Metric["level"] {
		case "ERROR":
			t.Errors += count
		case "WARNING":
			t.Warnings += count
		default:
			t.Others += count
		}
		t.Team = string(sample.Metric["team"])
		teams[sample.Metric["team"]] = t
	}
	for _, sample := range m["nifi_component_last_bulletin_timestamp_seconds"] {
		t, counted := teams[sample.Metric["team"]]
		if at := instant(float64(sample.Value)); counted && sample.Metric["level"] == "ERROR" && at.After(t.LastError) {
			t.LastError = at
			teams[sample.Metric["team"]] = t
		}
	}
	return slices.SortedFunc(maps.Values(teams), func(a, b teamBulletins) int {
		return cmp.Or(b.LastError.Compare(a.LastError), cmp.Compare(a.Team, b.Team))
	})
}

type report struct {
	Name string
	// Status is failed, succeeded, or empty before the first run.
	Status            string
	LastSuccess, Next time.Time
	Rows              *float64
}

// reportsOf lists failed reports first.
func reportsOf(m metrics, account string) (reports []report) {
	of := func(name model.LabelValue) map[string]float64 { return m.by(name, account, "report") }
	success, next, rows := of("snowgauge_report_success"), of("snowgauge_report_next_run_timestamp_seconds"), of("snowgauge_report_rows")
	for name, lastSuccess := range of("snowgauge_report_last_success_timestamp_seconds") {
		r := report{Name: name, LastSuccess: instant(lastSuccess), Next: instant(next[name])}
		if value, hasRun := success[name]; hasRun {
			r.Status = map[float64]string{0: "failed", 1: "succeeded"}[value]
		}
		if value, known := rows[name]; known {
			r.Rows = &value
		}
		reports = append(reports, r)
	}
	slices.SortFunc(reports, func(a, b report) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Status, "waiting"), cmp.Or(b.Status, "waiting")), cmp.Compare(a.Name, b.Name))
	})
	return reports
}

type ingestion struct {
	// Status is that of the last job that ended, and empty before the first.
	Status       string
	IsRunning    bool
	Reached, Due time.Time
	Rows         float64
}

// ingestionOf returns nil for an account that ingests nothing.
func ingestionOf(m metrics, account string) *ingestion {
	statuses := m.by("snowgauge_qli_last_job_status", account, "status")
	if len(statuses) == 0 {
		return nil
	}
	value := func(name model.LabelValue) float64 { return m.by(name, account, "")[""] }
	in := &ingestion{
		IsRunning: value("snowgauge_qli_job_running") == 1, Rows: value("snowgauge_qli_rows_total"),
		Reached: instant(value("snowgauge_qli_reached_timestamp_seconds")), Due: instant(value("snowgauge_qli_due_timestamp_seconds")),
	}
	for status, isLast := range statuses {
		if isLast == 1 {
			in.Status = status
		}
	}
	return in
}
