package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const (
	reloadSucceeded = "snowgauge_config_last_reload_successful"
	reloadTime      = "snowgauge_config_last_reload_success_timestamp_seconds"
	reloadThreshold = `snowflake_service_daily_threshold_credits{account="a", service_type="PIPE"}`
)

// reloadAccount is an entry of `accounts` whose intervals are a day, so that no slot begins during a test.
func reloadAccount(name string, account *testkit.Sandbox) string {
	awaitADayWithTimeLeft()
	return fmt.Sprintf(`- {name: %s, identifier: acme-%[1]s, endpoint: '%s', user: u, password: sandbox, role: r, warehouse: wh, suspend_warehouse: true,
   refresh_interval: 24h, live_interval: 24h, thresholds: {services: {PIPE: 10}}, collectors: {logins: {enabled: false}}}
`, name, account.URL)
}

func reloadStart(t *testing.T, config string, args ...string) *exporter {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "snowgauge.yml", config)
	return exporterStart(t, dir, nil, args...)
}

// edit reloads with parts of the config replaced, given as pairs of old and new text.
func (e *exporter) edit(pairs ...string) {
	e.t.Helper()
	before := cliRead(e.t, e.process.Dir, "snowgauge.yml")
	if after := strings.NewReplacer(pairs...).Replace(before); (after == before) != (pairs == nil) || !e.reload(after) {
		e.t.Fatalf("the edit %q changed nothing, or was refused", pairs)
	}
}

// awaitRest waits until every collector is read, and the account has only the session of the live polls left.
func (e *exporter) awaitRest(account *testkit.Sandbox) sandbox.Stats {
	e.t.Helper()
	testkit.Await(e.t, "the collectors and the suspend", func() bool {
		for _, success := range e.scrape().Only("snowgauge_collector_success") {
			if success == 0 {
				return false
			}
		}
		return account.MustExec("SHOW WAREHOUSES LIKE 'WH'")[0]["state"] == "SUSPENDED" && account.Stats().OpenSessions == 1
	})
	return account.Stats()
}

func (e *exporter) expect(want testkit.Samples) {
	e.t.Helper()
	got := e.scrape()
	for series, value := range want {
		got.Expect(e.t, series, testkit.Samples{series: value})
	}
}

func expectNoCost(t *testing.T, account *testkit.Sandbox, before sandbox.Stats) {
	t.Helper()
	if now := account.Stats(); now.Resumes != before.Resumes || now.Statements != before.Statements || now.LoginAttempts != before.LoginAttempts {
		t.Errorf("went from %+v to %+v", before, now)
	}
}

func TestReloadByPost(t *testing.T) {
	t.Parallel()
	const good, bad = "receiver: {listen_address: '127.0.0.1:0'}\n", "receiver: {listen: '127.0.0.1:0'}\n"
	post := func(e *exporter, config string, wantStatus int, wantGauge float64, headers ...string) string {
		t.Helper()
		testkit.WriteFile(t, e.process.Dir, "snowgauge.yml", config)
		status, body := e.postReload(headers...)
		if gauge := e.scrape()[reloadSucceeded]; status != wantStatus || gauge != wantGauge {
			t.Errorf("with %q: status %d and gauge %v, want %d and %v: %s", headers, status, gauge, wantStatus, wantGauge, body)
		}
		return body
	}
	testkit.ExpectPhrases(t, post(reloadStart(t, good), bad, http.StatusForbidden, 1), "--web.enable-lifecycle")

	e := reloadStart(t, good, "--web.enable-lifecycle")
	post(e, bad, http.StatusForbidden, 1, "Sec-Fetch-Site", "cross-site")
	post(e, bad, http.StatusForbidden, 1, "Origin", "https://elsewhere.example.com")
	if status, _ := e.get("/-/reload"); status != http.StatusMethodNotAllowed {
		t.Errorf("a GET gave %d", status)
	}
	testkit.ExpectPhrases(t, post(e, bad, http.StatusInternalServerError, 0), "line 1: receiver.listen: unknown key")
	post(e, good, http.StatusOK, 1)
}

