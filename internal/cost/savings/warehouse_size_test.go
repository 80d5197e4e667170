package savings_test

import (
	"cmp"
	"math"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestOnlyAWarehouseWhoseQueriesNeedHalfOfItIsOversized(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "sandbox")
	const large = "WAREHOUSE_SIZE = LARGE GENERATION = '1' AUTO_SUSPEND = 60"
	// Each has a query every three hours, which by default takes two minutes and a quarter of the warehouse.
	for name, c := range map[string]struct {
		properties string
		query      sandbox.UserQuery
	}{
		"LIGHT": {}, "HEAVY": {}, "UNKNOWN": {}, "CROWDED": {},
		"SLEEPY":   {properties: " AUTO_SUSPEND = 600"},
		"SMALLEST": {properties: " WAREHOUSE_SIZE = XSMALL"},
		"SNOWPARK": {properties: " WAREHOUSE_TYPE = 'SNOWPARK-OPTIMIZED'"},
		"BRIEF":    {query: sandbox.UserQuery{Duration: time.Second}},
		"SHORT":    {query: sandbox.UserQuery{Duration: 4 * time.Second}},
		"LONGER":   {query: sandbox.UserQuery{Duration: 6 * time.Second}},
		"SPILLS":   {query: sandbox.UserQuery{SpilledLocal: 1e9}},
		"QUEUES":   {query: sandbox.UserQuery{Queued: 10 * time.Second}},
	} {
		f.create(name, large+c.properties)
		c.query.Warehouse, c.query.Duration = name, cmp.Or(c.query.Duration, 2*time.Minute)
		f.every(3*time.Hour, c.query)
	}
	for range 2 {
		f.every(3*time.Hour, sandbox.UserQuery{Warehouse: "CROWDED", Duration: 2 * time.Minute})
	}
	f.Clock.Set(firstMonday.Add(aWeek))
	f.Run(`UPDATE SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY SET QUERY_LOAD_PERCENT =
		DECODE(WAREHOUSE_NAME, 'HEAVY', 75, 'BRIEF', 100, 'UNKNOWN', NULL, 'SHORT', NULL, 'LONGER', 100, 25)`)
	figures := func(advice savings.Advice, kind string) map[string]float64 {
		credits := map[string]float64{}
		for name, saving := range ofKind(advice, kind) {
			credits[name] = math.Round(*saving.CreditsPerMonth)
		}
		return credits
	}

	// 240 runs a month of 180 seconds, at 8 credits an hour, cost 96. BRIEF's go from 61 seconds to 62 at half the price,
	// and SHORT's from 64 to 68.
	advice := f.advise()
	f.Expect("oversized", figures(advice, savings.KindOversized), map[string]float64{"LIGHT": 48, "SLEEPY": 48, "BRIEF": 16, "SHORT": 16})
	f.Expect("auto-suspend", figures(advice, savings.KindAutoSuspend), map[string]float64{"SLEEPY": 288})
	light := ofKind(advice, savings.KindOversized)["LIGHT"]
	f.Expect("statement", light.Statement, `ALTER WAREHOUSE "LIGHT" SET WAREHOUSE_SIZE = 'MEDIUM';`)
	testkit.ExpectPhrases(t, light.Evidence, "Its size is Large", "its 56 queries, 100% went to those that used half", "None spilled or queued")

	f.Run(light.Statement + ofKind(advice, savings.KindAutoSuspend)["SLEEPY"].Statement)
	f.Expect("once some advice is followed", figures(f.advise(), savings.KindOversized), map[string]float64{"SLEEPY": 48, "BRIEF": 16, "SHORT": 16})
}
