package costs_test

import (
	"fmt"
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// In a plain day, data has ETL_WH's 10, all 0.5 of cloud services and a pipe's 2. finance has its 3 and three quarters of BI_WH's idle 2.
func TestFromTheTeamsToOnesLinesCausesAndBudget(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	a.put(plainDays("2026-02-01", "2026-03-15")...)
	testkit.NoError(t, a.budgets.Refresh(t.Context()))

	teams := r.get("/cost?month=2026-02").follow("Teams").expect(ok, "Teams of prod February 2026", "Billed 658.00 credits, about 1,890.00 USD with storage",
		"data 350.00 1,078.00 finance 126.00 378.00 unassigned 182.00 434.00 Total 658.00 1,890.00", "Unassigned 28%",
		"ANALYST role roles: [ANALYST] 42.00 126.00", "Total 182.00 434.00", "Snowflake will report no more.", "!Incomplete", "!budget")
	data := teams.follow("data").expect(ok, "ETL_WH queries 224.00 672.00", "ETL_WH idle 56.00 168.00", "SHOP storage 1.00 terabyte-months 28.00",
		"Total 350.00 1,078.00", "model.orders 112 queries q-1 224.00 672.00", "Sat 28 Feb 12.50 credits, 37.50 USD", "!role:FIN")
	for _, record := range data.follow("Lines of its bill as CSV").records()[1:] {
		if record[3] != "data" {
			t.Errorf("the file of data has %q", record)
		}
	}
	t.Log("A team's causes add up to its bill, also where it shares the idle time of a warehouse that no team owns.")
	data.expect(ok, "(idle) Running with no query. 56.00 168.00", "no known cause. 14.00 42.00 Total 350.00 1,050.00")
	teams.follow("finance").expect(ok, "84.00 credits, 67% of all", "(idle) Running with no query. 42.00 126.00 Total 126.00 378.00")
	teams.follow("unassigned").expect(ok, "(idle) Running with no query. 14.00 42.00 Total 182.00 434.00")
	data.follow("ETL_WH").expect(ok, "ETL_WH February 2026", "Cost 280.00")

	r.get("/cost/teams").expect(ok, "Incomplete: the month is not over", "Heading over budget 1 of 2",
		"Heading for 387.50 this month, over its budget of 300", "Heading for 139.50 this month, within its budget of 500").
		follow("data").expect(ok, "Month-end forecast 387.50 credits, about 1,162.50 USD 87.50 over its budget of 300").
		follow("Sat 14 Mar").expect(ok, "data Sat 14 Mar 2026", "Its share of the bill 12.50", "as usual")

	t.Log("A team has one budget for all accounts.")
	other := r.addAccount("test")
	other.put(plainDays("2026-03-01", "2026-03-15")...)
	testkit.NoError(t, other.budgets.Refresh(t.Context()))
	r.get("/cost/teams").submit("account", "test").expect(ok, "Teams of test March 2026", "Its month's budget of 300 is spent, in 2 accounts")
}

func TestSavingsHaveTheirEvidenceAndAreFoundFromTheirWarehouse(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	a.put(plainDay("2026-03-15"))
	a.advice = savings.Advice{
		Currency: "USD", From: "2026-02-14", To: "2026-03-13", Weeks: 4, Notes: []string{"Tables were not looked at."},
		Completeness: history.Completeness{Days: 28, ReadAt: now()},
		Savings: []savings.Saving{
			{
				Kind: savings.KindAutoSuspend, Subject: "ETL_WH", Warehouse: "ETL_WH", Team: "data", CreditsPerMonth: new(60.004), MoneyPerMonth: new(180.01),
				Evidence: "It idles.", Statement: `ALTER WAREHOUSE "ETL_WH" SET AUTO_SUSPEND = 60;`,
			},
			{Kind: savings.KindUnusedTable, Subject: "SHOP.OLD", Team: "data", MoneyPerMonth: new(23.0), Evidence: "Nobody reads it."},
			{Kind: savings.KindSpilling, Subject: "role:FIN", Warehouse: "BI_WH", Team: "finance", Evidence: "It spills."},
		},
	}
	r.get("/cost/savings").expect(ok, "Could save ~203.01 USD a month (60.00 credits)", "Tables were not looked at.", "from 2026-02-14 to 2026-03-13",
		`Suspend sooner: ETL_WH for team data ~180.01 USD a month 60.00 credits It idles. ALTER WAREHOUSE "ETL_WH" SET AUTO_SUSPEND = 60;`,
		"~23.00 USD a month Nobody reads it.", "on BI_WH for team finance no figure It spills.", "data 2 changes ~60.00 203.01")
	r.get("/cost?warehouse=ETL_WH").expect(ok, "Could save ~180.01 USD a month (60.00 credits)", "!SHOP.OLD", "!Spills").
		follow("Suspend sooner: ETL_WH").expect(ok, "It idles.", "!It spills.")
	r.get("/cost").expect(ok, "Saves up to 180.01 USD (60.00 credits) a month.", "Saves up to 23.00 USD a month.")

	for i := range 50 {
		a.advice.Savings = append(a.advice.Savings, savings.Saving{
			Kind: savings.KindFailing, Subject: fmt.Sprint("w", i), Team: "finance", CreditsPerMonth: new(2.0), MoneyPerMonth: new(6.0),
		})
	}
	page := r.get("/cost/savings").expect(ok, "Could save ~503.01 USD", "w26", "!w27", "23 more would save 138.00 USD (46.00 credits) a month.")
	if records := page.follow("Savings as CSV").records(); len(records) != 54 {
		t.Errorf("the file has %d lines", len(records))
	}
}

func TestRoundingLeavesNoLinesOfZeros(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	day := plainDay("2026-03-01")
	day.Consumers[0].Credits = 2.9999 // of the service's 3
	day.Work[1].Credits, day.Work[2].Credits = 3.003, 0.997
	a.put(day)
	r.get("/cost?day=2026-03-01").expect(ok, "pipe:SHOP.RAW.ORDERS 3.00 9.00", "!service:PIPE")
	r.get("/cost/teams?day=2026-03-01&team=finance").expect(ok, "(idle) Running with no query. 1.50", "!(the rest)")
}
