package e2e_test

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-kit/log"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/state"
)

func TestSlackShowsABulletinOnlyToItsOwner(t *testing.T) {
	t.Parallel()
	r := slackStart(t, "teams: [{name: t1, slack: bot}, {name: t2, slack: hook, default: true}]")
	for id, path := range map[string]string{"mine": "NiFi Flow / t1 / load", "nobodys": ""} {
		r.post("/api/v1/bulletins", fmt.Sprintf(`{"platform":"nifi","bulletinId":%d,"bulletinTimestamp":%q,"bulletinLevel":"ERROR",
			"bulletinMessage":"secret of %s <!channel>","bulletinGroupId":"group-%[3]s","bulletinGroupPath":%q,
			"bulletinSourceId":%[3]q,"bulletinSourceName":"PutSQL","bulletinSourceType":"PROCESSOR"}`,
			len(id), time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), id, path))
	}
	labels := func(team, id string) string {
		return fmt.Sprintf(`"alertname":"NifiComponentErrors","platform":"nifi","level":"ERROR","team":%q,"source_id":%q,"source_name":"PutSQL","source_type":"PROCESSOR"`, team, id)
	}
	testkit.WantText(t, r.notify("bot", labels("t1", "mine")), "secret of mine &lt;!channel&gt;", "<https://nifi.example.com/nifi/", "mine|Open in NiFi>")
	for _, c := range [][3]string{{"hook", "t1", "mine"}, {"hook", "t2", "mine"}, {"hook", "unassigned", "nobodys"}, {"bot", "t1", "nobodys"}} {
		if m := r.notify(c[0], labels(c[1], c[2])); strings.Contains(m.Payload, "secret of") || !strings.Contains(m.Text, "Open in NiFi") {
			t.Errorf("%q gave:\n%s", c, m)
		}
	}
}

// slackAccount leaves out the live sources, which would send statements of their own.
func slackAccount(account *testkit.Sandbox, more string) string {
	return fmt.Sprintf(`{name: prod, identifier: acme-prod, endpoint: '%s', user: u, password: sandbox, role: r, warehouse: wh,
  collectors: {warehouses: {enabled: false}, monitors: {enabled: false}}, thresholds: {services: {PIPE: 10}}, price_per_credit: 2, %s}`, account.URL, more)
}

