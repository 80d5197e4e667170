package collector_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// BenchmarkScrapeWhileSnowflakeHangs reports a scrape's time during a statement that never
// ends, as a ratio to that of an idle exporter with the same 40 services.
func BenchmarkScrapeWhileSnowflakeHangs(b *testing.B) {
	idle, hung := newRig(b, "2026-03-15 10:00"), newRig(b, "2026-03-15 10:00")
	for _, r := range []*rig{idle, hung} {
		for service := range 40 {
			r.bill(fmt.Sprintf("('S%d', '2026-03-15', 1)", service))
		}
		r.start("query_timeout: 1h", "thresholds: {services: {'*': 10}}")
	}
	hung.SetFaults(sandbox.Faults{Delay: time.Hour})
	hung.Clock.Advance(time.Hour)
	testkit.Await(b, "the statement that hangs", func() bool { return hung.Stats().Resumes == 2 })

	spent := map[*rig]time.Duration{}
	for b.Loop() {
		for _, r := range []*rig{idle, hung} {
			began := time.Now()
			if _, err := r.registry.Gather(); err != nil {
				b.Fatal(err)
			}
			spent[r] += time.Since(began)
		}
	}
	b.ReportMetric(float64(spent[hung])/float64(spent[idle]), "hung/idle")
}
