//go:build interop

package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/tableuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestInteropFakesnowFindsTheUseOfTablesAsTheSandboxDoes(t *testing.T) {
	t.Parallel()
	script := interopSplit(t, strings.ReplaceAll(`
		INSERT INTO AU.TABLE_STORAGE_METRICS (ID, TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, ACTIVE_BYTES, TABLE_CREATED) VALUES
			(1, 'DB', 'S', 'T', 5000000000, '2025-01-01 00:00:00+00:00'), (2, 'SHARED', 'S', 'T', 5000000000, '2025-01-01 00:00:00+00:00');
		INSERT INTO AU.GRANTS_TO_SHARES (GRANTED_ON, OBJECT_NAME) VALUES ('DATABASE', 'SHARED');
		INSERT INTO AU.ACCESS_HISTORY (QUERY_START_TIME, BASE_OBJECTS_ACCESSED) SELECT '2026-02-01 00:00:00+00:00',
			PARSE_JSON('[{"objectDomain": "Table", "objectId": 1, "objectName": "DB.S.FORMER"}]');
		INSERT INTO AU.ACCESS_HISTORY (QUERY_START_TIME, OBJECTS_MODIFIED) SELECT '2026-02-02 00:00:00+00:00',
			PARSE_JSON('[{"objectDomain": "Table", "objectName": "DB.S.T"}]')`, "AU.", "SNOWFLAKE.ACCOUNT_USAGE."))
	account := testkit.StartSandbox(t, sandbox.Options{})
	account.Run(strings.Join(script, ";"))
	now, from := testkit.At("2026-03-01"), testkit.At("2026-01-01")
	want := []history.Table{{
		ID: 1, Database: "DB", Schema: "S", Name: "T", Bytes: 5e9,
		WatchedSince: testkit.At("2026-02-01"), SeenAt: now, ReadAt: testkit.At("2026-02-01"), WrittenAt: testkit.At("2026-02-02"),
	}}
	for endpoint, script := range map[string][]string{account.URL: nil, interopStartFakesnow(t): slices.Concat(interopUsageSchema(t), script)} {
		got, err := tableuse.ReadSince(t.Context(), interopSession(t, endpoint, script).Query, now, from, from)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("in fakesnow: %v; %v (-want +got):\n%s", script != nil, err, diff)
		}
	}
}
