package collector_test

import (
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const burnLimit = "snowflake_warehouse_burn_limit_credits_per_hour"

func TestBurnLimitsFromATable(t *testing.T) {
	r := newRig(t, noon, "warehouses", "thresholds")
	r.Run(runaway + `; CREATE WAREHOUSE ETL_SMALL; CREATE WAREHOUSE "my wh"; CREATE DATABASE DB;
		CREATE TABLE DB.PUBLIC.BURN (WAREHOUSE_NAME STRING, CREDITS_PER_HOUR DOUBLE);
		INSERT INTO DB.PUBLIC.BURN VALUES ('ETL_HUGE', 192), ('ETL_SMALL', 50), ('my wh', 60), ('*', 20), (NULL, 1), ('WH', -1)`)
	const settings = "thresholds: {burn_table: db.public.burn, burn_credits_per_hour: {etl_small: 4}}"

	// No limit is exported while the table's first read is under way.
	r.SetFaults(sandbox.Faults{Delay: time.Hour})
	r.launch(account("a", r.URL, settings))
	testkit.Await(t, "the poll and the statement", func() bool { return len(r.series(burn, "warehouse")) > 0 && r.Stats().WarehouseStatements > 0 })
	r.expectSeries(burnLimit, "warehouse", nil)
	r.SetFaults(sandbox.Faults{})
	r.Clock.AwaitSleepers(r.sleepers)
	r.expectSeries(burnLimit, "warehouse", by{"ETL_HUGE": 192, "ETL_SMALL": 4, "my wh": 60, "WH": 20})
	r.expect("snowgauge_threshold_rows_rejected", 2)
	r.expect("snowgauge_thresholds_table_empty", 0)

	r.Run("DELETE FROM DB.PUBLIC.BURN")
	r.restartAt("2026-03-15 13:00", settings)
	r.expectSeries(burnLimit, "warehouse", by{"ETL_HUGE": 192, "ETL_SMALL": 4, "my wh": 60, "WH": 20})
	r.expect("snowgauge_thresholds_table_empty", 1)
	r.ExpectLogged("DB.PUBLIC.BURN has no rows", 1)

	r.start("thresholds: {burn_table: db.public.absent}")
	r.expectSeries(burnLimit, "warehouse", by{"ETL_HUGE": 32, "ETL_SMALL": 32, "my wh": 32, "WH": 32})
}

func TestAnUnknownRateHoldsForADayAfterTheWarehouseRan(t *testing.T) {
	r := newRig(t, noon, "warehouses")
	r.start()
	columns := []string{"name", "state", "size"}
	r.show("WAREHOUSES", columns, row{"name": "HUGE", "state": "STARTED", "size": "7X-Large"})
	r.show("WAREHOUSES", columns, row{"name": "HUGE", "state": "SUSPENDED", "size": "7X-Large"})
	for _, c := range []struct {
		now     string
		unknown float64
	}{{"2026-03-16 12:00", 1}, {"2026-03-16 12:02", 0}} {
		r.Stop()
		r.Clock.Set(at(c.now))
		r.start()
		r.expectOf("HUGE", "burn_unknown", c.unknown)
	}
}

func TestAWarehouseDroppedBeforeTheFirstStartIsNotUnseen(t *testing.T) {
	r := newRig(t, noon, "warehouses", "warehouse_credits")
	r.meter(`('DROPPED', '2026-03-15 08:00:00', 1)`)
	r.start(append(r.runSetup(), "live_interval: 30m")...)
	r.expectSeries("snowflake_warehouse_unseen", "warehouse", by{"DROPPED": 0})

	r.Run("REVOKE MONITOR USAGE ON ACCOUNT FROM ROLE SNOWGAUGE; CREATE WAREHOUSE HIDDEN")
	r.meter(`('HIDDEN', '2026-03-15 14:00:00', 1)`)
	r.runUntil("2026-03-15 15:00")
	r.expectSeries("snowflake_warehouse_unseen", "warehouse", by{"DROPPED": 0, "HIDDEN": 1})
}
