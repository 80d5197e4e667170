package organization

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const warehouses = cost.WarehouseService

func (r *rig) prices(t *testing.T, locator string, configured *cost.Price) cost.PriceList {
	t.Helper()
	rates, err := readRates(t.Context(), r.send, r.clock.Now())
	testkit.NoError(t, err)
	return pricesFrom(slices.DeleteFunc(rates, func(r history.Rate) bool { return r.Locator != locator }), configured)
}

func TestEachDayAndServiceHasItsOwnRate(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{Region: "PUBLIC.AWS_US_WEST_2"})
	r.run(`INSERT INTO OU.RATE_SHEET_DAILY (DATE, SERVICE_TYPE, USAGE_TYPE, RATING_TYPE, BILLING_TYPE, IS_ADJUSTMENT, EFFECTIVE_RATE) VALUES
		('2024-01-01', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', FALSE, 9),
		('2026-03-01', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', FALSE, 2.5),
		('2026-03-02', 'warehouse metering', 'compute', 'compute', 'consumption', NULL, 2.5),
		('2026-03-03', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', TRUE, 77),
		('2026-03-04', 'WAREHOUSE_METERING', 'rebate', 'COMPUTE', 'REBATE', FALSE, 0.1),
		('2026-03-05', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', FALSE, NULL),
		('2026-03-10', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', FALSE, 2.5),
		('2026-03-10', 'WAREHOUSE_METERING', 'overage-compute', 'COMPUTE', 'CONSUMPTION', FALSE, 3.5),
		('2026-03-11', 'WAREHOUSE_METERING', 'overage-compute', 'COMPUTE', 'CONSUMPTION', FALSE, 3.5),
		('2026-03-14', 'WAREHOUSE_METERING', 'overage-compute', 'COMPUTE', 'CONSUMPTION', FALSE, 3.5),
		('2026-03-14', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'CONSUMPTION', FALSE, 2.4),
		('2026-03-02', 'SNOWPIPE', 'snowpipe', 'COMPUTE', 'CONSUMPTION', FALSE, 2.6),
		('2026-03-02', 'automatic_clustering', 'automatic clustering', 'compute', 'consumption', FALSE, 2.7),
		('2026-03-02', 'REPLICATION', 'replication', 'COMPUTE', 'CONSUMPTION', FALSE, 2.8),
		('2026-03-02', 'REPLICATION', 'data transfer', 'DATA_TRANSFER', 'CONSUMPTION', FALSE, 0.5),
		('2026-03-02', 'AI_FUNCTIONS', 'ai functions', 'AI_COMPUTE', 'CONSUMPTION', FALSE, 2.2),
		('2026-03-02', 'HYBRID_TABLE_STORAGE', 'hybrid table storage', 'STORAGE', 'CONSUMPTION', FALSE, 0.34),
		('2026-03-02', 'STORAGE', 'storage', 'STORAGE', 'CONSUMPTION', FALSE, 23);
		UPDATE OU.RATE_SHEET_DAILY SET ACCOUNT_LOCATOR = 'SANDBOX', REGION = 'AWS_US_WEST_2', CURRENCY = 'USD';
		INSERT INTO OU.RATE_SHEET_DAILY (DATE, ACCOUNT_LOCATOR, REGION, SERVICE_TYPE, RATING_TYPE, CURRENCY, EFFECTIVE_RATE) VALUES
		('2026-03-01', 'SANDBOX', 'AWS_EU_WEST_1', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 3.9);
		INSERT INTO OU.USAGE_IN_CURRENCY_DAILY (USAGE_DATE, ACCOUNT_LOCATOR, REGION, SERVICE_TYPE, USAGE_TYPE, RATING_TYPE, CURRENCY, IS_ADJUSTMENT, USAGE) VALUES
		('2026-03-10', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'USD', FALSE, 10),
		('2026-03-10', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'USD', FALSE, 20),
		('2026-03-10', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'compute', 'COMPUTE', 'USD', TRUE, -25),
		('2026-03-10', 'SANDBOX', 'AWS_US_WEST_2', 'WAREHOUSE_METERING', 'overage-compute', 'COMPUTE', 'USD', FALSE, 10)`)
	prices := r.prices(t, testkit.Must(readLocator(t.Context(), r.send)), &cost.Price{Currency: "USD", PerCredit: 99, PerAICredit: new(98.0)})
	for _, c := range []struct {
		why, date, service string
		want               float64
	}{
		{"before the first rate", "2026-02-01", warehouses, 2.5},
		{"an adjustment", "2026-03-03", warehouses, 2.5},
		{"a rebate", "2026-03-04", warehouses, 2.5},
		{"days without a rate", "2026-03-09", warehouses, 2.5},
		{"30 credits of capacity and 10 of overage", "2026-03-10", warehouses, (30*2.5 + 10*3.5) / 40},
		{"overage", "2026-03-13", warehouses, 3.5},
		{"two rates whose usage is not reported", "2026-03-15", warehouses, 2.4},
		{"another name", "2026-03-01", "PIPE", 2.6},
		{"another name and case", "2026-03-15", "AUTO_CLUSTERING", 2.7},
		{"beside its transfer", "2026-03-02", "REPLICATION", 2.8},
		{"AI", "2026-03-02", "AI_FUNCTIONS", 2.2},
		{"AI without a rate", "2026-03-15", "CORTEX_AGENTS", 2.2},
		{"a service without a rate", "2026-03-11", "BACKUP", 3.5},
	} {
		if got := prices(testkit.At(c.date)).Of(c.service); got != c.want {
			t.Errorf("%s: %s costs %v on %s, want %v", c.why, c.service, got, c.date, c.want)
		}
	}
	if price := prices(testkit.At("2026-03-15")); *price.PerTerabyteMonth != 23 || price.Note != "" {
		t.Errorf("a terabyte costs %v, with the note %q", *price.PerTerabyteMonth, price.Note)
	}
	if got := r.prices(t, "SANDBOX.AWS_EU_WEST_1", nil)(testkit.At("2026-03-15")).Of("PIPE"); got != 3.9 {
		t.Errorf("the same locator in another region pays %v", got)
	}
}

