package app_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/explain"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
)

const (
	// A credit cost 2 USD until 13 March, and 2.50 from the 14th. In Ireland it costs 4.
	organizationRows = `INSERT INTO SNOWFLAKE.ORGANIZATION_USAGE.RATE_SHEET_DAILY (DATE, ACCOUNT_LOCATOR, REGION, SERVICE_TYPE, RATING_TYPE, CURRENCY, EFFECTIVE_RATE) VALUES
		('2026-03-13', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 2), ('2026-03-14', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 2.5),
		('2026-03-13', 'SANDBOX', 'AWS_US_WEST_2', 'AI_FUNCTIONS', 'AI_COMPUTE', 'USD', 1), ('2026-03-13', 'SANDBOX', 'AWS_US_WEST_2', 'STORAGE', 'STORAGE', 'USD', 20),
		('2026-03-13', 'SANDBOX', 'AWS_EU_WEST_1', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 4);
	INSERT INTO SNOWFLAKE.ORGANIZATION_USAGE.CONTRACT_ITEMS (CONTRACT_NUMBER, CONTRACT_ITEM, START_DATE, END_DATE, CURRENCY) VALUES ('1', 'Capacity', '2025-07-01', '2026-06-30', 'USD');
	INSERT INTO SNOWFLAKE.ORGANIZATION_USAGE.REMAINING_BALANCE_DAILY (CONTRACT_NUMBER, DATE, CAPACITY_BALANCE)
		SELECT '1', DATEADD(day, -SEQ4(), '2026-03-12'::DATE), 5000 + 100 * SEQ4() FROM TABLE(GENERATOR(ROWCOUNT => 40))`
	moneyCredits = `INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES
		('PIPE', '2026-03-13', 100), ('AI_FUNCTIONS', '2026-03-14', 7), ('PIPE', '2026-03-15', 10), ('AI_FUNCTIONS', '2026-03-15', 3)`
)

func moneyAccount(name string, at *testkit.Sandbox, settings string) string {
	off := strings.Fields(`warehouses monitors warehouse_credits tasks loads metering logins warehouse_load storage
		database_storage clustering pipes replication queries qli running_queries dynamic_tables`)
	return fmt.Sprintf("- {name: %[1]s, identifier: acme-%[1]s, endpoint: '%s', user: u, password: sandbox, role: r, warehouse: wh, suspend_warehouse: true,\n"+
		"   collectors: {%s: {enabled: false}}, %s}\n",
		name, at.URL, strings.Join(off, ": {enabled: false}, "), settings)
}

// withAccount is a command beside `serve`.
func withAccount(t *testing.T, rig *testkit.Rig, file, name string, work func(*app.Account)) {
	t.Helper()
	command := app.Command{Config: testkit.Must(app.LoadConfig(file)), StoragePath: rig.Storage, Use: app.IfPresent}
	testkit.NoError(t, command.With(t.Context(), testkit.Must(command.ChooseAccount(name)), func(a *app.Account) error {
		work(a)
		return nil
	}))
}

