package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

// The folder holds that release's examples, with the routing that it generated, and its rules.
func TestRoutingAndRulesOfAnEarlierReleaseStillWork(t *testing.T) {
	t.Parallel()
	snowgauge := snowgaugeBinary(t)
	awaitADayWithTimeLeft()
	account := testkit.StartSandbox(t, sandbox.Options{Data: "demo"})
	account.Run(fmt.Sprintf(`DELETE FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY;
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED)
		VALUES ('PIPE', '%s', 12.5)`, time.Now().UTC().Format(time.DateOnly)))

	ports := unusedPorts(t, 5)
	web, receiver, raw, alertmanager, prometheus := ports[0], ports[1], ports[2], ports[3], ports[4]
	rig := newAlertingRigFrom(t, "testdata/release-0.1.0", demo.Addresses{
		Sandbox: strings.TrimPrefix(account.URL, "http://"), Snowgauge: []string{web.Address()},
		Receiver: receiver.Address(), Raw: raw.Address(), Alertmanager: alertmanager.Address(),
	})
	rig.edit("alertmanager.yml", `group_wait: \w+`, "group_wait: 1s")
	rig.edit("prometheus.yml", `_interval: \w+`, "_interval: 2s")
	rig.start(demo.Snowgauge("snowgauge", snowgauge, web))
	rig.start(demo.Alertmanager(toolPath(t, tools.Alertmanager), alertmanager))
	rig.start(demo.Prometheus(toolPath(t, tools.Prometheus), prometheus))
	raiseError(t, receiver, 1, "t1")

	const breach = "PIPE in account demo was billed 12.5 credits"
	rig.awaitAt(defaultChannel, breach)
	rig.awaitAt(defaultAddress, breach)
	testkit.ExpectPhrases(t, rig.awaitAt("#t1-alerts", "Store of t1").Text, "private words")
	rig.awaitAt("t1@example.com", "Store of t1")
	for to, stray := range map[string]string{defaultChannel: "Store of t1", "#t2-alerts": "Store of t1", "#t1-alerts": breach} {
		rig.expectNoneAt(to, stray)
	}
}
