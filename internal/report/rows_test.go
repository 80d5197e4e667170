package report_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestABadRowGetsItsReasonAndStopsNoOther(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.Run("CREATE TABLE SALARIES (N NUMBER); INSERT INTO SALARIES VALUES (1); GRANT SELECT ON TABLE SALARIES TO ROLE SNOWGAUGE")
	bad := []struct {
		row  row
		want string
	}{
		{row{"FREQUENCY": "Every_x"}, `<nil> false FREQUENCY: "Every_x" is not a schedule`},
		{row{"EMAILTO": "dba@example.com, x@example.net"}, "<nil> false EMAILTO: x@example.net is not among reports.allowed_recipients"},
		{row{"SQLQUERY": "DELETE FROM ORDERS"}, "<nil> false SQLQUERY: it is neither a query nor SHOW"},
		{row{"SQLQUERY": nil, "FREQUENCY": nil, "EMAILTO": nil}, "<nil> false FREQUENCY: …SQLQUERY: there is no statement. EMAILTO: it names nobody"},
		{row{"SQLQUERY": "SELECT FROM WHERE"}, "false false query: 001003"},
		// The account's role may read these two, and is among the user's default secondary roles.
		{row{"SQLQUERY": "SELECT * FROM SALARIES"}, "false false query: 002003…TO ROLE REPORTER"},
		{row{"SQLQUERY": "SELECT * FROM " + table}, "false false query: 002003"},
		{row{"COLUMNNAME": "NOTE, ODER_ID"}, `false false query: COLUMNNAME: the result has no column "ODER_ID"`},
		{row{"EMAILTO": "unknown@example.com"}, "false false mail: …refused for unknown@example.com"},
	}
	success := map[string]float64{"row-10": 1, "row-20": 0, "row-21": 1, "row-null": 0}
	for i, c := range bad {
		r.insert(c.row)
		success[fmt.Sprint("row-", i+1)] = 0
	}
	r.insert(row{"SUBJECT": "good"}, row{"ISACTIVE": false, "FREQUENCY": "never"}, row{"ISACTIVE": nil}, row{"ROWNUMBER": 20}, row{"ROWNUMBER": 20}, row{"ROWNUMBER": nil},
		row{"ROWNUMBER": 21, "SUBJECT": "twin"}, row{"ROWNUMBER": 21, "ISACTIVE": false})
	in := r.start(withTable)
	r.runUntil("2026-03-02 10:59")

	r.expectSent("good", "twin")
	for i, c := range bad {
		r.expectStatus(i+1, c.want)
	}
	r.expectStatus(10, succeeded)
	r.expectStatus(11, untouched)
	r.expectStatus(12, untouched)
	r.expectStatus(20, "<nil> false ROWNUMBER: several active rows")
	r.expectStatus("NULL", "<nil> false ROWNUMBER: it is NULL")
	r.expectMetric(in, "success", success)
	r.Expect("resumes, with no retry", r.Stats().Resumes, 2)
	r.Expect("refusals written", r.sent(`UPDATE "MY_TEST_DB"."PUBLIC"."METADATA_EMAILNOTIFICATION" SET LASTRUNSTATUS`), 6)
	if logged := in.Logged(); strings.Contains(logged, "@") || strings.Contains(logged, "SALARIES") || strings.Count(logged, "is refused") != 6 {
		t.Errorf("the log is:\n%s", logged)
	}

	r.update(2, "EMAILTO = 'dba@example.com', SUBJECT = 'mended'")
	r.runUntil("2026-03-02 12:00")
	r.expectSent("good", "good", "mended", "twin", "twin")
	r.expectStatus(2, succeeded)
}

func TestAPastedRowRunsLikeATypedOneOrSaysWhyNot(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.insert(row{
		"SQLQUERY":  "\uFEFF-- Ann’s – daily\r\nselect\u00a0order_id,\u200b\r\n\u202f'‘a’\u00a0–' AS \"Net, EUR\" from orders ;\u200b\r\n",
		"FREQUENCY": "\uFEFF DAILY_10:00\u200b\u00a0\r\n", "SUBJECT": "\uFEFF Ann’s\u00a0orders\r\n",
		"EMAILTO": "\uFEFF“Lee, Ann” <Ann@Example.com>;\u00a0\r\ndba@example.com; ", "COLUMNNAME": "\uFEFF“net, eur”,\u00a0Order\u00a0ID,\r\n",
	}, row{"SQLQUERY": "SELECT * FROM ORDERS WHERE NOTE = ‘first’"})
	r.start(withTable)
	r.runUntil("2026-03-02 10:00")

	m := r.expectSent("Ann’s orders")[0]
	r.Expect("the mail", []any{m.To, cellsOf(m.HTML)}, []any{"Ann@Example.com, dba@example.com", [][]string{{"net, eur", "Order ID"}, {"‘a’\u00a0–", "1"}}})
	r.expectStatus(2, "<nil> false SQLQUERY: it has the typographic quote ‘; write ' around text")
}