func slackBill(account *testkit.Sandbox, day, service string, credits float64) {
	account.MustExec(fmt.Sprintf(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED)
		VALUES ('%s', '%s', %v)`, service, day, credits))
}

func TestSlackGetsCreditsFromTheSnapshotButNothingFromAStandby(t *testing.T) {
	t.Parallel()
	account := testkit.StartSandbox(t, sandbox.Options{})
	day := time.Now().UTC().Format(time.DateOnly) // past midnight it is yesterday, which the digest then shows
	slackBill(account, day, "PIPE", 12.5)
	slackBill(account, day, "WAREHOUSE_METERING", 30)
	account.MustExec(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY (START_TIME, WAREHOUSE_ID, WAREHOUSE_NAME, CREDITS_USED)
		VALUES ('` + day + ` 00:00:00', 1, 'ETL_WH', 30)`)
	r := slackStart(t, "accounts: ["+slackAccount(account, `refresh_interval: 24h, digest: {slack: hook, schedule: "* * * * *"}`)+"]")
	r.awaitBurst()
	testkit.WantText(t, r.notify("bot", `"alertname":"SnowflakeCreditsOverThreshold","account":"prod","service_type":"PIPE","day":"`+day+`"`),
		"██████████ 125%", "*12.50* of 10.00 credits", "about 25.00 USD", "ETL_WH 30.00")

	// As if it had been down for a while, so that a digest is due at the next start.
	r.stop(syscall.SIGTERM)
	db, err := state.Open(t.Context(), filepath.Join(r.dir, "data"))
	if err == nil {
		_, err = db.Exec("UPDATE slack_digests SET done_until = done_until - 3600")
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	before := len(r.in.Messages())

	r.restart("serve", "--standby")
	if conn, err := net.Dial("tcp", r.receiver.Address()); err == nil {
		conn.Close()
		t.Error("a standby receives")
	}
	r.scrape().Expect(t, "snowgauge_slack", map[string]float64{})
	if r.stop(syscall.SIGTERM); len(r.in.Messages()) != before {
		t.Errorf("a standby sent %v", r.in.Messages()[before:])
	}

	r.restart()
	testkit.Await(t, "the digest", func() bool { return len(r.in.Messages()) > before })
	testkit.WantText(t, r.in.Messages()[before], "🔴 Snowflake credits · prod", "42.50 credits, about 85.00 USD",
		"🔴 PIPE | 12.50 | 10.00", "WAREHOUSE_METERING | 30.00", "ETL_WH 30.00")
}

func TestSlackDigestShowsTheRefreshOfItsOwnMomentAndSendsNoSQL(t *testing.T) {
	t.Parallel()
	clock, in := testkit.NewClock(time.Date(2026, 3, 10, 9, 40, 0, 0, time.UTC)), testkit.StartStandIn(t)
	account := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	slackBill(account, "2026-03-09", "PIPE", 4)
	db, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	settings := testkit.MustLoadConfig[collector.Account](t, slackAccount(account, "refresh_interval: 1h"))
	target := collector.Target{Account: &settings, Client: snowflake.NewClient(&settings.Config, clock)}
	gauges, err := collector.New(t.Context(), []collector.Target{target}, nil, db.DB, clock, log.NewNopLogger())
	if err != nil {
		t.Fatal(err)
	}
	d := &digest.Digest{
		Account: "prod", Config: new(testkit.MustLoadConfig[digest.Config](t, `{slack: hook, schedule: "*/15 * * * *"}`)), Snapshots: gauges,
		Slack: testkit.NewSlackClient(testkit.SlackDestinations(t, testkit.SlackSection(in, "hook"))), DB: db.DB, Clock: clock, Logger: log.NewNopLogger(),
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { gauges.Run(ctx) })
	running.Go(func() { d.Run(ctx) })
	pass := func(d time.Duration) standin.Message {
		clock.RunUntil(clock.Now().Add(d), 2)
		return testkit.LastMessage(t, in)
	}

	testkit.WantText(t, pass(15*time.Minute), "no usage for today", "PIPE | 4.00", "5m before")
	slackBill(account, "2026-03-10", "PIPE", 7)
	testkit.WantText(t, pass(5*time.Minute), "*Today*", "11.00 credits", "PIPE | 7.00", "less than a minute before")
	spent := account.Stats()
	testkit.WantText(t, pass(50*time.Minute), "PIPE | 7.00", "45m before")
	if now := account.Stats(); now.Statements != spent.Statements || now.Logins != spent.Logins || len(in.Messages()) != 5 {
		t.Errorf("%d digests took the account from %+v to %+v", len(in.Messages()), spent, now)
	}
}

func TestSlackDigestKnowsWhichSourcesAreStale(t *testing.T) {
	t.Parallel()
	settings := testkit.MustLoadConfig[collector.Account](t,
		`{name: prod, identifier: a-b, endpoint: 'http://127.0.0.1:1', user: u, password: p, role: r, warehouse: w, thresholds: {table: D.S.T}}`)
	db, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	clock := testkit.NewClock(time.Now())
	gauges, err := collector.New(t.Context(), []collector.Target{{Account: &settings, Client: snowflake.NewClient(&settings.Config, clock)}}, nil, db.DB, clock, log.NewNopLogger())
	if err != nil {
		t.Fatal(err)
	}
	if unread, _ := gauges.Usage("prod"); !unread.AreThresholdsStale() || !unread.AreWarehousesStale() {
		t.Errorf("sources that were never read pass for fresh: %+v", unread.Sources)
	}
}

func TestSlackCheckNamesWhatIsWrongAndSendsNoMessage(t *testing.T) {
	t.Parallel()
	in, dir := testkit.StartStandIn(t), t.TempDir()
	section := testkit.SlackSection(in, "hook", "bot")
	testkit.WriteFile(t, dir, "snowgauge.yml", section+"receiver: {}\nteams: [{name: t1, slack: bot}, {name: t2, slack: bot}]")
	in.Fail("hook", standin.Fault{Error: "no_service"})
	wantPhrases(t, "check", cliRun(t, dir, 0, "check", "--offline"), `teams "t1" and "t2" share this channel`)
	if calls := append(in.Calls("hook"), in.Calls("")...); len(calls) > 0 {
		t.Errorf("--offline made the calls %v", calls)
	}
	output := cliRun(t, dir, 1, "check")
	wantPhrases(t, "check", output, `FAILED   slack "hook": Slack answered no_service`, `ok       slack "bot": the token is that of`)
	(&slackRig{t: t, in: in}).wantNoSecret(output)
	if messages := in.Messages(); len(messages) > 0 {
		t.Errorf("check sent %v", messages)
	}

	testkit.WriteFile(t, dir, "snowgauge.yml", section+"accounts: [{name: a, identifier: a-b, endpoint: 'http://127.0.0.1:1', user: u, password: p, role: r, warehouse: w, digest: {slack: hok}}]")
	wantPhrases(t, "check", cliRun(t, dir, 1, "check", "--offline"), `digest.slack: "hok" is not the name of a destination`)
}
