package collector_test

import (
	"fmt"
	"testing"
)

func TestEachFailureHasItsOwnSeriesUpToALimitPastWhichEachTeamSeesGrowth(t *testing.T) {
	for _, c := range []struct{ collector, into, outcome, metric, label, counts string }{
		{"tasks", "TASK_HISTORY (" + runColumns + ")", "FAILED", "snowflake_task_failing", "task", "snowflake_task_runs_24h"},
		{"loads", "COPY_HISTORY (" + fileColumns + ")", "Load failed", "snowflake_load_recent_failed_files", "table", "snowflake_load_files_24h"},
	} {
		t.Run(c.collector, func(t *testing.T) {
			r, unlisted := newRig(t, noon, c.collector), "snowflake_"+c.collector+"_failing_unlisted"
			fail := func(database, prefix string, count int) {
				r.Run(fmt.Sprintf("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.%s SELECT '%s', 'S', '%s' || SEQ4(), CURRENT_TIMESTAMP(), '%s' FROM TABLE(GENERATOR(ROWCOUNT => %d))",
					c.into, database, prefix, c.outcome, count))
			}
			want := by{}
			for i := range 500 {
				want[fmt.Sprintf("Z%d/shop", i)] = 1
			}
			fail("SHOP", "Z", 500)
			r.start()
			r.Expect("failing", r.failing(c.metric, c.label+"/team"), want)
			r.expectSeries(unlisted, "team/step", nil)
			// Beyond the top, a failure costs only the series that alerts.
			counts := r.series(c.counts, c.label+"/team/state/status")
			r.Expect("series of counts, for the top and two remainders", len(counts), 4*(25+2))
			r.Expect("the remainder's failures", counts["(other)/shop/failed/"]+counts["(other)/shop//failed"], 475.0)

			// These would rank first, and take no series from those that alert already.
			fail("FIN_EU", "A", 1)
			fail("SHOP", "A", 4)
			r.restartAt("2026-03-15 13:00")
			want["(other)/finance"], want["(other)/shop"] = 1, 4
			r.Expect("failing", r.failing(c.metric, c.label+"/team"), want)
			r.expectSeries(unlisted, "team/step", by{"finance/1": 1, "shop/1": 4, "shop/2": 4})

			fail("SHOP", "B", 6)
			r.runUntil("2026-03-15 14:00")
			r.expectSeries(unlisted, "team/step", by{"finance/1": 1, "shop/1": 10, "shop/2": 10, "shop/5": 10, "shop/10": 10})
		})
	}
}