func TestCurrenciesAreNeverMixed(t *testing.T) {
	rate := func(date, service, currency string, price float64) history.Rate {
		return history.Rate{From: testkit.At(date), Service: service, Currency: currency, Price: price}
	}
	configured := &cost.Price{Currency: "USD", PerCredit: 3, PerAICredit: new(2.0), PerTerabyteMonth: new(23.0)}
	describe := func(date string, rates ...history.Rate) string {
		p := pricesFrom(rates, configured)(testkit.At(date))
		return fmt.Sprintf("%s, %s, storage %v. %s", p.Cost("PIPE", 1), p.Cost("AI_FUNCTIONS", 1), p.PerTerabyteMonth != nil, p.Note)
	}
	dollars, euros := rate("2026-01-01", warehouses, "USD", 2.5), rate("2026-03-01", warehouses, "EUR", 2.3)
	for got, want := range map[string]string{
		describe("2026-03-15"):          "3.00 USD, 2.00 USD, storage true. Snowflake's rates for this account are not known",
		describe("2026-03-15", dollars): "2.50 USD, 2.00 USD, storage true. ",
		describe("2026-03-15", dollars, rate("2026-01-01", "PIPE", "USD", 9), euros): "2.30 EUR, 2.30 EUR, storage false. " +
			"Snowflake bills this account in EUR, so the config's prices in USD are not used.",
		describe("2026-02-28", dollars, euros): "2.30 EUR, 2.30 EUR, storage false. Until 2026-03-01, Snowflake billed in another currency.",
	} {
		testkit.ExpectPhrases(t, got, want)
	}
	if pricesFrom(nil, nil)(time.Now()) != nil || configured.Note != "" {
		t.Error("a price was made up, or the config's was changed")
	}
}

