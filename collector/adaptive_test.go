package collector_test

import (
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/fault"
)

const (
	createAdaptive = "CREATE WAREHOUSE ADAPTIVE WAREHOUSE_TYPE = 'ADAPTIVE'"
	meteredHours   = "WAREHOUSE_NAME, START_TIME, CREDITS_USED, CREDITS_USED_COMPUTE, CREDITS_ATTRIBUTED_COMPUTE_QUERIES"
)

// expectOf compares one warehouse's series of a metric, which it must lack if no value is given.
func (r *rig) expectOf(warehouse, metric string, want ...float64) {
	r.T.Helper()
	var got []float64
	if value, exists := r.series("snowflake_warehouse_"+metric, "warehouse")[warehouse]; exists {
		got = append(got, value)
	}
	r.Expect(metric+" of "+warehouse, got, want)
}

func TestAdaptiveWarehouseRunsOnlyWithStatementsAndBurnsWhatItsQueriesWereBilled(t *testing.T) {
	r := newRig(t, noon, "warehouses", "warehouse_credits")
	r.Run(createAdaptive)
	r.insert("WAREHOUSE_METERING_HISTORY", meteredHours, `
		('ADAPTIVE', '2026-03-02 10:00:00', 100, 100, NULL),
		('ADAPTIVE', '2026-03-14 10:00:00', 6.5, 6.5, NULL),
		('ADAPTIVE', '2026-03-15 08:00:00', 70, 70, NULL)`)
	r.insert("QUERY_METERING_HISTORY", "QUERY_ID, WAREHOUSE_NAME, QUERY_METERING_HOUR, CREDITS_USED", `
		('a', 'ADAPTIVE', '2026-03-14 10:00:00', 6),
		('b', 'ADAPTIVE', '2026-03-15 08:00:00', 70),
		('c', 'ADAPTIVE', '2026-03-15 10:00:00', 30), ('d', 'ADAPTIVE', '2026-03-15 10:00:00', 15),
		('d', 'ADAPTIVE', '2026-03-15 11:00:00', 5), ('e', NULL, '2026-03-15 11:00:00', NULL)`)
	r.start()
	r.expectOf("ADAPTIVE", "used_credits_today", 120)
	r.expectOf("ADAPTIVE", "used_credits_yesterday", 6.5)
	r.expectOf("ADAPTIVE", "used_credits_month_to_date", 226.5)
	for _, absent := range []string{"auto_suspend_seconds", "idle_credits_yesterday", "idle_credits_month_to_date"} {
		r.expectOf("ADAPTIVE", absent)
	}
	for _, zero := range []string{"running", "clusters", "burn_credits_per_hour", "burn_unknown"} {
		r.expectOf("ADAPTIVE", zero, 0)
	}

	r.Run("ALTER WAREHOUSE ADAPTIVE SET SANDBOX_RUNNING = 2")
	r.runUntil("2026-03-15 12:01")
	r.expectOf("ADAPTIVE", "running", 1)
	r.expectOf("ADAPTIVE", "burn_credits_per_hour", 45)

	// Once those hours are old, nothing is known of what its statements cost, and nothing is made up.
	r.runUntil("2026-03-15 14:01")
	r.expectOf("ADAPTIVE", "burn_credits_per_hour")
	r.expectOf("ADAPTIVE", "burn_unknown", 0)
}

func TestAdaptiveWarehouseKeepsNoBurnFromAnOldRead(t *testing.T) {
	r := newRig(t, noon, "warehouses", "warehouse_credits")
	r.Run(createAdaptive + " SANDBOX_RUNNING = 1")
	r.insert("QUERY_METERING_HISTORY", "WAREHOUSE_NAME, QUERY_METERING_HOUR, CREDITS_USED", `('ADAPTIVE', '2026-03-15 10:00:00', 30)`)
	r.start("refresh_interval: 6h", "live_interval: 1h")
	r.runUntil("2026-03-15 14:00")
	r.expectOf("ADAPTIVE", "burn_credits_per_hour", 30)
	r.runUntil("2026-03-15 15:00")
	r.expectOf("ADAPTIVE", "burn_credits_per_hour")
}

