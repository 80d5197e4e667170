package organization

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
)

// bought is an item of a contract.
func bought(contract, kind, from, to string) string {
	return fmt.Sprintf(`INSERT INTO OU.CONTRACT_ITEMS (CONTRACT_NUMBER, CONTRACT_ITEM, START_DATE, END_DATE, CURRENCY, AMOUNT)
		VALUES ('%s', '%s', '%s', '%s', 'USD', 1);`, contract, kind, from, to)
}

// held is a contract's capacity on some days up to the last. In the expression, back counts the days from there.
func held(contract, last string, days int, capacity string) string {
	return fmt.Sprintf(`INSERT INTO OU.REMAINING_BALANCE_DAILY (CONTRACT_NUMBER, DATE, CURRENCY, CAPACITY_BALANCE)
		SELECT '%s', DATEADD(day, -back, '%s'::DATE), 'USD', %s FROM (SELECT SEQ4() AS back FROM TABLE(GENERATOR(ROWCOUNT => %d)));`,
		contract, last, capacity, days)
}

func TestTheContractsOutlook(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Options{})
	// From 12 March to 30 June there are 110 days.
	const ends = "The contract ends on 2026-06-30. "
	year, steady := bought("1", "Capacity", "2025-07-01", "2026-06-30"), held("1", "2026-03-12", 60, "5000 + 100 * back")
	const runsOut = "alert: " + ends + "5,000.00 USD was left on 2026-03-12. At 100.00 USD a day, it runs out around 2026-05-01, 6,000.00 USD short."
	const lasts = ends + "11,000.00 USD was left on 2026-03-12. At 100.00 USD a day, it lasts."
	const awaited = "Snowflake has yet to report the balance after the latest purchase."
	for _, c := range []struct{ name, script, want string }{
		{"it runs out", year + steady, runsOut},
		{"it lasts to the day", year + held("1", "2026-03-12", 60, "11000 + 100 * back"), lasts},
		{"free usage and rollover count, and the others do not", year + steady + `UPDATE OU.REMAINING_BALANCE_DAILY
			SET FREE_USAGE_BALANCE = 2000, ROLLOVER_BALANCE = 4000, MARKETPLACE_CAPACITY_DRAWDOWN_BALANCE = 900, ON_DEMAND_CONSUMPTION_BALANCE = -50`, lasts},
		{"only four weeks count", year + held("1", "2026-03-12", 60, "5000 + 100 * back + 900 * GREATEST(back - 29, 0)"), runsOut},
		{"free usage that expires is not spent", year + held("1", "2026-03-12", 60, "11000 + 100 * back") +
			`UPDATE OU.REMAINING_BALANCE_DAILY SET FREE_USAGE_BALANCE = 7000 WHERE DATE < '2026-03-01'`, lasts},
		{"free usage that is drawn on is", year + held("1", "2026-03-12", 60, "4000") +
			`UPDATE OU.REMAINING_BALANCE_DAILY SET FREE_USAGE_BALANCE = 1000 + 100 * DATEDIFF(day, DATE, '2026-03-12'::DATE)`, runsOut},
		{"a day without a row", year + steady + `DELETE FROM OU.REMAINING_BALANCE_DAILY WHERE DATE = '2026-03-01'`, runsOut},
		{
			"the latest days are not whole", year + steady + held("1", "2026-03-15", 3, "5000"),
			"alert: " + ends + "5,000.00 USD was left on 2026-03-15. At 100.00 USD a day, it runs out around 2026-05-04, 5,700.00 USD short.",
		},
		{
			"more was bought", year + bought("1", "Additional Capacity", "2026-03-05", "2026-06-30") +
				held("1", "2026-03-12", 60, "5000 + 100 * back + IFF(back <= 7, 6000, 0)"), lasts,
		},
		{"more was bought since the last balance", year + steady + bought("1", "additional capacity", "2026-03-14", "2026-06-30"), ends + awaited},
		{
			"two contracts", bought("2", "capacity", "2025-07-01", "2026-05-31") + year +
				held("1", "2026-03-12", 60, "8000 + 70 * back") + held("2", "2026-03-12", 60, "3000 + 30 * back"), lasts,
		},
		{
			"what has not begun, is free or is over sets no end", year + steady + bought("1", "Capacity", "2026-07-01", "2027-06-30") +
				bought("1", "Free Usage", "2026-03-14", "2026-12-31") + bought("0", "Capacity", "2024-07-01", "2025-06-30") + held("0", "2026-03-12", 60, "999"), runsOut,
		},
		{"just renewed", bought("2", "Capacity", "2026-03-14", "2027-03-13") + steady, "The contract ends on 2027-03-13. " + awaited},
		{
			"renewed, and what was left is lost", bought("1", "Capacity", "2026-03-08", "2027-03-07") + held("1", "2026-03-12", 60, "50000 + 100 * back + IFF(back > 4, 9e4, 0)"),
			"The contract ends on 2027-03-07. 50,000.00 USD was left on 2026-03-12. Too few days are known for a forecast.",
		},
		{
			"used up", year + held("1", "2026-03-12", 60, "GREATEST(100 * (back - 10) - 30, 0)"),
			"alert: " + ends + "Its balance was used up on 2026-03-02. At 100.00 USD a day, the rest of the term costs 11,000.00 USD.",
		},
		{"used up for as long as is known", year + held("1", "2026-03-12", 5, "0"), "alert: " + ends + "Its balance was used up on 2026-03-08. Too few days are known for a forecast."},
		{"nothing is spent", year + held("1", "2026-03-12", 60, "10"), ends + "10.00 USD was left on 2026-03-12. At 0.00 USD a day, it lasts."},
		{
			"ended", bought("1", "Capacity", "2025-02-01", "2026-01-31") + held("1", "2026-01-31", 60, "0") + held("7", "2026-03-12", 30, "0"),
			"The contract ended on 2026-01-31. 0.00 USD was left on 2026-01-31.",
		},
		{"on demand", held("1", "2026-03-12", 60, "0") + bought("1", "Free Usage", "2026-01-01", "2026-12-31"), "none"},
		{"a reseller's customer", "SELECT 1", "ORGANIZATION_USAGE.REMAINING_BALANCE_DAILY has no rows"},
		{"stalled", year + held("1", "2026-03-07", 60, "5000"), "ORGANIZATION_USAGE.REMAINING_BALANCE_DAILY has no rows after 2026-03-07"},
		{"a balance without a contract", steady, "there is a balance, but ORGANIZATION_USAGE.CONTRACT_ITEMS has no capacity"},
		{
			"a contract without a balance", bought("2", "Capacity", "2026-03-01", "2027-02-28") + steady,
			"ORGANIZATION_USAGE.REMAINING_BALANCE_DAILY, for the contract in force, has no rows after 2026-03-01",
		},
		{
			"two currencies", year + "UPDATE OU.CONTRACT_ITEMS SET CURRENCY = 'EUR';" + steady + bought("2", "Capacity", "2025-08-01", "2026-06-30"),
			"the contracts are in EUR and in USD, which cannot be added up",
		},
	} {
		r.run("DELETE FROM OU.CONTRACT_ITEMS; DELETE FROM OU.REMAINING_BALANCE_DAILY;" + c.script)
		got := "none"
		if contract, err := readContract(t.Context(), r.send, r.clock.Now()); err != nil {
			got, _, _ = strings.Cut(err.Error(), ". Fix: ")
		} else if contract != nil {
			if got = contract.Outlook(r.clock.Now()); contract.IsRunningOut() {
				got = "alert: " + got
			}
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}
