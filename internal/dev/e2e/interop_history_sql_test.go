//go:build interop

package e2e_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/snowgauge/snowgauge/internal/cost/attribution"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// interopMarked has queries, each with its text, its tag and its workload.
var interopMarked = [][3]string{
	{`select 1 /* {"app": "dbt", "node_id": "model.shop.sessions"} */;`, "", "model.shop.sessions"},
	{"select 1\n" + `-- Looker Query Context '{"user_id":1,"instance_slug":"9f8e"}'`, "", "looker:9f8e"},
	{"select 1", `{ "tableau-query-origins": { "workbook-luid": "33-cc" } }`, "tableau:33-cc"},
	{"select 1\r\n" + `-- {"email":"o'neil@example.com","url":"https://modeanalytics.com/acme/reports/0a1b/runs/1b2c"}`, "", "mode:0a1b"},
	{`-- Hex query metadata: {"project_id": "44-dd"}` + "\nselect 1", "", "hex:44-dd"},
	{`select 1 -- Sigma Σ {"sourceUrl":"https://app.sigmacomputing.com/a/workbook/Pay-1aB2cD3eF4gH5iJ6kL7mN8"}`, "", "sigma:1aB2cD3eF4gH5iJ6kL7mN8"},
	{`select 1 -- {"client":"Metabase","cardId":7,"dashboardId":null}`, "", "metabase:card-7"},
	{`select '/* {"app": "dbt", "node_id": "model.shop.quoted"} */'`, `{"dag_id": "nightly"}`, "dag_id:nightly"},
	{`select 1 /* {"app": "dbt" "node_id": "model.shop.broken"} */`, `{"dag_id":`, "role:R"},
}

// interopDayScript fills every view that the history reads. Snowflake has attributed all queries but the first.
func interopDayScript(t *testing.T) []string {
	script := `
		INSERT INTO AU.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES ('WAREHOUSE_METERING', '2026-03-01', 14),
			('SERVERLESS_TASK', '2026-03-01', 3), ('PIPE', '2026-03-01', 2), ('AI_FUNCTIONS', '2026-03-01', 4), ('AUTO_CLUSTERING', '2026-03-01', 1),
			('MATERIALIZED_VIEW', '2026-03-01', 1), ('SNOWPARK_CONTAINER_SERVICES', '2026-03-01', 1), ('CORTEX_AGENTS', '2026-03-01', 1),
			('CORTEX_SEARCH', '2026-03-01', 1), ('AI_SERVICES', '2026-03-01', 1);
		INSERT INTO AU.METERING_HISTORY (SERVICE_TYPE, START_TIME, ENTITY_ID, DATABASE_NAME, SCHEMA_NAME, NAME, CREDITS_USED) VALUES
			('SERVERLESS_TASK', @09:00, 1, NULL, NULL, 'TASK', 3), ('PIPE', @09:00, 2, 'DB', 'S', 'PIPE', 2),
			('AI_FUNCTIONS', @09:00, NULL, NULL, NULL, NULL, 4), ('AUTO_CLUSTERING', @09:00, 3, 'USER$ANN', 'S', 'T', 1);
		INSERT INTO AU.SERVERLESS_TASK_HISTORY (START_TIME, DATABASE_NAME, SCHEMA_NAME, TASK_NAME, CREDITS_USED) VALUES
			(@09:00, 'DB', 'S', 'T', '2.5'), (@09:00, 'DB', 'S', 'T', '2.5');
		INSERT INTO AU.DATABASE_STORAGE_USAGE_HISTORY (USAGE_DATE, DATABASE_NAME, AVERAGE_DATABASE_BYTES, AVERAGE_FAILSAFE_BYTES) VALUES ('2026-03-01', 'DB', 50, 5);
		INSERT INTO AU.STORAGE_USAGE (USAGE_DATE, STORAGE_BYTES, FAILSAFE_BYTES, STAGE_BYTES) VALUES ('2026-03-01', 52, 5, 7);
		INSERT INTO AU.PIPE_USAGE_HISTORY (START_TIME, PIPE_ID, PIPE_NAME, CREDITS_USED) VALUES (@09:00, 2, 'P', 1.5), (@09:00, 9, 'P', 0.5);
		INSERT INTO AU.CORTEX_AI_FUNCTIONS_USAGE_HISTORY (START_TIME, MODEL_NAME, QUERY_ID, CREDITS) VALUES (@09:00, 'large', 'q1', 4), (@11:00, 'late', 'q2', 9);
		INSERT INTO AU.USER_AI_USAGE_HISTORY (USAGE_HOUR, SERVICE_TYPE, USER_NAME, CREDITS) VALUES (@09:00, 'AI_FUNCTIONS', 'ANN', 3);
		INSERT INTO AU.WAREHOUSE_METERING_HISTORY (START_TIME, WAREHOUSE_ID, WAREHOUSE_NAME, CREDITS_USED_COMPUTE, CREDITS_ATTRIBUTED_COMPUTE_QUERIES) VALUES
			(@09:00, 1, 'WH', 12, 10), (@09:00, 2, 'ADAPTIVE_WH', 2, NULL);
		INSERT INTO AU.QUERY_METERING_HISTORY (QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, ROLE_NAME, QUERY_METERING_HOUR, QUERY_START_TIME, QUERY_END_TIME, CREDITS_USED_COMPUTE)
			VALUES ('a', 2, 'ADAPTIVE_WH', 'USER$ANN', @09:00, @09:10, @09:20, 2);`
	for i := range interopMarked {
		script += fmt.Sprintf(`INSERT INTO AU.QUERY_HISTORY (QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, WAREHOUSE_SIZE, USER_NAME, ROLE_NAME, QUERY_PARAMETERIZED_HASH,
			EXECUTION_STATUS, START_TIME, END_TIME, EXECUTION_TIME, QUERY_TEXT, QUERY_TAG) VALUES ('q%d', 1, 'WH', 'Small', 'U', 'R', 'h', 'SUCCESS', @09:10, @09:20, 600000, %s, %s);`,
			i, sqltext.Quote(interopMarked[i][0]), sqltext.Quote(interopMarked[i][1]))
	}
	script += `INSERT INTO AU.QUERY_ATTRIBUTION_HISTORY (QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, START_TIME, END_TIME, CREDITS_ATTRIBUTED_COMPUTE)
		SELECT QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, START_TIME, END_TIME, 1 FROM AU.QUERY_HISTORY WHERE QUERY_ID <> 'q0'`
	script = regexp.MustCompile(`@(\d\d:\d\d)`).ReplaceAllString(script, "'2026-03-01 $1:00+00:00'")
	return interopSplit(t, strings.ReplaceAll(script, "AU.", "SNOWFLAKE.ACCOUNT_USAGE."))
}