func TestARowRunsAsItIsNowAndNotAsItWasRead(t *testing.T) {
	r := newRig(t, "2026-03-02 16:00")
	for i := range 7 {
		r.insert(row{"FREQUENCY": "Daily_16:30", "SUBJECT": fmt.Sprint(i + 1)})
	}
	in := r.start(withTable)
	r.update(1, "ISACTIVE = FALSE")
	r.MustExec("DELETE FROM " + table + " WHERE ROWNUMBER = 2")
	r.update(3, "SQLQUERY = 'SELECT 42 AS N', EMAILTO = 'new@example.com'")
	r.update(4, "EMAILTO = 'x@example.net'")
	r.update(5, "FREQUENCY = 'Daily_16:45'")
	r.update(6, "FREQUENCY = '30 16,17 * * *'")
	r.update(7, "FREQUENCY = 'Daily_16:15'")

	r.runUntil("2026-03-02 16:30")
	m := r.expectSent("3", "6")[0]
	r.Expect("the edited row's mail", []any{m.To, cellsOf(m.HTML)}, []any{"new@example.com", [][]string{{"N"}, {"42"}}})
	r.expectStatus(1, untouched)
	r.expectStatus(4, "<nil> false EMAILTO")
	r.expectMetric(in, "next_run_timestamp_seconds", map[string]float64{
		"row-3": unix("2026-03-03 16:30"), "row-5": unix("2026-03-02 16:45"), "row-6": unix("2026-03-02 17:30"), "row-7": unix("2026-03-03 16:15"),
	})
	r.runUntil("2026-03-02 17:30")
	r.expectSent("5", "6")
}

func TestWhatTheProcedureLeftBehindIsNoObstacle(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.insert(row{"SUBJECT": "1", "ISRUNNING": true, "LASTSTARTDATETIME": "2025-11-01 15:07:09.U9"},
		row{"SUBJECT": "2", "ISRUNNING": true},
		row{"SUBJECT": "3", "ISRUNNING": true, "LASTSTARTDATETIME": "2999-01-01 00:00:00"},
		row{"SUBJECT": "4", "ISRUNNING": false, "LASTSTARTDATETIME": "it's late", "LASTRUNSTATUS": false, "LASTRUNERROR": "No data"},
		row{"ISRUNNING": true, "ISACTIVE": false}, row{"FREQUENCY": "Daily_10:30"})
	in := r.start(withTable)
	r.expectSent()
	for _, number := range []int{1, 2, 3, 5} {
		r.expectStatus(number, "false false the run was interrupted")
	}
	r.expectMetric(in, "success", map[string]float64{})
	r.runUntil("2026-03-02 10:29")
	r.expectSent("1", "2", "3", "4")

	// Its task is still on, and gets there first.
	r.update(6, "ISRUNNING = FALSE, LASTRUNSTATUS = TRUE, LASTSTARTDATETIME = '2026-03-02 10:30:00.U0'")
	r.runUntil("2026-03-02 10:59")
	r.expectSent()
}

func TestSlotsFollowTheZoneAcrossAChangeOfTheClocks(t *testing.T) {
	r := newRig(t, "2026-10-24 22:10") // a Sunday in Madrid, whose 02:30 is at 00:30 and at 01:30 UTC
	r.insert(row{"SUBJECT": "twice on the wall", "FREQUENCY": " daily_2:30 ", "SQLQUERY": "SELECT CURRENT_TIMESTAMP() AS T"},
		row{"SUBJECT": "sunday", "FREQUENCY": "WEEKLY_7_04:00"}, row{"SUBJECT": "passed", "FREQUENCY": "Daily_00:05"})
	r.start(strings.Replace(withTable, "UTC", "Europe/Madrid", 1))
	r.runUntil("2026-10-25 00:30")
	r.Expect("the SQL's time", cellsOf(r.expectSent("twice on the wall")[0].HTML)[1], []string{"2026-10-25 02:30:00 +02:00"})
	r.runUntil("2026-10-25 02:59")
	r.expectSent()
	r.runUntil("2026-10-25 03:00")
	r.expectSent("sunday")
	r.Expect("the end", r.MustExec("SELECT TO_VARCHAR(LASTRUNDATETIME, 'HH24:MI') AS T FROM " + table + " WHERE ROWNUMBER = 2")[0]["T"], "04:00")
}