func TestReloadOfThresholdsTeamsAndDestinationsCostsNothing(t *testing.T) {
	t.Parallel()
	account := testkit.StartSandbox(t, sandbox.Options{})
	account.Run("CREATE WAREHOUSE ETL_WH INITIALLY_SUSPENDED = TRUE")
	r := slackStart(t, "teams: [{name: t1, warehouses: [ETL_*]}, {name: t2}]\naccounts:\n"+reloadAccount("a", account))
	spent := r.awaitRest(account)
	r.notify("hook", `"alertname":"Before"`)
	node := &nifiNode{team: "t1", transport: "http"}
	nifiFinish(t, r.exporter, []*nifiNode{node})
	owner := func(team string) string {
		return fmt.Sprintf(`snowflake_warehouse_burn_credits_per_hour{account="a", team=%q, warehouse="ETL_WH"}`, team)
	}
	r.expect(testkit.Samples{reloadThreshold: 10, owner("t1"): 0})
	before := r.scrape()

	r.edit()
	r.edit("PIPE: 10", "PIPE: 25", "{name: t1, warehouses: [ETL_*]}, {name: t2}", "{name: t1}, {name: t2, warehouses: [ETL_*]}",
		r.in.WebhookURL("hook"), r.in.WebhookURL("moved"), "slack:\n", "slack:\n  - {name: added, webhook_url: '"+r.in.WebhookURL("added")+"'}\n")
	r.expect(testkit.Samples{reloadThreshold: 25, owner("t2"): 0})
	after := r.scrape()
	after.Expect(t, owner("t1"), testkit.Samples{})
	for series, value := range before {
		if now, exists := after[series]; strings.Contains(series, "_total{") && !strings.HasPrefix(series, "go_") && (!exists || now != value) {
			t.Errorf("%s went from %v to %v (exported: %v)", series, value, now, exists)
		}
	}

	testkit.WantText(t, r.notify("added", `"alertname":"Added"`), "Added")
	r.post("/api/v1/slack/hook", `{"status":"firing","alerts":[{"status":"firing","labels":{"alertname":"After"}}]}`)
	if m := testkit.LastMessage(t, r.in); m.To != "#moved" {
		t.Errorf("the destination's message went to %s", m.To)
	}
	r.expect(testkit.Samples{`snowgauge_slack_deliveries_total{destination="hook"}`: 2, `snowgauge_bursts_total{account="a"}`: 1})
	r.stop(syscall.SIGTERM)
	expectNoCost(t, account, spent)
}

func TestReloadOfABadFileChangesNothing(t *testing.T) {
	t.Parallel()
	account := testkit.StartSandbox(t, sandbox.Options{})
	config := "accounts:\n" + reloadAccount("a", account)
	e := reloadStart(t, config)
	spent, before := e.awaitRest(account), e.scrape()
	changed := strings.Replace(config, "PIPE: 10", "PIPE: 25", 1)
	for reason, bad := range map[string]string{
		"lists nothing to watch":           "",
		"snowgauge.yml: line":              changed[:len(changed)-5],
		"is not the name of a destination": changed + "teams: [{name: t1, slack: nowhere}]",
		"no such file":                     strings.Replace(changed, "password: sandbox", "password_file: gone", 1),
	} {
		if e.reload(bad) {
			t.Errorf("this was taken:\n%s", bad)
		}
		testkit.ExpectPhrases(t, e.log(), reason)
		e.expect(testkit.Samples{reloadSucceeded: 0, reloadTime: before[reloadTime]})
		e.scrape().Expect(t, "snowflake_", before.Only("snowflake_"))
	}

	sent := float64(time.Now().Unix())
	e.reload(changed)
	e.expect(testkit.Samples{reloadSucceeded: 1, reloadThreshold: 25})
	if at := e.scrape()[reloadTime]; at < sent {
		t.Errorf("the reload is dated %v, before it was asked for at %v", at, sent)
	}
	if status := e.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d", status)
	}
	expectNoCost(t, account, spent)
}

func TestReloadOfCollectorsReadsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"serve"}, {"serve", "--standby"}} {
		account := testkit.StartSandbox(t, sandbox.Options{})
		e := reloadStart(t, "accounts:\n"+reloadAccount("a", account), args...)
		first := e.awaitRest(account)

		e.edit("collectors: {logins: {enabled: false}}", "collectors: {logins: {enabled: false}}, gauges: [{name: own, help: h, values: n, query: "+
			"SELECT COUNT(*) + 7 AS N FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY}]", "PIPE: 10", "PIPE: 25")
		second := e.awaitRest(account)
		e.expect(testkit.Samples{`snowflake_custom_own{account="a"}`: 7, reloadThreshold: 25, "snowgauge_standby": float64(len(args) - 1)})
		if second.Resumes != 2 || second.WarehouseStatements != first.WarehouseStatements+1 {
			t.Errorf("%v: one more collector took the account from %+v to %+v", args, first, second)
		}

		e.edit("logins: {enabled: false}", "logins: {enabled: false}, tasks: {enabled: false}")
		e.scrape().Expect(t, `snowgauge_collector_success{account="a", collector="tasks"}`, testkit.Samples{})
		e.stop(syscall.SIGTERM)
		expectNoCost(t, account, second)
	}
}

func TestReloadAddsRemovesAndReconnectsAccounts(t *testing.T) {
	t.Parallel()
	a, b := testkit.StartSandbox(t, sandbox.Options{}), testkit.StartSandbox(t, sandbox.Options{})
	onlyA, entryB := "accounts:\n"+reloadAccount("a", a), reloadAccount("b", b)
	e := reloadStart(t, onlyA)
	spentA := e.awaitRest(a)
	const upB = `snowflake_up{account="b"}`

	e.reload(onlyA + strings.Replace(entryB, "password: sandbox", "password: wrong", 1))
	e.awaitBurst()
	e.expect(testkit.Samples{upB: 0})
	e.edit("password: wrong", "password: sandbox")
	e.awaitRest(b)
	e.expect(testkit.Samples{upB: 1})
	if stats := b.Stats(); stats.Resumes != 1 || stats.LoginAttempts != stats.Logins+1 {
		t.Errorf("one wrong password and then the right one gave %+v", stats)
	}

	e.reload(onlyA)
	if _, metrics := e.get("/metrics"); strings.Contains(metrics, `account="b"`) || b.Stats().OpenSessions != 0 {
		t.Errorf("the account is removed, with %+v and:\n%s", b.Stats(), metrics)
	}
	e.reload(onlyA + entryB)
	e.expect(testkit.Samples{upB: 1})
	if e.stop(syscall.SIGTERM); b.Stats().Resumes != 1 {
		t.Errorf("the account's return gave %+v", b.Stats())
	}
	expectNoCost(t, a, spentA)
}

func TestReloadNamesWhatNeedsARestartAndTakesTheRest(t *testing.T) {
	t.Parallel()
	r, ports := slackStart(t, ""), unusedPorts(t, 2)
	r.edit(r.receiver.Address(), ports[0].Address(), `"127.0.0.1:0"`, ports[1].Address(), "name: hook", "name: renamed")
	testkit.ExpectPhrases(t, r.log(), `msg="these settings change only at a restart" keys=receiver.listen_address,nifi.raw_listen_address`)
	r.post("/api/v1/slack/renamed", `{"status":"firing","alerts":[{"status":"firing","labels":{"alertname":"Heard"}}]}`)
	testkit.WantText(t, testkit.LastMessage(t, r.in), "Heard")
}

