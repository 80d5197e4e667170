package e2e_test

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestCollectorsCheckNamesWhatShowHidesAndItsGrantsMendIt(t *testing.T) {
	dir, account := cliInit(t)
	account.Run(cliRead(t, dir, "setup.sql") + `
		REVOKE MONITOR USAGE ON ACCOUNT FROM ROLE SNOWGAUGE;
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES ('WAREHOUSE_METERING', CURRENT_DATE(), 1);
		CREATE RESOURCE MONITOR "etl quota" WITH CREDIT_QUOTA = 100;
		CREATE WAREHOUSE ETL_WH INITIALLY_SUSPENDED = TRUE RESOURCE_MONITOR = "etl quota";
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY (WAREHOUSE_NAME, START_TIME, CREDITS_USED) VALUES ('ETL_WH', CURRENT_TIMESTAMP(), 1)`)
	for _, want := range []string{
		`warning  warehouses: SHOW does not list 1 that used credits in the last day, such as "ETL_WH"`,
		`warning  monitors: SHOW does not list the monitor of "ETL_WH"`,
	} {
		output := cliRun(t, dir, 0, "check")
		testkit.ExpectPhrases(t, output, want)
		cliRunGrants(account, output)
	}
	account.Run("CREATE RESOURCE MONITOR EVERYTHING WITH CREDIT_QUOTA = 100; ALTER ACCOUNT SET RESOURCE_MONITOR = EVERYTHING")
	if output := cliRun(t, dir, 0, "check"); cliAccountWarnings(output) > 0 || strings.Contains(output, "ok       monitors") {
		t.Errorf("after the grants, with the account's monitor hidden:\n%s", output)
	}
	account.Run(cliRead(t, dir, "setup.sql"))
	testkit.ExpectPhrases(t, cliRun(t, dir, 0, "check"), "ok       monitors: 2 listed, with the account's own")
}

func TestCollectorsCheckTriesOwnGaugesAndNamesSettingsThatApplyToNothing(t *testing.T) {
	dir, account := cliInit(t)
	account.Run(cliRead(t, dir, "setup.sql") + `CREATE WAREHOUSE ETL_WH INITIALLY_SUSPENDED = TRUE;
		INSERT INTO SNOWGAUGE.PUBLIC.THRESHOLDS VALUES ('PIPE', 1), ('BACKUP', 1)`)
	testkit.WriteFile(t, dir, "snowgauge.yml", strings.Replace(cliRead(t, dir, "snowgauge.yml"), "# warehouses: {ETL_WH: 40}", "warehouses: {ETL_HW: 40}", 1)+`
    burn_rates: {kinds: {STANDARD_GEN2: 1.25}}
    collectors: {warehouse_credits: {enabled: false}}
    gauges:
      - {name: limits, help: h, query: SELECT * FROM SNOWGAUGE.PUBLIC.THRESHOLDS, labels: service_type, values: credits_billed}
      - {name: capped, help: h, query: SELECT * FROM SNOWGAUGE.PUBLIC.THRESHOLDS, labels: service_type, values: credits_billed, max_series: 3}
      - {name: typo, help: h, query: SELECT credit FROM SNOWGAUGE.PUBLIC.THRESHOLDS, values: credit}
`)
	testkit.ExpectPhrases(t, cliRun(t, dir, 1, "check"),
		"ok       custom_limits: 4 series", "FAILED   custom_capped: gauge capped has more than its 3 series", "FAILED   custom_typo: 000904", "'CREDIT'",
		`warning  thresholds.warehouses: "ETL_HW" applies to no warehouse that SHOW lists; the nearest is "ETL_WH"`,
		`warning  burn_rates.kinds: "STANDARD_GEN2" applies to no warehouse that SHOW lists; the nearest is "STANDARD_GEN_2"`,
		"warning  warehouse_credits: this collector is off, so thresholds.warehouses cannot fire")
}
