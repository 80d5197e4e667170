//go:build interop

package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/warehouseuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestInteropFakesnowReplaysAWarehouseAsTheSandboxDoes(t *testing.T) {
	t.Parallel()
	script := []string{`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (WAREHOUSE_NAME, WAREHOUSE_SIZE, START_TIME, END_TIME, EXECUTION_TIME, QUERY_LOAD_PERCENT) VALUES
		('WH', 'Small', '2026-02-28 23:59:00+00:00', '2026-02-28 23:59:50+00:00', 50000, 100),
		('WH', 'Small', '2026-03-01 09:00:00+00:00', '2026-03-01 09:00:10+00:00', 10000, 25),
		('WH', 'Large', '2026-03-01 09:00:05+00:00', '2026-03-01 09:00:20+00:00', 15000, 100),
		('WH', NULL, '2026-03-01 12:00:00+00:00', '2026-03-01 12:00:01+00:00', 1000, NULL)`}
	account := testkit.StartSandbox(t, sandbox.Options{})
	account.Run(strings.Join(script, ";"))
	read := func(endpoint string, script []string) []history.WarehouseUse {
		days := []history.UseCoverage{{Date: testkit.At("2026-03-01")}}
		return testkit.Must(warehouseuse.ReadUse(t.Context(), interopSession(t, endpoint, script).Query, days))
	}
	ours, theirs := read(account.URL, nil), read(interopStartFakesnow(t), slices.Concat(interopUsageSchema(t), script))
	if diff := cmp.Diff(ours, theirs); diff != "" {
		t.Errorf("-sandbox +fakesnow:\n%s", diff)
	}
	// Under 30 seconds, 20 are left of the day before, and the morning's resume is billed its minute.
	if len(theirs) != 1 || theirs[0].BilledMS[0] != 80_000 || theirs[0].BusyMS != 20_000 || theirs[0].LargestSize != 4 {
		t.Errorf("fakesnow gives %+v", theirs)
	}
}
