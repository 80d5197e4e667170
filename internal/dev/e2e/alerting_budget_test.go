package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

func TestOnlyTheTeamThatHasSpentItsBudgetIsToldAndOnlyOfItsOwnCauses(t *testing.T) {
	t.Parallel()
	snowgauge := snowgaugeBinary(t)
	awaitADayWithTimeLeft()
	// On t1's warehouse, its model has cost 6 credits today, and t2's report 4.
	account := testkit.StartSandbox(t, sandbox.Options{})
	account.Run(fmt.Sprintf(`USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE;
		INSERT INTO WAREHOUSE_METERING_HISTORY VALUES ('%[1]s 00:00 +00:00', '%[1]s 01:00 +00:00', 1, 'ETL_WH', 10, 10, 0, 10);
		INSERT INTO METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_BILLED) VALUES ('WAREHOUSE_METERING', '%[1]s', 10, 10);
		INSERT INTO QUERY_HISTORY (QUERY_ID, QUERY_TEXT, USER_NAME, ROLE_NAME, WAREHOUSE_ID, WAREHOUSE_NAME, WAREHOUSE_SIZE, START_TIME, END_TIME, EXECUTION_TIME)
			VALUES ('q1', '%[2]s', 'ZEBEDEE_ONE', 'DBT', 1, 'ETL_WH', 'X-Small', '%[1]s 00:00 +00:00', '%[1]s 00:00:06 +00:00', 6000),
				('q2', '%[3]s', 'ZEBEDEE_TWO', 'FINANCE', 1, 'ETL_WH', 'X-Small', '%[1]s 00:00 +00:00', '%[1]s 00:00:04 +00:00', 4000)`,
		daysAgo(0), sessionsModel, modeReport))
	ports := unusedPorts(t, 5)
	web, alertmanager, prometheus := ports[0], ports[1], ports[2]
	rig := newAlertingRig(t, demo.Addresses{
		Sandbox: strings.TrimPrefix(account.URL, "http://"), Snowgauge: []string{web.Address()},
		Receiver: ports[3].Address(), Raw: ports[4].Address(), Alertmanager: alertmanager.Address(),
	})
	rig.edit("snowgauge.yml", `(?ms)^    thresholds:.*^receiver:`, "    price_per_credit: 3\nreceiver:")
	rig.edit("snowgauge.yml", `warehouses: \["ETL_\*"\]`, "$0\n    monthly_budget_credits: 5")
	rig.edit("snowgauge.yml", `roles: \[ANALYST\]`, "roles: [FINANCE]")
	rig.edit("prometheus.yml", `_interval: \w+`, "_interval: 2s")
	rig.edit("alertmanager.yml", `group_wait: 30s`, "group_wait: 1s")
	rig.start(demo.Snowgauge("snowgauge", snowgauge, web))
	rig.start(demo.Alertmanager(toolPath(t, tools.Alertmanager), alertmanager))
	rig.start(demo.Prometheus(toolPath(t, tools.Prometheus), prometheus))

	var told []standin.Message
	testkit.Await(t, "the alert in Slack and by mail", func() bool {
		told = slices.DeleteFunc(rig.inbox.Messages(), func(m standin.Message) bool { return !strings.Contains(m.Title, "SnowflakeTeamBudget") })
		return len(told) >= 2
	})
	for _, m := range told {
		t.Log(m)
		testkit.WantText(t, m, "Team t1 has spent 6.00 credits (about 18.00 USD) this month, more than its budget of 5.",
			"--team='t1'", "1. model.shop.sessions in demo: 6.00 credits (estimated)", "/cost/teams?account=demo")
		if !slices.Contains([]string{"#t1-alerts", "t1@example.com"}, m.To) || strings.Contains(m.Text, "mode:") || strings.Contains(m.Text, "ZEBEDEE") {
			t.Errorf("%s was told:\n%s", m.To, m)
		}
	}
}
