package savings

import "github.com/prometheus/client_golang/prometheus"

var creditsPerMonth = prometheus.NewDesc("snowflake_savings_credits_per_month",
	"Credits that a team's savings of one kind are estimated to save in a month.", []string{"account", "team", "kind"}, nil)

// Metrics exports the savings of several accounts.
type Metrics []*Adviser

// Describe implements prometheus.Collector.
func (Metrics) Describe(out chan<- *prometheus.Desc) { out <- creditsPerMonth }

// Collect implements prometheus.Collector.
func (m Metrics) Collect(out chan<- prometheus.Metric) {
	for _, a := range m {
		sums := map[[2]string]float64{}
		for _, s := range a.Latest().Savings {
			if s.CreditsPerMonth != nil {
				sums[[2]string{s.Team, s.Kind}] += *s.CreditsPerMonth
			}
		}
		for key, credits := range sums {
			out <- prometheus.MustNewConstMetric(creditsPerMonth, prometheus.GaugeValue, credits, a.Account, key[0], key[1])
		}
	}
}
