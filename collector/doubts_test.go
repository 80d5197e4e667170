package collector_test

import "testing"

func TestATableThatLosesItsRowsIsToldAndItsThresholdsKeepGuarding(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00", "thresholds", "credits")
	r.bill(`('PIPE', '2026-03-15', 14)`)
	r.createThresholds(usersColumns, `('PIPE', 10)`)
	r.start(fromTable)
	r.expect("snowgauge_thresholds_table_empty", 0)

	r.Run("DELETE FROM DB.PUBLIC.THRESHOLDS")
	expectLost := func() {
		t.Helper()
		r.expect("snowgauge_thresholds_table_empty", 1)
		r.expectThresholds(by{"PIPE": 10})
		r.expectSuccess(by{"thresholds": 0, "credits": 1})
	}
	r.runUntil("2026-03-15 12:00")
	expectLost()
	r.ExpectLogged("DB.PUBLIC.THRESHOLDS has no rows", 1)
	r.start(fromTable)
	expectLost()
	r.runUntil("2026-03-15 13:00")
	expectLost()

	r.Run("INSERT INTO DB.PUBLIC.THRESHOLDS VALUES ('BACKUP', 5)")
	r.runUntil("2026-03-15 14:00")
	r.expect("snowgauge_thresholds_table_empty", 0)
	r.expectThresholds(by{"BACKUP": 5})
	r.expectSuccess(by{"thresholds": 1, "credits": 1})

	// A table of nothing but bad rows has its own alert, and guards no less.
	r.Run("UPDATE DB.PUBLIC.THRESHOLDS SET CREDITS_BILLED = -1")
	r.runUntil("2026-03-15 15:00")
	r.expect("snowgauge_threshold_rows_rejected", 1)
	r.expectThresholds(by{"BACKUP": 5})
}

func TestATableThatIsEmptyAtTheFirstReadIsTold(t *testing.T) {
	r := newRig(t, noon, "thresholds")
	r.Run("CREATE DATABASE DB; CREATE TABLE DB.PUBLIC.THRESHOLDS (" + usersColumns + ")")
	r.start(fromTable)
	r.expect("snowgauge_thresholds_table_empty", 1)
}

const stalled = "snowgauge_credits_view_stalled"

func TestACreditsViewThatLacksDaysWhichTheHourlyViewHas(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00", "credits", "warehouse_credits")
	r.bill(`('WAREHOUSE_METERING', '2026-03-11', 50), ('PIPE', '2026-03-14', 1)`)
	r.meter(`('ETL_WH', '2026-03-11 10:00:00', 50)`)
	r.start()
	r.expect(stalled, 0) // the account may just be quiet

	r.meter(`('ETL_WH', '2026-03-12 10:00:00', 50), ('ETL_WH', '2026-03-15 05:00:00', 50)`)
	r.runUntil("2026-03-15 12:00")
	r.expect(stalled, 1)
	r.expectSuccess(by{"credits": 0, "warehouse_credits": 1})
	r.ExpectLogged("has no warehouse credits for 2026-03-12 or later", 1)
	r.start()
	r.expect(stalled, 1)

	r.bill(`('WAREHOUSE_METERING', '2026-03-12', 50)`)
	r.runUntil("2026-03-15 13:00")
	r.expect(stalled, 0) // today's row is not yet overdue
	r.expectSuccess(by{"credits": 1, "warehouse_credits": 1})
}

func TestEveryUsageViewStallsWhileAWarehouseRuns(t *testing.T) {
	r := newRig(t, "2026-03-14 23:00", "warehouses", "credits")
	r.Run(runaway)
	r.bill(`('WAREHOUSE_METERING', '2026-03-14', 50)`)
	r.start("live_interval: 1h")
	r.runUntil("2026-03-15 11:00")
	r.expect(stalled, 0)
	r.runUntil("2026-03-15 12:00")
	r.expect(stalled, 1)

	// It holds after the warehouse has gone, and over a restart.
	r.Run("DROP WAREHOUSE ETL_HUGE")
	r.Stop()
	r.Clock.Set(at("2026-03-18 01:00"))
	r.start("live_interval: 1h")
	r.expect(stalled, 1)
}

func TestAStallIsSeenAtTheFirstStartByAWarehouseThatHasRunForDays(t *testing.T) {
	r := newRig(t, "2026-03-01 00:00", "warehouses", "credits")
	r.Run(runaway)
	r.bill(`('WAREHOUSE_METERING', '2026-03-12', 50)`)
	r.Clock.Set(at("2026-03-15 05:00"))
	r.start()
	r.expect(stalled, 1)
}
