package sandbox_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func wantBill(t *testing.T, a *testkit.Sandbox, when string, resumes int, seconds float64) {
	t.Helper()
	if got := a.Stats(); got.Resumes != resumes || got.BilledSeconds != seconds {
		t.Errorf("%s: got %d resumes and %v s, want %d and %v s", when, got.Resumes, got.BilledSeconds, resumes, seconds)
	}
}

func TestBilling(t *testing.T) {
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	s := login(t, createdUser(a))
	s.wantCode(t, 90064, `ALTER WAREHOUSE "GAUGE_WH" SUSPEND`)
	s.wantCode(t, 0, `SHOW WAREHOUSES`)
	wantBill(t, a, "after the set-up", 0, 0)

	s.wantCode(t, 0, usageQuery)
	s.wantCode(t, 0, usageQuery)
	s.wantCode(t, 90063, `ALTER WAREHOUSE GAUGE_WH RESUME`)
	s.wantCode(t, 0, `ALTER WAREHOUSE "GAUGE_WH" SUSPEND`)
	clock.Set(earlyMorning().Add(time.Hour))
	wantBill(t, a, "suspended at once", 1, 60)

	s.wantCode(t, 0, usageQuery)
	clock.Set(earlyMorning().Add(2 * time.Hour))
	wantBill(t, a, "left to suspend itself", 2, 60+62)

	a.Run(`ALTER WAREHOUSE GAUGE_WH SET AUTO_SUSPEND = 0`)
	s.wantCode(t, 0, usageQuery)
	clock.Set(earlyMorning().Add(3 * time.Hour))
	wantBill(t, a, "still running", 3, 60+62+3600)

	a.Run(`ALTER WAREHOUSE GAUGE_WH SUSPEND; ALTER WAREHOUSE GAUGE_WH SET AUTO_RESUME = FALSE; CREATE WAREHOUSE BY_HAND`)
	s.wantCode(t, 606, usageQuery)
	clock.Set(earlyMorning().Add(4 * time.Hour))
	wantBill(t, a, "after the console's own warehouse ran", 3, 60+62+3600)
}

func TestShowWarehouses(t *testing.T) {
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	s := login(t, createdUser(a))
	want := func(statement string, want ...string) {
		t.Helper()
		columns, rows, err := s.table(statement)
		var got []string
		for _, row := range rows {
			var values []string
			for _, name := range []string{"name", "state", "size", "auto_suspend", "generation", "resumed_on"} {
				values = append(values, row[slices.Index(columns, name)])
			}
			got = append(got, strings.Join(values, " "))
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", statement, err, diff)
		}
	}
	a.Run(`CREATE WAREHOUSE BIG WITH WAREHOUSE_SIZE = '4X-LARGE'`)
	want(`SHOW WAREHOUSES`, "GAUGE_WH SUSPENDED X-Small 60 1 1969-12-31T16:00:00-08:00")
	want(`SHOW WAREHOUSES LIKE 'b_g%'`)

	a.Run(`GRANT MONITOR USAGE ON ACCOUNT TO ROLE GAUGE`)
	want(`SHOW WAREHOUSES LIKE 'b_g%'`, "BIG STARTED 4X-Large 600 2 2026-12-30T19:04:05-08:00")
	want(`SHOW WAREHOUSES LIKE 'b\\_g'`)
	clock.Set(earlyMorning().Add(10 * time.Minute))
	a.Run(`ALTER WAREHOUSE BIG SET WAREHOUSE_SIZE = XXLARGE AUTO_SUSPEND = NULL`)
	want(`SHOW WAREHOUSES LIKE 'BIG'`, "BIG SUSPENDED 2X-Large NULL 2 2026-12-30T19:04:05-08:00")
}
