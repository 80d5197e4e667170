package sandbox_test

import (
	"math"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost/workload"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestDemoData(t *testing.T) {
	t.Parallel()
	for _, now := range []time.Time{
		time.Date(2027, 1, 1, 0, 0, 1, 0, time.UTC),
		time.Date(2026, 7, 5, 23, 59, 59, 0, time.UTC),
	} {
		a := testkit.StartSandbox(t, sandbox.Options{Data: "demo", Now: func() time.Time { return now }})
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
		s.wantRows(t, "true|0|0|2", `SELECT COUNT(*) > 24000, COUNT(*) - COUNT(DISTINCT QUERY_ID),
			COUNT_IF(END_TIME > CURRENT_TIMESTAMP() OR START_TIME > END_TIME), COUNT(DISTINCT EXECUTION_STATUS)
			FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY`)
		wantHistory(t, s)
		s.wantRows(t, "hex;looker;metabase;mode;model;role;sigma;tableau", `SELECT DISTINCT REGEXP_SUBSTR(`+workloadSQL+`, '[a-z]+')
			FROM QUERY_HISTORY WHERE WAREHOUSE_NAME <> 'WH' AND END_TIME > CURRENT_DATE() - 2 ORDER BY 1`)
		s.wantRows(t, "false|true|false;true|false|true", `SELECT day = CURRENT_DATE(), MAX(credits) < 2.5, MIN(credits) > 7 FROM (
			SELECT a.START_TIME::DATE AS day, SUM(CREDITS_ATTRIBUTED_COMPUTE) AS credits FROM QUERY_ATTRIBUTION_HISTORY a JOIN QUERY_HISTORY USING (QUERY_ID)
			WHERE QUERY_TEXT LIKE '%"model.shop.sessions"%' GROUP BY 1) GROUP BY 1 ORDER BY 1`)
		s.wantShown(t, "ADHOC_WH|SUSPENDED|0;BI_WH|SUSPENDED|0;ETL_WH|STARTED|2;LEGACY_WH|SUSPENDED|0;SNOWGAUGE_WH|SUSPENDED|0", `SHOW WAREHOUSES LIKE '%_WH'`, "name", "state", "running")
		s.wantRows(t, "SHOP.CORE.ORDERS|SHOP.MART.REVENUE;SHOP.CORE.USERS|SHOP.MART.REVENUE", `SELECT DISTINCT s.value:objectName::STRING, o.value:objectName::STRING AS target
			FROM (SELECT DISTINCT OBJECTS_MODIFIED FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY), LATERAL FLATTEN(OBJECTS_MODIFIED) o, LATERAL FLATTEN(o.value:columns) c,
			LATERAL FLATTEN(c.value:baseSources) s WHERE target = 'SHOP.MART.REVENUE' ORDER BY 1`)
		s.wantRows(t, "AUTO_CLUSTERING|10;MATERIALIZED_VIEW|10;PIPE|10;WAREHOUSE_METERING|10", `SELECT * FROM MY_TEST_DB.PUBLIC.THRESHOLDS ORDER BY 1`)
	}
}

// wantHistory checks that the views have recent rows and failures, that hours add up to their days, and that the seeds are gone.
func wantHistory(t *testing.T, s *session) {
	t.Helper()
	s.wantCode(t, 2043, `USE DATABASE SEED`)
	s.wantCode(t, 0, `ALTER SESSION SET TIMEZONE = 'UTC'`)
	s.wantCode(t, 0, `USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE`)
	for _, view := range []string{
		"WAREHOUSE_METERING_HISTORY WHERE WAREHOUSE_NAME = 'SNOWGAUGE_WH' AND START_TIME", "WAREHOUSE_LOAD_HISTORY WHERE END_TIME",
		"QUERY_HISTORY WHERE END_TIME", "QUERY_ATTRIBUTION_HISTORY WHERE END_TIME", "STORAGE_USAGE WHERE USAGE_DATE",
		"ACCESS_HISTORY WHERE DIRECT_OBJECTS_ACCESSED::STRING LIKE '%joinObjects%' AND QUERY_START_TIME",
		"DATABASE_STORAGE_USAGE_HISTORY WHERE USAGE_DATE", "LOGIN_HISTORY WHERE IS_SUCCESS = 'NO' AND EVENT_TIMESTAMP",
		"TASK_HISTORY WHERE STATE = 'FAILED' AND COMPLETED_TIME", "COPY_HISTORY WHERE STATUS = 'Load failed' AND LAST_LOAD_TIME",
		"PIPE_USAGE_HISTORY WHERE START_TIME", "AUTOMATIC_CLUSTERING_HISTORY WHERE START_TIME", "REPLICATION_USAGE_HISTORY WHERE START_TIME",
	} {
		s.wantRows(t, "true", `SELECT COUNT(*) > 0 FROM `+view+` BETWEEN DATEADD(hour, -24, CURRENT_TIMESTAMP()) AND CURRENT_TIMESTAMP()`)
	}
	s.wantRows(t, "0", hoursThatMissTheirDay)
	// Each query that is long enough has credits, which add up to their hour's and leave some of it idle.
	s.wantRows(t, "0|0", `SELECT COUNT_IF(ABS(ZEROIFNULL(credits) - CREDITS_ATTRIBUTED_COMPUTE_QUERIES) > 1e-6),
		COUNT_IF(credits >= ZEROIFNULL(CREDITS_USED_COMPUTE)) FROM WAREHOUSE_METERING_HISTORY FULL JOIN (
		SELECT WAREHOUSE_NAME, DATE_TRUNC(hour, END_TIME) AS START_TIME, SUM(CREDITS_ATTRIBUTED_COMPUTE) AS credits FROM QUERY_ATTRIBUTION_HISTORY GROUP BY 1, 2
	) USING (WAREHOUSE_NAME, START_TIME)`)
	s.wantRows(t, "0", `SELECT COUNT(*) FROM QUERY_HISTORY q LEFT JOIN QUERY_ATTRIBUTION_HISTORY a USING (QUERY_ID)
		WHERE EXECUTION_TIME > 100 AND NOT COALESCE(q.QUERY_PARAMETERIZED_HASH = a.QUERY_PARAMETERIZED_HASH, FALSE)`)
}