// reloadStartReport returns once the one row's query is running, which it does until the faults change.
func reloadStartReport(t *testing.T) (*reportSite, *exporter) {
	t.Parallel()
	s := reportStart(t, 1)
	dir := s.afterADayOff()
	s.SetFaults(sandbox.Faults{Object: "ORDERS", Delay: time.Hour})
	e := exporterStart(t, dir, nil)
	testkit.Await(t, "the query", func() bool { return s.queries() == 1 })
	return s, e
}

func (s *reportSite) queries() (n int) {
	for _, statement := range s.Statements() {
		n += strings.Count(statement.SQL, "FROM ORDERS")
	}
	return n
}

func (s *reportSite) expectOneMailAfter(queries int, e *exporter) {
	s.t.Helper()
	s.SetFaults(sandbox.Faults{})
	reportAwaitIdle(e)
	e.expect(testkit.Samples{`snowgauge_report_success{account="prod", report="row-1"}`: 1})
	e.stop(syscall.SIGTERM)
	if mails := len(s.inbox.Messages()); mails != 1 || s.queries() != queries || s.rowsWhere("LASTRUNSTATUS AND NOT ISRUNNING") != 1 {
		s.t.Errorf("%d mails after %d queries; the rows: %v", mails, s.queries(), s.MustExec("SELECT * FROM REPORTS"))
	}
}

func TestReloadChangesReportsWhileOneRunsAndThatIsSentOnce(t *testing.T) {
	s, e := reloadStartReport(t)
	const nextRun = `snowgauge_report_next_run_timestamp_seconds{account="prod", report="yearly"}`
	newYear := time.Date(time.Now().UTC().Year()+1, time.January, 1, 0, 0, 0, 0, time.UTC)
	e.edit("items: []", "items: [{name: yearly, schedule: '0 0 1 1 *', query: SELECT 1, email: dba@example.com}]")
	e.expect(testkit.Samples{nextRun: float64(newYear.Unix())})
	e.edit("name: yearly", "name: other")
	e.scrape().Expect(t, nextRun, testkit.Samples{})
	e.reload("not a config")
	s.expectOneMailAfter(1, e)
}

func TestReloadOfCredentialsStartsARunningReportAgainAndSendsItOnce(t *testing.T) {
	s, e := reloadStartReport(t)
	testkit.WriteFile(t, e.process.Dir, "password", sandbox.Password)
	e.edit("password: sandbox", "password_file: password")
	s.expectOneMailAfter(2, e)
}

func TestReloadKeepsOpenNifiTransactions(t *testing.T) {
	t.Parallel()
	e := reloadStart(t, "receiver: {listen_address: '127.0.0.1:0'}\nteams: [{name: t1, nifi_groups: [Orders]}]")
	want := testkit.Samples{}
	for i, transport := range []string{"http", "raw"} {

		client := sender.New(sender.Options{URL: e.receiverURL(), Port: "S2SBulletin", Raw: transport == "raw", BeforeCommit: func() {
			e.edit()
			e.edit(fmt.Sprint("name: t", i+1), fmt.Sprint("name: t", i+2))
		}})
		defer client.Close()
		testkit.NoError(t, client.Send(t.Context(), sitetosite.FlowFile{Content: fmt.Appendf(nil, `{"platform": "nifi", "bulletinId": %d,
			"bulletinTimestamp": "2026-01-05T09:00:00.000Z", "bulletinLevel": "ERROR", "bulletinGroupPath": "NiFi Flow / Orders"}`, i+1)}))
		want[fmt.Sprintf(`snowgauge_nifi_transactions_total{outcome="committed", transport=%q}`, transport)] = 1
	}
	e.expect(want)
	// A bulletin belongs to whoever owns its group at the commit.
	e.scrape().Expect(t, "nifi_bulletins_total", testkit.Samples{(&nifiNode{team: "t2"}).series(): 1, (&nifiNode{team: "t3"}).series(): 1})
}