func TestARestartWakesNothingAndMissedSlotsRunOnce(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.insert(row{"SUBJECT": "row"})
	settings := withTable + items(item("item", "SELECT 1", ""))
	in := r.start(settings)
	r.runUntil("2026-03-02 10:20")
	r.expectSent("item", "row")

	before := r.Stats().Statements
	r.restart(in, settings)
	r.Expect("statements", r.Stats().Statements, before)
	r.expectMetric(in, "last_success_timestamp_seconds", map[string]float64{"item": unix("2026-03-02 10:00"), "row-1": unix("2026-03-02 10:00")})
	r.expectMetric(in, "duration_seconds", map[string]float64{"item": 0, "row-1": 0})

	in.Stop()
	r.Clock.Set(at("2026-03-05 10:20"))
	r.restart(in, settings)
	r.runUntil("2026-03-05 10:59")
	r.expectSent("item", "row")

	r.restart(in, strings.Replace(withTable, "@example.com", "@example.org", 1))
	r.runUntil("2026-03-05 11:00")
	r.expectSent()
	r.expectMetric(in, "success", map[string]float64{"row-1": 0})
}

func TestADailyReportCostsOneResume(t *testing.T) {
	r := newRig(t, "2026-03-02 00:00")
	r.insert(row{"FREQUENCY": "Daily_16:30"}, row{"FREQUENCY": "Daily_16:30"}, row{"FREQUENCY": "Every_12"})
	r.start(withTable)
	r.runUntil("2026-03-02 23:59")
	r.expectSent("s", "s", "s")
	stats := r.Stats()
	r.Expect("resumes, of which 24 are bursts", stats.Resumes, 25)
	r.Expect("suspensions", r.sent("ALTER WAREHOUSE"), 25)
	r.Expect("open sessions", stats.OpenSessions, 0)
}

func TestOneReportsSettingsReachNoOther(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.insert(row{"SQLQUERY": "SELECT CURRENT_TIMESTAMP() AS T, CURRENT_ROLE() AS R", "FREQUENCY": "1 * * * *"})
	r.start(withTable + ", items: [{name: a, schedule: Every_1, query: \"ALTER SESSION SET TIMEZONE = 'Asia/Tokyo'\", allow_writes: true}," +
		"{name: b, schedule: Every_1, query: USE SECONDARY ROLES ALL, allow_writes: true}]")
	r.runUntil("2026-03-02 10:01")
	r.Expect("the row's session", cellsOf(r.expectSent("s")[0].HTML)[1], []string{"2026-03-02 10:01:00 +00:00", "REPORTER"})
	r.Expect("logins with the role", r.sent("USE SECONDARY ROLES NONE"), 3)
	r.Expect("changes of settings", r.sent("ALTER SESSION")+r.sent("USE SECONDARY ROLES ALL"), 2)
}

func TestATableThatCannotBeUsedShowsAsAFailingCollector(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.insert(row{"SUBJECT": "row"})
	in := r.start(withTable + items(item("item", "SELECT 1", "")))
	r.Run("ALTER TABLE " + table + " DROP COLUMN EMAILTO")
	r.runUntil("2026-03-02 10:59")
	r.expectSent("item")
	r.expectMetric(in, "success", map[string]float64{"item": 1, "row-1": 0})
	r.scrape(in).Expect(t, "snowgauge_collector_success", map[string]float64{`snowgauge_collector_success{account="a", collector="reports"}`: 0})
	testkit.ExpectPhrases(r.T, in.Logged(), "the table has no column EMAILTO")
}

func TestRowsBeyondTheLimitAreIgnoredAloud(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.Run("INSERT INTO " + table + ` (SQLQUERY, FREQUENCY, EMAILTO, ISACTIVE) SELECT 'SELECT 1', 'Daily_9:00', 'dba@example.com', TRUE FROM TABLE(GENERATOR(ROWCOUNT => 1001))`)
	in := r.start(withTable)
	r.Expect("scheduled rows", len(r.scrape(in).Only("snowgauge_report_next_run")), 1000)
	testkit.ExpectPhrases(r.T, in.Logged(), "more than 1000 active rows")
	r.Expect("the table's health", slices.Collect(maps.Values(r.scrape(in).Only("snowgauge_collector_success"))), []float64{0})
}
