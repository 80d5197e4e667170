package attribution_test

import (
	"slices"
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestServicesAreSummedByDayUnderTheirLabels(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{})
	r.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY
		(SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES, CREDITS_BILLED) VALUES
		('WAREHOUSE_METERING', '2026-03-07', 100, 12, 102), ('AUTO_CLUSTERING', '2026-03-07', 1, NULL, 1), (' auto clustering', '2026-03-07', 2, 0, 2),
		(NULL, '2026-03-09', NULL, NULL, 4), ('PIPE', '2026-03-06', 9, 9, 9), ('PIPE', '2026-03-10', 9, 9, 9), ('PIPE', NULL, 9, 9, 9)`)
	days := daysFrom("2026-03-07", 3)
	testkit.NoError(t, r.reader().Services(t.Context(), r.session, days))
	for i, want := range [][]history.Service{
		{{Name: "WAREHOUSE_METERING", Compute: 100, CloudServices: 12, Billed: 102}, {Name: "AUTO_CLUSTERING", Compute: 3, Billed: 3}},
		nil,
		{{Name: "UNKNOWN", Billed: 4}},
	} {
		expectSame(t, days[i].Date.String(), days[i].Services, want)
	}
}

func TestStorageIsByDatabaseAndTheRestHasNoName(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{})
	r.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.DATABASE_STORAGE_USAGE_HISTORY
		(USAGE_DATE, DATABASE_ID, DATABASE_NAME, AVERAGE_DATABASE_BYTES, AVERAGE_FAILSAFE_BYTES, AVERAGE_HYBRID_TABLE_STORAGE_BYTES) VALUES
		('2026-03-07', 1, 'SHOP', 1000, 200, 77), ('2026-03-07', 2, 'SHOP', NULL, 30, 0), ('2026-03-07', 3, 'EMPTY', 0, 0, 0),
		('2026-03-07', 4, 'USER$ANN', 5, 0, 0), ('2026-03-07', 5, 'USER$BOB', 6, 0, 0), ('2026-03-07', 6, NULL, 9, 0, 0),
		('2026-03-08', 1, 'SHOP', 1000, 0, 0), ('2026-03-09', 1, 'SHOP', 900, 0, 0), ('2026-03-06', 1, 'SHOP', 1, 0, 0), ('2026-03-11', 1, 'SHOP', 1, 0, 0);
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.DATABASE_STORAGE_USAGE_HISTORY (USAGE_DATE, DATABASE_NAME, AVERAGE_DATABASE_BYTES)
		SELECT '2026-03-10', 'CI_' || SEQ4(), SEQ4() + 1 FROM TABLE(GENERATOR(ROWCOUNT => 504));
		INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.STORAGE_USAGE (USAGE_DATE, STORAGE_BYTES, FAILSAFE_BYTES, STAGE_BYTES) VALUES
		('2026-03-07', 1100, 250, 40), ('2026-03-08', 990, 0, 40), ('2026-03-06', 9, 9, 9)`)
	days := daysFrom("2026-03-07", 4)
	testkit.NoError(t, r.reader().Services(t.Context(), r.session, days))
	for i, want := range [][]history.Storage{
		{{Database: "SHOP", Bytes: 1230}, {Database: "(personal)", Bytes: 11}, {Bytes: 1390 - 1241}},
		{{Database: "SHOP", Bytes: 1000}, {Bytes: 40}}, // the account's view is the lower, which takes nothing from the stages
		{{Database: "SHOP", Bytes: 900}},
	} {
		expectSame(t, days[i].Date.String(), days[i].Storage, want)
	}
	if crowd := days[3].Storage; len(crowd) != 501 || !slices.Contains(crowd, history.Storage{Bytes: 1 + 2 + 3 + 4}) {
		t.Errorf("504 databases became %d rows, or the four smallest are not in the one without a name", len(crowd))
	}
}
