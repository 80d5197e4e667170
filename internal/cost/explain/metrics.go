package explain

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/team"
)

func newDesc(name, of string, labels ...string) *prometheus.Desc {
	labels = append(append([]string{"account"}, labels...), "rank", "cause", "estimated")
	return prometheus.NewDesc(name, "Credits of one of the top three causes of "+of+".", labels, nil)
}

var (
	warehouseCause = newDesc("snowflake_warehouse_cause_credits", "a warehouse's compute today or yesterday", "warehouse", "team", "day")
	serviceCause   = newDesc("snowflake_service_cause_credits", "a service's credits today or yesterday", "service_type", "day")
	monthCause     = newDesc("snowflake_month_cause_credits", "the credits of the current UTC month")
)

// Metrics exports the top causes of several accounts.
type Metrics []*Recent

// Describe implements prometheus.Collector.
func (Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{warehouseCause, serviceCause, monthCause} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(out chan<- prometheus.Metric) {
	for _, r := range m {
		r.collect(out)
	}
}

func (r *Recent) collect(out chan<- prometheus.Metric) {
	m := r.moment()
	gauges := func(desc *prometheus.Desc, causes []cost.Cause, labels ...string) {
		for i, c := range causes {
			values := append(append([]string{r.account}, labels...), strconv.Itoa(i+1), c.Name, strconv.FormatBool(c.IsEstimated))
			metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, c.Credits, values...)
			if err != nil {
				metric = prometheus.NewInvalidMetric(desc, err)
			}
			out <- metric
		}
	}
	gauges(monthCause, m.top(monthSubject(m.now), nil))
	yesterday, isDone := m.now.UTC().AddDate(0, 0, -1).Format(time.DateOnly), map[cost.Subject]bool{}
	for _, known := range []*subjects{m.metered, m.unmetered} {
		for subject := range known.shares {
			switch {
			case isDone[subject] || subject.Date < yesterday:
			case subject.Warehouse != "":
				owner := r.ownerOf(subject.Warehouse)
				gauges(warehouseCause, m.top(subject, r.seenBy(owner)), subject.Warehouse, owner, subject.Date)
			case subject.Service != "":
				gauges(serviceCause, m.top(subject, nil), subject.Service, subject.Date)
			}
			isDone[subject] = true
		}
	}
}

// seenBy says whose causes an alert to owner may name. The default team, which also gets what has no owner, sees all.
func (r *Recent) seenBy(owner string) func(string) bool {
	if fallback := r.teams.Default(); owner == team.Unassigned || (fallback != nil && fallback.Name.Is(owner)) {
		return nil
	}
	return func(other string) bool { return other == owner }
}