var workloadSQL = workload.SQL("QUERY_TEXT", "QUERY_TAG", "ROLE_NAME", nil)

const hoursThatMissTheirDay = `SELECT COUNT_IF(ABS(ZEROIFNULL(hours) - ZEROIFNULL(CREDITS_USED)) > 0.0001 OR least < 0)
FROM METERING_DAILY_HISTORY FULL JOIN (
	SELECT SERVICE_TYPE, START_TIME::DATE AS USAGE_DATE, SUM(CREDITS_USED) AS hours, MIN(CREDITS_USED) AS least FROM METERING_HISTORY GROUP BY 1, 2
) USING (SERVICE_TYPE, USAGE_DATE)`

func TestLargeData(t *testing.T) {
	t.Parallel()
	a := testkit.StartSandbox(t, sandbox.Options{Data: "large", Queries: 7000, Tables: 300, Days: 40, Now: earlyMorning})
	s := login(t, config(a))
	wantHistory(t, s)
	s.wantRows(t, "700|10|2026-12-21T00:00:00Z;1000|1|2026-12-31T00:00:00Z", `SELECT queries, COUNT(*), MIN(day) FROM (
		SELECT START_TIME::DATE AS day, COUNT(DISTINCT QUERY_ID) AS queries FROM QUERY_HISTORY
		WHERE WAREHOUSE_NAME <> 'WH' AND EXECUTION_STATUS = 'SUCCESS' AND END_TIME <= CURRENT_TIMESTAMP() GROUP BY 1) GROUP BY 1 ORDER BY 1`)
	s.wantRows(t, "40", `SELECT COUNT(DISTINCT START_TIME::DATE) FROM WAREHOUSE_METERING_HISTORY`)
	s.wantRows(t, "300", `SELECT COUNT(*) FROM TABLE_STORAGE_METRICS`)
	if warehouses := a.MustExec(`SHOW WAREHOUSES LIKE 'WH_%'`); len(warehouses) != 200 {
		t.Errorf("got %d warehouses", len(warehouses))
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
	for _, options := range []sandbox.Options{
		{Data: "huge"}, {Data: "demo", Queries: 5}, {Data: "large", Tables: -1},
		{Data: "large", Days: 10}, {Days: 90}, {TimeZone: "Mars/Olympus"},
	} {
		if _, err := sandbox.New(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestDemoCreditsGoOnAfterTheDayOfTheStart(t *testing.T) {
	t.Parallel()
	clock := testkit.NewClock(testkit.At("2026-03-15 23:00"))
	a := testkit.StartSandbox(t, sandbox.Options{Data: "demo", Now: clock.Now})
	billed := func(day string) any {
		return a.MustExec(`SELECT SUM(CREDITS_BILLED) AS N FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY WHERE USAGE_DATE = '` + day + `'`)[0]["N"]
	}
	clock.Set(testkit.At("2026-03-23 00:00"))
	for day, model := range map[string]string{"2026-03-16": "2026-03-09", "2026-03-22": "2026-03-08", "2026-03-23": "2026-03-09"} {
		if got, want := billed(day), billed(model); got == nil || got != want {
			t.Errorf("%s was billed %v, want %v", day, got, want)
		}
	}
	if got := billed("2026-03-24"); got != nil {
		t.Errorf("tomorrow was billed %v", got)
	}
}
