package collector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestEachServiceIsPricedByItsKind(t *testing.T) {
	r := newRig(t, "2026-03-30 12:00", "credits")
	r.billDaily("WAREHOUSE_METERING", "2026-03-01", "2026-03-30", always(10))
	r.billDaily("CORTEX_AGENTS", "2026-03-01", "2026-03-30", always(4))
	r.billDaily("AI_SERVICES", "2026-03-01", "2026-03-30", always(1))
	for setting, perDay := range map[string]float64{"price_per_ai_credit: 2": 11*3 + 4*2, "price_per_terabyte_month: 23": 15 * 3} {
		r.start("price_per_credit: 3", setting)
		r.expectSeries("snowflake_billed_money_month_to_date", "currency", by{"USD": 30 * perDay})
		r.expectSeries("snowflake_month_forecast_money", "currency", by{"USD": 31 * perDay})
		r.expectSeries("snowflake_credit_price", "currency", by{"USD": 3})
		r.Expect("today's money", r.usage().Today.Money(), perDay)
	}
	r.start()
	r.expectSeries("snowflake_billed_money_month_to_date", "", nil)
}

func TestBadSettingsOfMoney(t *testing.T) {
	for given, want := range map[string]string{
		"price_per_ai_credit: 2":                                            "price_per_ai_credit: needs price_per_credit too",
		"price_per_credit: 3; price_per_terabyte_month: 0":                  "price_per_terabyte_month: must be more than 0",
		"collectors: {contract: {enabled: true}}":                           "collectors.contract: needs organization_usage: true",
		"organization_usage: true; collectors: {rates: {interval: 1h}}":     "collectors.rates: takes only enabled",
		"organization_usage: true; collectors: {history: {enabled: false}}": "organization_usage: is read with the history, which is off",
	} {
		text := "accounts:\n" + account("a", "https://example.com", strings.Split(given, "; ")...)
		if _, err := testkit.LoadConfig[settings](t, text); !strings.Contains(fmt.Sprint(err), "accounts[0]."+want) {
			t.Errorf("%s:\n got %v\nwant %s", given, err, want)
		}
	}
}
