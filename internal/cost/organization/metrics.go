package organization

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/web"
)

var (
	remainingDesc = prometheus.NewDesc("snowflake_contract_remaining_money",
		"What is left of the organization's contract, as Snowflake last reported it.", []string{"account", "currency"}, nil)
	shortfallDesc = prometheus.NewDesc("snowflake_contract_shortfall_money",
		"What the rest of the contract's term costs beyond its balance, at the recent pace.", []string{"account", "currency"}, nil)
	endDesc = prometheus.NewDesc("snowflake_contract_end_timestamp_seconds",
		"The start of the contract's last UTC day.", []string{"account"}, nil)
	runOutDesc = prometheus.NewDesc("snowflake_contract_run_out_timestamp_seconds",
		"The start of the UTC day on which the balance was used up, or will be at the recent pace.", []string{"account"}, nil)
)

// Metrics implements prometheus.Collector for the contract.
type Metrics []*Account

// Describe implements prometheus.Collector.
func (Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{remainingDesc, shortfallDesc, endDesc, runOutDesc} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(out chan<- prometheus.Metric) {
	for _, a := range m {
		c := a.Contract()
		if c == nil {
			continue
		}
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{a.Name}, labels...)...)
		}
		gauge(endDesc, web.TimeGauge(c.LastDay))
		if !c.BalanceDay.IsZero() {
			gauge(remainingDesc, c.Remaining, c.Currency)
		}
		if !c.RunsOut.IsZero() {
			gauge(runOutDesc, web.TimeGauge(c.RunsOut))
		}
		if short := c.Shortfall(); short != nil {
			gauge(shortfallDesc, *short, c.Currency)
		}
	}
}
