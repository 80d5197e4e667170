package status_test

import (
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/budget"
	"github.com/snowgauge/snowgauge/internal/web/status"
)

func TestATeamsBudgetIsHeldAgainstAllOfItsAccounts(t *testing.T) {
	month := func(team string, toDate, forecast float64) budget.Status {
		return budget.Status{
			Team: team, Budget: new(100.0), Month: budget.Month{ToDate: &budget.Amount{Credits: toDate}, Forecast: &budget.Amount{Credits: forecast}},
		}
	}
	account := func(name string, budgets ...budget.Status) status.Account {
		history := cost.Collector{Name: "history", ReadAt: now()}
		return status.Account{Account: cost.Account{Name: name, Now: now(), Collectors: []cost.Collector{history}}, Budgets: budgets}
	}
	page, text := drawPage(t, status.Page{Now: now(), Root: "/gauge/", Accounts: []status.Account{
		account("a", month("heading", 10, 60), month("spent", 70, 90), month("within", 10, 50)),
		account("b", month("heading", 20, 60), month("spent", 40, 90), month("within", 10, 50)),
		account("c", budget.Status{Team: "unknown", Budget: new(1.0)}),
	}})
	expect(t, text, "Team heading is heading over its budget. The forecast is 120.00 of 100 credits.", "!Team within", "!Team unknown",
		"Team spent has spent its budget. 110.00 of 100 credits this month.", "Teams' budgets cannot be checked. The history of c lacks", "!history of a")
	expect(t, page, `href="/gauge/cost/teams?account=b&amp;team=heading">Cost`, `href="/gauge/cost/teams?account=a&amp;team=spent">Cost`)
}
