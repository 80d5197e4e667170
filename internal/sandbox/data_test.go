package sandbox_test

import (
	"math"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox"
	"github.com/snowgauge/snowgauge/internal/sandbox/sandboxtest"
)

func TestDemoData(t *testing.T) {
	for _, now := range []time.Time{
		time.Date(2027, 1, 1, 0, 0, 1, 0, time.UTC),
		time.Date(2026, 7, 5, 23, 59, 59, 0, time.UTC),
	} {
		a := sandboxtest.Start(t, sandbox.Options{Data: "demo", Now: func() time.Time { return now }})
		days, adjusted := map[any]bool{}, false
		for _, row := range a.MustExec(`SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY`) {
			credits := func(name string) float64 { return row["CREDITS_"+name].(float64) }
			days[row["USAGE_DATE"]] = true
			adjusted = adjusted || credits("ADJUSTMENT_CLOUD_SERVICES") < 0
			low, high := 0.0, 8.0
			if today := row["USAGE_DATE"] == now.Format(time.DateOnly); today && row["SERVICE_TYPE"] == "PIPE" {
				low, high = 8, 10
			} else if today && row["SERVICE_TYPE"] == "WAREHOUSE_METERING" {
				low, high = 10, 20
			}
			if billed := credits("BILLED"); billed <= low || billed >= high ||
				math.Abs(credits("USED_COMPUTE")+credits("USED_CLOUD_SERVICES")-credits("USED")) > 1e-9 ||
				math.Abs(credits("USED")+credits("ADJUSTMENT_CLOUD_SERVICES")-billed) > 1e-9 {
				t.Errorf("at %v, want consistent credits between %v and %v: %v", now, low, high, row)
			}
		}
		if len(days) != 35 || !days[now.Format(time.DateOnly)] || !days[now.AddDate(0, 0, -34).Format(time.DateOnly)] || !adjusted {
			t.Errorf("at %v, adjusted is %v and the days are %v", now, adjusted, days)
		}

		s := login(t, config(a))
		s.wantRows(t, "25200|25200|0|2", `SELECT COUNT(*), COUNT(DISTINCT QUERY_ID),
			COUNT_IF(END_TIME > CURRENT_TIMESTAMP() OR START_TIME > END_TIME), COUNT(DISTINCT EXECUTION_STATUS)
			FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY`)
		s.wantRows(t, "AUTO_CLUSTERING|10;MATERIALIZED_VIEW|10;PIPE|10;WAREHOUSE_METERING|10", `SELECT * FROM MY_TEST_DB.PUBLIC.THRESHOLDS ORDER BY 1`)
	}
}

func TestUsageViewsAggregateInTheSessionsZone(t *testing.T) {
	const query = `SELECT TO_DATE(ENDED_AT) AS ENDED_ON, COUNT(*) AS QUERIES, SUM(TEXT_BYTES) AS TEXT_BYTES FROM (
		SELECT MAX(END_TIME) AS ENDED_AT, MAX(OCTET_LENGTH(QUERY_TEXT)) AS TEXT_BYTES FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
		WHERE END_TIME >= CAST(? AS TIMESTAMP_LTZ) AND UPPER(EXECUTION_STATUS) = 'SUCCESS' AND COALESCE(QUERY_TAG, '') <> ?
		GROUP BY QUERY_ID) GROUP BY ENDED_ON ORDER BY 1`
	a := start(t)
	a.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID, QUERY_TEXT, EXECUTION_STATUS, END_TIME) VALUES
			('early', 'x', 'SUCCESS', '2026-12-23 23:59:59'), ('twice', 'é', 'SUCCESS', '2026-12-24 00:00:00'),
			('twice', 'é', 'SUCCESS', '2026-12-24 00:00:00'), ('noon', 'abc', 'success', '2026-12-24 04:00:00 -0800');
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES
			('PIPE', CURRENT_DATE(), 1.25), ('PIPE', '2026-12-31', 0.000000001), ('PIPE', CURRENT_DATE() - 1, 9)`)
	for zone, want := range map[string]string{
		"UTC":                 "2026-12-24T00:00:00Z|2|5",
		"America/Los_Angeles": "2026-12-23T00:00:00Z|1|2;2026-12-24T00:00:00Z|1|3",
	} {
		cfg := config(a)
		cfg.Params = map[string]*string{"timezone": &zone, "query_tag": new("own")}
		s := login(t, cfg)
		s.wantRows(t, want, query, "2026-12-24 00:00:00 +00:00", "own")
		s.wantRows(t, "PIPE|2026-12-31T00:00:00Z|1.250000001", `SELECT SERVICE_TYPE, USAGE_DATE, SUM(CREDITS_BILLED) AS CREDITS
			FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY WHERE USAGE_DATE >= CAST(? AS DATE) GROUP BY SERVICE_TYPE, USAGE_DATE`, "2026-12-31")
	}
}

func TestWrongOptions(t *testing.T) {
	for _, options := range []sandbox.Options{{Data: "huge"}, {TimeZone: "Mars/Olympus"}} {
		if _, err := sandbox.New(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
