package collector_test

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/sandbox"
	"github.com/snowgauge/snowgauge/internal/sandbox/sandboxtest"
)

// docs/cost.md quotes what this test logs.
func TestCostOfADay(t *testing.T) {
	for _, c := range []struct {
		interval, suspend string
		bursts            int
		maxSecondsEach    float64
	}{
		{"1h", "true", 24, 66},
		{"15m", "true", 96, 66},
		{"1h", "false", 24, 6 + 60 + 30},
		{"15m", "false", 96, 6 + 60 + 30},
	} {
		t.Run(c.interval+" suspend_warehouse="+c.suspend, func(t *testing.T) {
			r := newRig(t, "2026-03-15 00:00")
			r.Run("CREATE WAREHOUSE WH WAREHOUSE_SIZE = XSMALL AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE")
			r.createThresholds(usersColumns, `('PIPE', 10)`)
			settings := []string{fromTable, "suspend_warehouse: " + c.suspend}
			if c.interval != "1h" { // which is the default
				settings = append(settings, "refresh_interval: "+c.interval)
			}
			r.start(settings...)
			r.runUntil("2026-03-15 23:59")

			stats := r.Stats()
			r.expectCount("resumes", stats.Resumes, c.bursts)
			r.expectCount("logins", stats.Logins, c.bursts)
			r.expectCount("warehouse statements", stats.WarehouseStatements, 3*c.bursts)
			r.expectCount("open sessions", stats.OpenSessions, 0)
			r.expect("snowgauge_bursts_total", float64(c.bursts))
			r.expect("snowgauge_statements_total", float64(stats.Statements))
			if bursts := float64(c.bursts); stats.BilledSeconds < 60*bursts || stats.BilledSeconds > c.maxSecondsEach*bursts {
				t.Errorf("%v s were billed for %d bursts", stats.BilledSeconds, c.bursts)
			}
			t.Logf("%.2f credits a day", stats.BilledSeconds/3600)
		})
	}
}

func TestBurstsFollowTheWallClockAndSlowSourcesJoinThem(t *testing.T) {
	r := newRig(t, "2026-03-15 10:40")
	r.start("collectors: {qli: {interval: 6h}}")
	r.runUntil("2026-03-15 17:59")
	r.expectBy("snowgauge_collector_last_success_timestamp_seconds", "collector",
		by{"credits": float64(at("2026-03-15 17:00").Unix()), "qli": float64(at("2026-03-15 12:00").Unix())})
	r.expectBy("snowgauge_collector_interval_seconds", "collector", by{"credits": 3600, "qli": 21600})
	r.expectCount("resumes", r.Stats().Resumes, 8)
	r.expectCount("warehouse statements", r.Stats().WarehouseStatements, 8+2)
}

func TestDisabledSourcesSendNothing(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00")
	r.start(fromTable, "collectors: {qli: {enabled: false}, thresholds: {enabled: false}}")
	r.expectSuccess(by{"credits": 1})
	r.expectCount("warehouse statements", r.Stats().WarehouseStatements, 1)
}

func TestRestartReusesTheSnapshotOfTheSameAccountOnly(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00")
	r.bill(`('PIPE', '2026-03-15', 4)`)
	r.createThresholds(usersColumns, `('PIPE', 10)`)
	r.start(fromTable)
	before, stats := r.scrape(), r.Stats()

	r.runUntil("2026-03-15 10:59")
	r.start(fromTable, "identifier: 'https://app.snowflake.com/acme/a/'", "query_timeout: 1m")
	r.scrape().Expect(t, "snowflake_", before.Only("snowflake_"))
	r.scrape().Expect(t, "snowgauge_collector_", before.Only("snowgauge_collector_"))
	r.expectCount("logins", r.Stats().LoginAttempts, stats.LoginAttempts)

	other := sandboxtest.Start(t, sandbox.Options{Now: r.clock.Now})
	for _, change := range []string{"identifier: acme-other", "endpoint: '" + other.URL + "'", "user: other", "role: other"} {
		r.open(account("a", r.URL, fromTable, change))
		for series := range r.scrape().Only("snowflake_") {
			if !strings.HasPrefix(series, "snowflake_day_info") {
				t.Errorf("with %s, %s is served before any read", change, series)
			}
		}
	}
	other.Run("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES ('BACKUP', '2026-03-15', 6)")
	r.start("endpoint: '" + other.URL + "'")
	r.expectCredits("today", by{"BACKUP": 6})
}

func TestNewThresholdsTableIsReadAtOnceEvenWithNoAttemptsLeft(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00")
	r.createThresholds(usersColumns, `('PIPE', 10)`)
	r.Run("CREATE TABLE DB.PUBLIC.OTHER (" + usersColumns + "); INSERT INTO DB.PUBLIC.OTHER VALUES ('BACKUP', 3)")
	r.SetFaults(sandbox.Faults{Object: "QUERY_HISTORY", Error: 630})
	r.start(fromTable)
	r.runUntil("2026-03-15 10:30")
	r.expectCount("resumes", r.Stats().Resumes, 3)

	r.open(account("a", r.URL, "thresholds: {table: db.public.other}"))
	r.expectThresholds(nil)
	r.start("thresholds: {table: db.public.other}")
	r.expectThresholds(by{"BACKUP": 3})
}

func TestSnapshotFromAClockThatRanAheadIsNotTrusted(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00")
	r.start()
	r.stop()
	r.clock.Set(at("2026-03-15 10:00"))
	r.bill(`('PIPE', '2026-03-15', 4)`)
	r.logQueries(`('1', 'a', 'SUCCESS', '', '2026-03-14 10:00:00 +00:00')`)
	r.start()
	r.expectCredits("today", by{"PIPE": 4})
	r.expect("snowflake_qli_queries_yesterday", 1)
}

func TestUnwritableStateNeitherBurnsCreditsNorStopsAlerts(t *testing.T) {
	r := newRig(t, "2026-03-15 10:10")
	r.bill(`('PIPE', '2026-03-15', 4)`)
	if _, err := r.db.Exec("PRAGMA query_only = ON"); err != nil {
		t.Fatal(err)
	}
	for range 5 {
		r.start()
	}
	r.expectCount("logins", r.Stats().LoginAttempts, 0)
	r.runUntil("2026-03-15 12:30")
	r.expectCredits("today", by{"PIPE": 4})
	r.expectCount("resumes", r.Stats().Resumes, 2)
	r.expectLogged("saving state failed", 5)
}
