package collector_test

import "testing"

// meter inserts hours of (warehouse, start, credits used).
func (r *rig) meter(rows string) {
	r.T.Helper()
	r.insert("WAREHOUSE_METERING_HISTORY", "WAREHOUSE_NAME, START_TIME, CREDITS_USED", rows)
}

func TestWarehouseCreditsAreTheSumsOfTheRows(t *testing.T) {
	r := newRig(t, "2026-03-15 05:00", "warehouse_credits")
	r.Run(createAdaptive)
	r.insert("WAREHOUSE_METERING_HISTORY", "WAREHOUSE_ID, WAREHOUSE_NAME, START_TIME, CREDITS_USED, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES, CREDITS_ATTRIBUTED_COMPUTE_QUERIES", `
		(1, 'ETL_WH', '2026-02-28 23:00:00', 100, 100, 0, 0),
		(1, 'ETL_WH', '2026-03-01 00:00:00', 10.5, 10, 0.5, 9),
		(1, 'ETL_WH', '2026-03-14 10:00:00', 4, 4, NULL, 4.25),
		(2, 'ETL_WH', '2026-03-14 22:00:00', 8.25, 8, 0.25, 5),
		(2, 'ETL_WH', '2026-03-14 23:00:00', 8, 8, 0, 0),
		(2, 'ETL_WH', '2026-03-15 00:00:00', 0.1, 0.1, 0, 0), (3, 'ETL_WH', '2026-03-15 00:00:00', 0.2, 0.2, 0, 0),
		(4, 'ADAPTIVE', '2026-03-14 10:00:00', 6, 6, 0, NULL),
		(5, 'WH', '2026-03-14 10:00:00', 0.4, NULL, NULL, NULL),
		(0, 'CLOUD_SERVICES_ONLY', '2026-03-14 10:00:00', 0.5, 0, 0.5, 0),
		(NULL, NULL, '2026-03-15 01:00:00', 2, NULL, NULL, NULL)`)
	r.start()

	r.expectSeries("snowflake_warehouse_used_credits_today", "warehouse/team", by{
		"ETL_WH/etl": 0.3, "ADAPTIVE/unassigned": 0, "WH/unassigned": 0, "CLOUD_SERVICES_ONLY/unassigned": 0, "(unknown)/unassigned": 2,
	})
	r.expectSeries("snowflake_warehouse_used_credits_yesterday", "warehouse", by{"ETL_WH": 20.25, "ADAPTIVE": 6, "WH": 0.4, "CLOUD_SERVICES_ONLY": 0.5, "(unknown)": 0})
	r.expectSeries("snowflake_warehouse_used_credits_month_to_date", "warehouse", by{"ETL_WH": 31.05, "ADAPTIVE": 6, "WH": 0.4, "CLOUD_SERVICES_ONLY": 0.5, "(unknown)": 2})
	r.expectSeries("snowflake_warehouse_cloud_services_credits_yesterday", "warehouse", by{"ETL_WH": 0.25, "ADAPTIVE": 0, "WH": 0, "CLOUD_SERVICES_ONLY": 0.5, "(unknown)": 0})
	r.expectSeries("snowflake_warehouse_cloud_services_credits_month_to_date", "warehouse", by{"ETL_WH": 0.75, "ADAPTIVE": 0, "WH": 0, "CLOUD_SERVICES_ONLY": 0.5, "(unknown)": 0})
	// The hour from 23:00 ended only five hours ago, and so has had nothing attributed yet.
	r.expectSeries("snowflake_warehouse_idle_credits_yesterday", "warehouse", by{"ETL_WH": 3})
	r.expectSeries("snowflake_warehouse_idle_credits_month_to_date", "warehouse", by{"ETL_WH": 4})
	r.expectSeries("snowgauge_own_credits_today", "warehouse/dedicated", by{"WH/true": 0})
	r.expectSeries("snowgauge_own_credits_yesterday", "warehouse/dedicated", by{"WH/true": 0.4})

	r.runUntil("2026-03-15 06:00")
	r.expectSeries("snowflake_warehouse_idle_credits_yesterday", "warehouse", by{"ETL_WH": 11})

	r.Stop()
	r.Clock.Set(at("2026-03-16 00:00"))
	r.expectSeries("snowflake_warehouse_used_credits_today", "warehouse", nil)
	r.expectSeries("snowflake_warehouse_used_credits_yesterday", "warehouse", by{"ETL_WH": 0.3, "ADAPTIVE": 0, "WH": 0, "CLOUD_SERVICES_ONLY": 0, "(unknown)": 2})
}

func TestWarehouseThresholdsTakeAnyName(t *testing.T) {
	r := newRig(t, noon, "warehouses", "warehouse_credits")
	r.Run(`CREATE WAREHOUSE "not-used-yet" INITIALLY_SUSPENDED = TRUE`)
	r.meter(`('ETL_WH', '2026-03-15 01:00:00', 1), ('ETL_BIG', '2026-03-15 01:00:00', 1), ('my wh/[1].é', '2026-03-15 01:00:00', 1), ('BI', '2026-03-15 01:00:00', 1)`)
	r.start()
	r.expectSeries("snowflake_warehouse_daily_threshold_credits", "warehouse", nil)

	logins := r.Stats().LoginAttempts
	r.start(`thresholds: {warehouses: {" etl_wh ": 40, "ETL_*": 20, "*": 5, '"my wh/[1].é"': 7, not-used-yet: 0, planned: 9}}`)
	r.expectSeries("snowflake_warehouse_daily_threshold_credits", "warehouse/team", by{
		"ETL_WH/etl": 40, "ETL_BIG/etl": 20, "BI/unassigned": 5, "my wh/[1].é/unassigned": 7, "not-used-yet/unassigned": 0, "PLANNED/unassigned": 9,
	})
	r.expectSeries("snowflake_warehouse_used_credits_today", "warehouse", by{"ETL_WH": 1, "ETL_BIG": 1, "BI": 1, "my wh/[1].é": 1, "not-used-yet": 0, "PLANNED": 0})
	r.Expect("logins for a change of thresholds", r.Stats().LoginAttempts, logins)
}