func TestARateHoldsUntilTheNext(t *testing.T) {
	start, services := testkit.At("2026-01-01"), []string{warehouses, "PIPE", "BACKUP"}
	rapid.Check(t, func(t *rapid.T) {
		var rates []history.Rate
		want := map[string][]float64{}
		for i := range 12 {
			for _, service := range services {
				price := float64(rapid.IntRange(-4, 3).Draw(t, "price"))
				if i == 11 {
					price = 7
				}
				if want[service] = append(want[service], price); price > 0 {
					rates = append(rates, history.Rate{From: start.AddDate(0, 0, i), Service: service, Currency: "USD", Price: price})
				}
			}
		}
		prices := pricesFrom(rates, nil)
		for service, days := range want {
			inForce := days[slices.IndexFunc(days, func(price float64) bool { return price > 0 })]
			for i, price := range days {
				if price > 0 {
					inForce = price
				}
				if got := prices(start.AddDate(0, 0, i)).Of(service); got != inForce {
					t.Fatalf("%s costs %v on day %d of %v", service, got, i, days)
				}
			}
		}
	})
}

func TestTheDemosCreditsAndStorageCostWhatItsBillSays(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{Data: "demo"})
	prices, money := r.prices(t, here, nil), 0.0
	for _, row := range r.MustExec(`SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY WHERE USAGE_DATE < '2026-03-15'`) {
		money += row["CREDITS_BILLED"].(float64) * prices(testkit.At(row["USAGE_DATE"].(string))).Of(row["SERVICE_TYPE"].(string))
	}
	for _, row := range r.MustExec(`SELECT USAGE_DATE, (STORAGE_BYTES + STAGE_BYTES + FAILSAFE_BYTES)::FLOAT AS HELD
		FROM SNOWFLAKE.ACCOUNT_USAGE.STORAGE_USAGE WHERE USAGE_DATE < '2026-03-15'`) {
		date := testkit.At(row["USAGE_DATE"].(string))
		money += cost.TerabyteMonths(row["HELD"].(float64), date) * *prices(date).PerTerabyteMonth
	}
	contract := testkit.Must(readContract(t.Context(), r.send, r.clock.Now()))
	bought := r.MustExec(`SELECT AMOUNT FROM SNOWFLAKE.ORGANIZATION_USAGE.CONTRACT_ITEMS`)[0]["AMOUNT"].(float64)
	// Snowflake rounds each row of its bill to cents.
	if spent := bought - contract.Remaining; money < 1000 || math.Abs(spent-money) > 0.25 || contract.IsRunningOut() {
		t.Errorf("the metering costs %v, and %v is gone from %+v", money, spent, contract)
	}

	r.clock.Advance(10 * day)
	r.MustExec(`SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY`)
	if later := testkit.Must(readContract(t.Context(), r.send, r.clock.Now())); later.Remaining >= contract.Remaining {
		t.Errorf("ten days later: %+v", later)
	}
}

func TestAnEmptyOrStalledRateSheetIsAFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{})
	_, err := readRates(t.Context(), r.send, r.clock.Now())
	testkit.ExpectPhrases(t, fmt.Sprint(err), "RATE_SHEET_DAILY has no rows. Fix: use the organization account", "reseller")
	r.run(`INSERT INTO OU.RATE_SHEET_DAILY (DATE, ACCOUNT_LOCATOR, SERVICE_TYPE, RATING_TYPE, CURRENCY, EFFECTIVE_RATE) VALUES
		('2026-03-01', 'A', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 3), ('2026-03-07', 'A', 'WAREHOUSE_METERING', 'COMPUTE', 'USD', 3)`)
	_, err = readRates(t.Context(), r.send, r.clock.Now())
	testkit.ExpectPhrases(t, fmt.Sprint(err), "RATE_SHEET_DAILY has no rows after 2026-03-07")
}