// interopReadDay reads the day a month later, when only the usage views have it; see gaps.yml.
func interopReadDay(t *testing.T, endpoint string, script []string) *history.Day {
	session, days := interopSession(t, endpoint, script), []*history.Day{{Coverage: history.Coverage{Date: testkit.At("2026-03-01")}}}
	reader := attribution.Reader{TagKeys: []string{"dag_id"}, Now: days[0].Date.Add(30 * 24 * time.Hour)}
	testkit.NoError(t, errors.Join(
		reader.Warehouses(t.Context(), session, days), reader.Services(t.Context(), session, days), reader.Consumers(t.Context(), session, days)))
	return days[0]
}

func TestInteropFakesnowGivesTheSandboxsHistory(t *testing.T) {
	t.Parallel()
	script, account := interopDayScript(t), testkit.StartSandbox(t, sandbox.Options{})
	account.Run(strings.Join(script, ";"))
	ours := interopReadDay(t, account.URL, nil)
	theirs := interopReadDay(t, interopStartFakesnow(t), slices.Concat(interopUsageSchema(t), script))
	inOrder := cmpopts.SortSlices(func(a, b any) bool { return fmt.Sprint(a) < fmt.Sprint(b) })
	if diff := cmp.Diff(ours, theirs, inOrder, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("-sandbox +fakesnow:\n%s", diff)
	}

	// Agreeing on nothing would prove nothing.
	got, want := map[string]float64{}, map[string]float64{
		"role:(personal)": 2, "DB.S.T": 2.5, "DB.S.P": 1.5, "P #9": 0.5, "(personal).S.T": 1, "large": 4, "ANN": 3,
		"bytes in DB": 55, "bytes in ": 9,
	}
	for _, query := range interopMarked {
		want[query[2]] = 1
	}
	want["model.shop.sessions"] = 2
	for _, work := range theirs.Work {
		got[work.Workload] += work.Credits
	}
	for _, held := range theirs.Storage {
		got["bytes in "+held.Database] = held.Bytes
	}
	for _, consumer := range theirs.Consumers {
		got[consumer.Name] += consumer.Credits
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" || theirs.Lacks != "" {
		t.Errorf("fakesnow's day lacks %q, and has (-want +got):\n%s", theirs.Lacks, diff)
	}
}