func TestOneAccountsRatesPriceItsOrganizationEverywhere(t *testing.T) {
	t.Parallel()
	rig := testkit.NewRig(t, testkit.NewClock(testkit.At("2026-03-15 12:00")))
	accounts := map[string]*testkit.Sandbox{}
	for name, region := range map[string]string{"main": "", "eu": "AWS_EU_WEST_1", "foreign": "AWS_US_EAST_1"} {
		accounts[name] = testkit.StartSandbox(t, sandbox.Options{Now: rig.Clock.Now, Region: region})
		accounts[name].Run(moneyCredits)
	}
	accounts["main"].Run(organizationRows + `; INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.DATABASE_STORAGE_USAGE_HISTORY
		(USAGE_DATE, DATABASE_NAME, AVERAGE_DATABASE_BYTES) VALUES ('2026-03-14', 'SHOP', 62 * POW(2, 40))`)
	write := func(optIn string) string {
		return testkit.WriteFile(t, rig.Storage, "snowgauge.yml", "accounts:\n"+moneyAccount("main", accounts["main"], optIn)+
			moneyAccount("eu", accounts["eu"], "price_per_credit: 9, price_per_ai_credit: 8, currency: EUR")+
			moneyAccount("foreign", accounts["foreign"], "price_per_credit: 3, price_per_ai_credit: 2"))
	}
	file := write("organization_usage: true")
	serving := newServer(t, rig, rig.Clock, file)
	rig.Go(serving.run)
	rig.Clock.RunUntil(testkit.At("2026-03-15 13:00"), 3)

	const ofMain = 100*2 + 7*1 + 10*2.5 + 3*1
	scrape := serving.scrape()
	scrape.Expect(t, "snowflake_billed_money_month_to_date", testkit.Samples{
		`snowflake_billed_money_month_to_date{account="main", currency="USD"}`:    ofMain,
		`snowflake_billed_money_month_to_date{account="eu", currency="USD"}`:      120 * 4,
		`snowflake_billed_money_month_to_date{account="foreign", currency="USD"}`: 110*3 + 10*2,
	})
	scrape.Expect(t, "snowflake_contract_", testkit.Samples{
		`snowflake_contract_end_timestamp_seconds{account="main"}`:           testkit.Unix("2026-06-30"),
		`snowflake_contract_run_out_timestamp_seconds{account="main"}`:       testkit.Unix("2026-05-01"),
		`snowflake_contract_remaining_money{account="main", currency="USD"}`: 5000,
		`snowflake_contract_shortfall_money{account="main", currency="USD"}`: 6000,
	})
	march := cost.MonthOf(rig.Clock.Now()).Until(rig.Clock.Now())
	withAccount(t, rig, file, "main", func(a *app.Account) {
		answer := testkit.Must(a.Causes.Explain(t.Context(), explain.Question{From: march.From, To: march.To, By: explain.ByWorkload}))
		rig.Expect("explain's money", answer.Money, ofMain)
		rig.Expect("chargeback's, with two terabyte-months", testkit.Must(a.Chargeback.Statement(t.Context(), march)).Money, new(ofMain+2*20))
	})
	withAccount(t, rig, file, "eu", func(a *app.Account) {
		testkit.ExpectPhrases(t, checkMoney(t, a), "ok rates: a warehouse's credit costs 4.00 USD", "warning rates: Snowflake bills this account in USD, so the config's prices in EUR are not used")
	})
	withAccount(t, rig, file, "foreign", func(a *app.Account) {
		testkit.ExpectPhrases(t, checkMoney(t, a), "warning rates: Snowflake's rates for this account are not known")
	})

	// Snowflake corrects a past day. The next morning's burst finds that, and no earlier one looks.
	accounts["main"].Run("UPDATE SNOWFLAKE.ORGANIZATION_USAGE.RATE_SHEET_DAILY SET EFFECTIVE_RATE = 1.5 WHERE EFFECTIVE_RATE = 2")
	const ofMainGauge = `snowflake_billed_money_month_to_date{account="main", currency="USD"}`
	before := accounts["main"].Stats().Resumes
	for _, step := range []struct {
		at   string
		want float64
	}{{"2026-03-16 06:00", ofMain}, {"2026-03-16 07:00", ofMain - 100*0.5}} {
		rig.Clock.Set(testkit.At(step.at))
		rig.Clock.RunUntil(testkit.At(step.at), 3)
		rig.Expect("the month's money", serving.scrape()[ofMainGauge], step.want)
	}
	rig.Expect("the resumes of two bursts", accounts["main"].Stats().Resumes-before, 2)

	rig.Stop()
	scrape = newServer(t, rig, rig.Clock, write("price_per_credit: 5")).scrape()
	rig.Expect("the money without organization_usage", scrape[ofMainGauge], 120*5.0)
	scrape.Expect(t, "snowflake_contract_", testkit.Samples{})
}

func checkMoney(t *testing.T, a *app.Account) string {
	var lines strings.Builder
	a.CheckMoney(t.Context(), func(outcome fault.Outcome, subject, text string) {
		fmt.Fprintf(&lines, "%s %s: %s\n", outcome, subject, text)
	})
	return lines.String()
}

func TestStatusPageTellsOfTheContractAndOfWhatKeepsItUnread(t *testing.T) {
	r := newPageRig(t)
	r.Run(moneyCredits)
	r.SetFaults(sandbox.Faults{Object: "RATE_SHEET_DAILY", Error: 2003})
	r.start("organization_usage: true, price_per_credit: 3, price_per_ai_credit: 2, live_interval: 1h")
	r.expect([]string{"The collector rates is failing.", "The collector contract is failing. ORGANIZATION_USAGE.REMAINING_BALANCE_DAILY has no rows."},
		"GRANT DATABASE ROLE SNOWFLAKE.ORGANIZATION_BILLING_VIEWER TO ROLE R;", "Fix: use the organization account",
		"Today 13.00 credits, about 36.00 USD", "This month 120.00 credits, about 350.00 USD")

	r.SetFaults(sandbox.Faults{})
	r.Run(organizationRows)
	r.runUntil("13:00")
	r.expect([]string{"The contract's balance will run out early. The contract ends on 2026-06-30. 5,000.00 USD was left on 2026-03-12."},
		"Today 13.00 credits, about 28.00 USD", "This month 120.00 credits, about 235.00 USD")
}

func TestOnlyOneAccountMayReadItsOrganization(t *testing.T) {
	nowhere := &testkit.Sandbox{URL: "https://example.com"}
	_, err := testkit.LoadConfig[app.Config](t, "accounts:\n"+moneyAccount("a", nowhere, "organization_usage: true")+moneyAccount("b", nowhere, "organization_usage: true"))
	testkit.ExpectPhrases(t, fmt.Sprint(err), `accounts[1].organization_usage: account "a" has it too; keep it on one`)
}
