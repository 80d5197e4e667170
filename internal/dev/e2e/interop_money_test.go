//go:build interop

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/organization"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func TestInteropFakesnowGivesTheRatesAndTheContract(t *testing.T) {
	t.Parallel()
	const sheet = "'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'COMPUTE', 'USD'"
	script := strings.ReplaceAll(`
		INSERT INTO OU.RATE_SHEET_DAILY (ACCOUNT_LOCATOR, REGION, SERVICE_TYPE, RATING_TYPE, CURRENCY, "DATE", USAGE_TYPE, EFFECTIVE_RATE) VALUES
			(`+sheet+`, '2026-03-09', 'compute', 2), (`+sheet+`, '2026-03-10', 'compute', 2), (`+sheet+`, '2026-03-10', 'overage-compute', 3);
		INSERT INTO OU.USAGE_IN_CURRENCY_DAILY (ACCOUNT_LOCATOR, REGION, SERVICE_TYPE, RATING_TYPE, CURRENCY, USAGE_DATE, USAGE_TYPE, USAGE) VALUES
			(`+sheet+`, '2026-03-10', 'compute', 30), (`+sheet+`, '2026-03-10', 'overage-compute', 10);
		INSERT INTO OU.CONTRACT_ITEMS (CONTRACT_NUMBER, CONTRACT_ITEM, START_DATE, END_DATE, CURRENCY) VALUES ('1', 'Capacity', '2025-07-01', '2026-06-30', 'USD');
		INSERT INTO OU.REMAINING_BALANCE_DAILY (CONTRACT_NUMBER, "DATE", CAPACITY_BALANCE, FREE_USAGE_BALANCE) VALUES
			('1', '2026-03-01', 6000, NULL), ('1', '2026-03-11', 4500, 500)`, "OU.", "SNOWFLAKE.ORGANIZATION_USAGE.")
	views := slices.DeleteFunc(interopUsageViews(t), func(s string) bool { return !strings.Contains(s, ".ORGANIZATION_USAGE.") })
	theirs := interopSession(t, interopStartFakesnow(t),
		slices.Concat([]string{"CREATE DATABASE SNOWFLAKE", "CREATE SCHEMA SNOWFLAKE.ORGANIZATION_USAGE"}, views, interopSplit(t, script)))
	ours := interopSession(t, testkit.StartSandbox(t, sandbox.Options{}).URL, nil)
	send := func(ctx context.Context, query snowflake.Query, each func(snowflake.Row) error) error {
		if query.NoWarehouse { // the account's locator, which fakesnow does not have
			return ours.Query(ctx, query, each)
		}
		return theirs.Query(ctx, query, each)
	}
	var said strings.Builder
	account := &organization.Account{UsesRates: true, Reads: []string{cost.RatesCollector, cost.ContractCollector}}
	account.Check(t.Context(), send, testkit.At("2026-03-15 08:00"), func(_ fault.Outcome, _, text string) { fmt.Fprintln(&said, text) })
	testkit.ExpectPhrases(t, said.String(), "credit costs 2.25 USD", "5,000.00 USD was left on 2026-03-11. At 100.00 USD a day, it runs out around 2026-04-30, 6,100.00 USD short.")
}
