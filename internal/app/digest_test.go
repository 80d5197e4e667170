package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestDigestShowsTheRefreshOfItsOwnMomentAndSendsNoSQL(t *testing.T) {
	clock, in := testkit.NewClock(testkit.At("2026-03-10 09:40")), testkit.StartStandIn(t)
	account := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	const bill = "INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES "
	account.MustExec(bill + "('PIPE', '2026-03-09', 4)")
	rig := testkit.NewRig(t, clock)
	rig.Go(newServer(t, rig, clock, testkit.WriteFile(t, rig.Storage, "snowgauge.yml", fmt.Sprintf(`accounts:
- {name: prod, identifier: acme-prod, endpoint: '%s', user: u, password: sandbox, role: r, warehouse: wh, refresh_interval: 1h,
   collectors: {warehouses: {enabled: false}, monitors: {enabled: false}}, thresholds: {services: {PIPE: 10}}, price_per_credit: 2,
   digest: {slack: hook, schedule: "*/15 * * * *"}}
`, account.URL)+testkit.SlackSection(in, "hook"))).run)
	pass := func(d time.Duration) standin.Message {
		clock.RunUntil(clock.Now().Add(d), 1)
		return testkit.LastMessage(t, in)
	}

	testkit.WantText(t, pass(15*time.Minute), "no usage for today", "PIPE | 4.00", "5m before")
	account.MustExec(bill + "('PIPE', '2026-03-10', 7)")
	testkit.WantText(t, pass(5*time.Minute), "*Today*", "11.00 credits", "PIPE | 7.00", "less than a minute before")
	spent := account.Stats()
	testkit.WantText(t, pass(50*time.Minute), "PIPE | 7.00", "45m before")
	if now := account.Stats(); now.Statements != spent.Statements || now.Logins != spent.Logins || len(in.Messages()) != 5 {
		t.Errorf("%d digests took the account from %+v to %+v", len(in.Messages()), spent, now)
	}
}

func TestDigestKnowsWhichCollectorsAreStale(t *testing.T) {
	config := testkit.MustLoadConfig[app.Config](t,
		`accounts: [{name: prod, identifier: a-b, endpoint: 'http://127.0.0.1:1', user: u, password: p, role: r, warehouse: w, thresholds: {table: D.S.T}}]`)
	testkit.NoError(t, app.Command{Config: &config, StoragePath: t.TempDir()}.With(t.Context(), &config.Accounts[0], func(a *app.Account) error {
		if unread := a.Exporter.Usage(); !unread.AreThresholdsStale() || !unread.AreWarehousesStale() {
			t.Errorf("collectors that were never read pass for fresh: %+v", unread.Collectors)
		}
		return nil
	}))
}
