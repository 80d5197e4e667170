//go:build browser

package e2e_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestBrowserShowsTheStatusPage(t *testing.T) {
	dir, account := t.TempDir(), testkit.StartSandbox(t, sandbox.Options{})
	serveConfigure(t, dir, account, `thresholds: {services: {"*": 10, WAREHOUSE_METERING: 100000}}, qli: {directory: qli},
   reports: {items: [{name: nightly, schedule: Daily_3:00, query: "SELECT 'sql-words'", email: someone@example.com}]},
   gauges: [{name: snowflake_custom_broken, help: x, query: "SELECT 'sql-words' FROM FROM", values: [n]}]`)
	testkit.WriteFile(t, dir, "snowgauge.yml", cliRead(t, dir, "snowgauge.yml")+`
receiver: {listen_address: "127.0.0.1:0"}
nifi: {expose_messages: true}
smtp: {address: "127.0.0.1:1", from: snowgauge@example.com}`)
	long := "<IMG/SRC=X>" + strings.Repeat("W", 80)
	account.Run(fmt.Sprintf(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED)
		VALUES ('PIPE', CURRENT_DATE(), 17.5), ('%s', CURRENT_DATE(), 2.5), ('PIPE', DATEADD(DAY, -1, CURRENT_DATE()), 5);
		CREATE WAREHOUSE A_VERY_LONG_NAME_FOR_A_WAREHOUSE WAREHOUSE_SIZE = X4LARGE GENERATION = '1'`, long))
	account.SetFaults(sandbox.Faults{Object: "LOGIN_HISTORY", Error: 2003})
	e := exporterStart(t, dir, nil)
	e.awaitBurst()
	testkit.Await(t, "the live collector", func() bool { return len(e.scrape().Only("snowflake_warehouse_burn_credits")) > 0 })
	callTool(t, e.receiverURL()+"/api/v1/bulletins", map[string]any{
		"platform": "nifi", "bulletinId": 1, "bulletinLevel": "ERROR", "bulletinGroupPath": "NiFi Flow / t1", "bulletinMessage": "bulletin-words",
	}, nil)

	b := startBrowser(t)
	for i, s := range []screen{{340, "dark", true}, {1280, "light", false}} {
		testkit.ExpectPhrases(t, b.look(e.url+"/runbooks", s).Text, "SnowgaugeDown")
		view := b.look(e.url, s)
		testkit.ExpectPhrases(t, view.Text, "Today 20.00", "PIPE 17.50 of 10 over, at 175%", long+" 2.50 of 10 25%", "4X-Large 0 0 128, over 32",
			"The collector logins is failing", "GRANT DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER", "nightly none yet", "Query-log ingestion", "t1 1 0 0")
		if private := regexp.MustCompile(`(?i)sql-words|bulletin-words|someone`).FindString(view.Text); private != "" {
			t.Errorf("the page shows %q", private)
		}
		for rank, title := range []string{"A_VERY_LONG_NAME_FOR_A_WAREHOUSE is burning 128", "PIPE is over its threshold today", "NiFi reports errors for t1"} {
			// The smallest phones show about 550 pixels.
			if rank >= len(view.Notices) || !strings.HasPrefix(view.Notices[rank].Title, title) || view.Notices[rank].Bottom > 550 {
				t.Errorf("view %d: %q is not notice %d on the first screen: %+v", i, title, rank, view.Notices)
			}
		}
		if len(view.Fills) != 3 || math.Abs(view.Fills[0]-1) > 0.01 || math.Abs(view.Fills[1]-0.25) > 0.01 || view.Fills[2] > 0.05 {
			t.Errorf("view %d: the bars are filled to %v, want 1, 0.25 and a trace for the warehouse's estimate", i, view.Fills)
		}
		if len(view.Columns) != 30 || math.Abs(view.Columns[28]/view.Columns[29]-0.25) > 0.01 || view.Columns[27] != 0 {
			t.Errorf("view %d: the chart's columns are %v, want yesterday at a quarter of today", i, view.Columns)
		}
	}
}