func TestAdaptiveWarehouseInAnAccountWithoutTheViewOfQueries(t *testing.T) {
	t.Parallel()
	r := newRigOn(t, sandbox.Options{StandardEdition: true}, noon, []string{"warehouses", "warehouse_credits"})
	r.start("live_interval: 30m")
	r.ExpectLogged("QUERY_METERING_HISTORY", 0)

	r.Run(createAdaptive + " SANDBOX_RUNNING = 1")
	r.meter(`('ADAPTIVE', '2026-03-15 08:00:00', 70)`)
	r.runUntil("2026-03-15 14:30")
	r.expectSuccess(by{"warehouses": 1, "warehouse_credits": 1})
	r.expectOf("ADAPTIVE", "used_credits_today", 70)
	r.expectOf("ADAPTIVE", "burn_unknown", 1)
	r.ExpectLogged("QUERY_METERING_HISTORY cannot be read", 1)
	r.Expect("what check says of that view", r.check("QUERY_METERING_HISTORY cannot be read"), []fault.Outcome{fault.Warning})
}

func TestUsersAreChargedTheirQueriesOnAdaptiveWarehousesToo(t *testing.T) {
	r := newRig(t, noon, "credits")
	r.Run(createAdaptive)
	r.insert("QUERY_ATTRIBUTION_HISTORY", "USER_NAME, END_TIME, CREDITS_ATTRIBUTED_COMPUTE", `('ANN', '2026-03-15 01:00:00', 2)`)
	r.insert("QUERY_METERING_HISTORY", "USER_NAME, QUERY_METERING_HOUR, QUERY_END_TIME, CREDITS_USED_COMPUTE", `
		('ANN', '2026-03-15 01:00:00', '2026-03-15 02:10:00', 3), ('ANN', '2026-03-15 02:00:00', '2026-03-15 02:10:00', 0.5),
		('BOB', '2026-03-15 05:00:00', '2026-03-15 05:10:00', 7), ('BOB', '2026-03-13 05:00:00', '2026-03-13 05:10:00', 99),
		(NULL, '2026-03-15 11:00:00', NULL, 4)`)
	r.start("collectors: {users: {enabled: true}}")
	r.expectSeries("snowflake_user_attributed_credits_24h", "user", by{"ANN": 5.5, "BOB": 7, "(other)": 0})

	r.Run("DROP TABLE SNOWFLAKE.ACCOUNT_USAGE.QUERY_METERING_HISTORY")
	r.runUntil("2026-03-15 16:00")
	r.expectSeries("snowflake_user_attributed_credits_24h", "user", by{"ANN": 2, "(other)": 0})
}

func TestHoursWithNothingAttributedAreIdleUnlessTheWarehouseWasAdaptive(t *testing.T) {
	r := newRig(t, noon, "warehouse_credits")
	r.Run(createAdaptive)
	r.insert("WAREHOUSE_METERING_HISTORY", meteredHours, `
		('FORGOTTEN', '2026-03-14 10:00:00', 8, 8, NULL), ('FORGOTTEN', '2026-03-14 11:00:00', 8, 8, NULL),
		('FORGOTTEN', '2026-03-15 06:00:00', 8, 8, NULL),
		('MIXED', '2026-03-14 10:00:00', 4, 4, 3), ('MIXED', '2026-03-14 11:00:00', 2.5, 2, NULL),
		('ADAPTIVE', '2026-03-14 10:00:00', 6, 6, NULL),
		('COMPUTE_SERVICE_WH_USER_TASKS_POOL_0', '2026-03-14 10:00:00', 6, 6, NULL)`)
	r.start()
	r.expectSeries("snowflake_warehouse_idle_credits_month_to_date", "warehouse", by{"FORGOTTEN": 16, "MIXED": 3})

	r.Run("ALTER WAREHOUSE ADAPTIVE SET WAREHOUSE_TYPE = 'STANDARD'")
	r.insert("WAREHOUSE_METERING_HISTORY", meteredHours, `('ADAPTIVE', '2026-03-16 01:00:00', 1, 1, NULL)`)
	r.Stop()
	r.Clock.Set(at("2026-03-16 12:00"))
	r.start()
	r.expectSeries("snowflake_warehouse_idle_credits_month_to_date", "warehouse", by{"FORGOTTEN": 24, "MIXED": 3, "ADAPTIVE": 1})
}
