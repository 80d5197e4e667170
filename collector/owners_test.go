package collector_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// withTeams returns account "a" as a reload to these teams would build it.
func (r *rig) withTeams(teams string) *collector.Exporter {
	loaded := testkit.MustLoadConfig[settings](r.T, "teams: ["+teams+"]\naccounts:\n"+account("a", r.URL))
	return testkit.Must(collector.NewExporter(r.T.Context(), r.exporters[0].Store, &loaded.Accounts[0], loaded.Teams))
}

func TestAReloadGivesAWarehouseItsNewOwnerInThisAccount(t *testing.T) {
	r := newRig(t, noon, "warehouse_credits")
	r.meter(`('ETL_WH', '2026-03-15 01:00:00', 50)`)
	r.start()
	r.Expect("the owner", r.usage().Today.Warehouses[0].Team, "etl")
	reloaded := r.withTeams("{name: there, accounts: b, warehouses: ETL_WH}, {name: here, accounts: a, warehouses: 'E*'}")
	r.Expect("the new owner", reloaded.Usage().Today.Warehouses[0].Team, "here")
}

// BenchmarkManyTeams reports what 2,000 warehouses cost with 300 teams, as a ratio to their cost with one.
func BenchmarkManyTeams(b *testing.B) {
	r := newRig(b, noon, "warehouse_credits")
	r.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY (WAREHOUSE_NAME, START_TIME, CREDITS_USED)
		SELECT 'T' || (SEQ4() % 300) || '_WH_' || SEQ4(), '2026-03-15 01:00:00', 1 + SEQ4() FROM TABLE(GENERATOR(ROWCOUNT => 2000))`)
	r.start()
	var teams []string
	for i := range 300 {
		teams = append(teams, fmt.Sprintf("{name: t%d, warehouses: ['T%[1]d_*']}", i))
	}
	one, many := r.withTeams(teams[0]), r.withTeams(strings.Join(teams, ", "))
	r.Expect("the owner of the last warehouse", many.Usage().Today.Warehouses[0].Team, "t199")

	registries := map[*collector.Exporter]*prometheus.Registry{one: prometheus.NewRegistry(), many: prometheus.NewRegistry()}
	for e, registry := range registries {
		registry.MustRegister(collector.Metrics{e})
	}
	scrapes, usages := map[*collector.Exporter]time.Duration{}, map[*collector.Exporter]time.Duration{}
	for b.Loop() {
		for e, registry := range registries {
			began := time.Now()
			testkit.Must(registry.Gather())
			scraped := time.Now()
			e.Usage()
			scrapes[e], usages[e] = scrapes[e]+scraped.Sub(began), usages[e]+time.Since(scraped)
		}
	}
	b.ReportMetric(float64(scrapes[many])/float64(scrapes[one]), "scrape-300/1")
	b.ReportMetric(float64(usages[many])/float64(usages[one]), "usage-300/1")
}
