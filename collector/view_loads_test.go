package collector_test

import "testing"

const fileColumns = "TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, LAST_LOAD_TIME, STATUS"

func TestLoadsByTable(t *testing.T) {
	r := newRig(t, noon, "loads")
	r.insert("COPY_HISTORY", "TABLE_ID, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, LAST_LOAD_TIME, STATUS, ERROR_COUNT", `
		(1, 'D', 'S', 'T', '2026-03-15 01:00:00', 'Load failed', 5), (2, 'D', 'S', 'T', '2026-03-15 02:00:00', 'Partially loaded', 2),
		(2, 'D', 'S', 'T', '2026-03-15 03:00:00', 'Loaded', 0), (2, 'D', 'S', 'T', '2026-03-15 03:00:00', 'Load in progress', NULL),
		(3, 'D', 'S', 'FINE', '2026-03-15 01:00:00', 'Loaded', NULL), (3, 'D', 'S', 'FINE', '2026-03-15 01:00:00', 'Loaded', NULL),
		(NULL, NULL, NULL, NULL, '2026-03-15 01:00:00', 'Load skipped', NULL), (3, 'D', 'S', 'FINE', '2026-03-14 11:00:00', 'Loaded', 9)`)
	r.start("collectors: {loads: {top: 1}}")
	r.expectSeries("snowflake_load_files_24h", "table/status", by{
		"T/loaded": 1, "T/failed": 1, "T/partial": 1, "T/skipped": 0, "(other)/loaded": 2, "(other)/failed": 0, "(other)/partial": 0, "(other)/skipped": 1,
	})
	r.expectSeries("snowflake_load_errors_24h", "table", by{"T": 7, "(other)": 0})
	r.expectSeries("snowflake_load_last_failure_timestamp_seconds", "database/schema/table", by{"D/S/T": unix("2026-03-15 02:00")})
}

func TestALoadFailsForADayFromWhenItIsSeenHoweverLate(t *testing.T) {
	r := newRig(t, noon, "loads")
	expectAt := func(now string, want by) {
		t.Helper()
		r.restartAt(now)
		r.Expect("failed files at "+now, r.failing("snowflake_load_recent_failed_files", "table/team"), want)
	}
	expectAt(noon, by{})
	r.insert("COPY_HISTORY", fileColumns, `('SHOP', 'S', 'QUIET', '2026-03-13 12:30:00', 'Load failed'), ('SHOP', 'S', 'QUIET', '2026-03-13 12:00:00', 'Partially loaded'),
		('SHOP', 'S', 'QUIET', '2026-03-13 13:00:00', 'Loaded'), ('D', 'S', 'BUSY', '2026-03-15 12:30:00', 'Load failed')`)
	expectAt("2026-03-15 13:00", by{"QUIET/shop": 2, "BUSY/unassigned": 1})
	r.Expect("files of the last 24 hours", r.failing("snowflake_load_files_24h", "table/status"), by{"BUSY/failed": 1})
	r.expectSeries("snowflake_load_last_failure_timestamp_seconds", "table", by{"BUSY": unix("2026-03-15 12:30")})
	expectAt("2026-03-16 12:00", by{"QUIET/shop": 2, "BUSY/unassigned": 1})

	// Neither is told again, while it is in the scan or after. A new failure is, and counts alone.
	for _, now := range []string{"2026-03-16 13:00", "2026-03-16 14:00", "2026-03-17 14:00", "2026-03-18 14:00"} {
		expectAt(now, by{})
	}
	r.insert("COPY_HISTORY", fileColumns, `('D', 'S', 'BUSY', '2026-03-17 00:00:00', 'Load failed')`)
	expectAt("2026-03-18 15:00", by{"BUSY/unassigned": 1})

	// So is one from while snowgauge was down, for a whole day.
	r.insert("COPY_HISTORY", fileColumns, `('SHOP', 'S', 'QUIET', '2026-03-19 00:00:00', 'Load failed')`)
	expectAt("2026-03-28 12:00", by{"QUIET/shop": 1})
	expectAt("2026-03-29 11:00", by{"QUIET/shop": 1})
	expectAt("2026-03-29 12:00", by{})
}
