package chargeback_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/team"
)

// names has some that need quoting in YAML, or that YAML would take for something else.
var names = map[string][]string{
	team.Warehouse: {"BI_WH", "ETL_WH", `it's "odd": #1`, "true"},
	team.Workload:  {"model.shop.a", "tableau:1, 2", "role:ANALYST"},
	team.User:      {"ANN", "bob@example.com", "007"},
	team.Role:      {"ANALYST", "USER$ANN", `"quoted"`},
	team.Database:  {"SHOP", "a.b", "USER$ANN", " spaced "},
}

var kinds = []string{team.Warehouse, team.Workload, team.User, team.Role, team.Database}

// drawDay draws views that need not agree, as those of a day that has not settled. It returns the
// billed credits in thousandths, and their money in hundredths of a cent.
func drawDay(t *rapid.T, priceOf map[string]int) (d history.Day, credits, money int) {
	amount := func() float64 { return float64(rapid.IntRange(0, 50_000).Draw(t, "credits")) / 997 }
	someOf := func(kind string) string { return rapid.SampledFrom(append([]string{""}, names[kind]...)).Draw(t, kind) }
	for _, warehouse := range names[team.Warehouse][:rapid.IntRange(0, 4).Draw(t, "warehouses")] {
		hour := history.WarehouseHour{Warehouse: warehouse, Idle: amount(), CloudServices: amount() / 5}
		hour.Compute = hour.Idle
		for i := range rapid.IntRange(0, 4).Draw(t, "runners") {
			w := history.Work{
				Warehouse: warehouse, Runner: history.Runner{Workload: someOf(team.Workload), User: someOf(team.User), Role: someOf(team.Role)},
				Pattern: fmt.Sprint(i), Credits: amount(), CloudServices: amount() / 20, Queries: int64(i),
			}
			d.Work, hour.Compute = append(d.Work, w), hour.Compute+w.Credits
		}
		d.Hours = append(d.Hours, hour)
	}
	for i := range rapid.IntRange(0, 3).Draw(t, "consumers") {
		d.Consumers = append(d.Consumers,
			history.Consumer{Service: "PIPE", Kind: "pipe", Database: someOf(team.Database), Name: fmt.Sprint(i), Credits: amount()},
			history.Consumer{Service: "CORTEX_AGENTS", Kind: "agent", Database: someOf(team.Database), Name: fmt.Sprint(i), Credits: amount()},
			history.Consumer{Service: "CORTEX_AGENTS", Kind: history.KindUser, Name: names[team.User][i], Credits: amount()})
	}
	for _, service := range []string{cost.WarehouseService, "PIPE", "CORTEX_AGENTS"}[rapid.IntRange(0, 1).Draw(t, "unreported"):] {
		compute, cloud := rapid.IntRange(-100, 400_000).Draw(t, "compute"), rapid.IntRange(0, 20_000).Draw(t, "cloud")
		bill := compute + cloud - rapid.IntRange(0, 20_000).Draw(t, "rebate")
		d.Services = append(d.Services, history.Service{
			Name: service, Compute: float64(compute) / 1000, CloudServices: float64(cloud) / 1000, Billed: float64(bill) / 1000,
		})
		credits, money = credits+bill, money+bill*priceOf[service]
	}
	// 28 TB for one day of February are a terabyte-month, at 23.
	for _, database := range names[team.Database][:rapid.IntRange(0, 4).Draw(t, "databases")] {
		thousandths := rapid.IntRange(0, 5000).Draw(t, "stored")
		d.Storage, money = append(d.Storage, history.Storage{Database: database, Bytes: float64(thousandths) / 1000 * 28 * (1 << 40)}), money+thousandths*230
	}
	return d, credits, money
}

func drawTeams(t *rapid.T) (text string) {
	for i, kind := range kinds {
		for j, name := range names[kind] {
			if rapid.Bool().Draw(t, "is claimed") {
				text += fmt.Sprintf("- name: t%d%d\n  %s\n", i, j, team.Claim{Kind: kind, Name: name}.Line())
			}
		}
		if rapid.IntRange(0, 5).Draw(t, "rest") == 5 {
			text += fmt.Sprintf("- {name: rest%d, %ss: ['*']}\n", i, kind)
		}
	}
	return text
}

// checkSums counts in whole units, so that sums are exact.
func checkSums(t *rapid.T, s chargeback.Statement, perCredit float64) {
	units := func(amount, per float64) int {
		if math.Abs(amount*per-math.Round(amount*per)) > 0.01 {
			t.Fatalf("%v is not rounded", amount)
		}
		return int(math.Round(amount * per))
	}
	credits, cents := units(s.BilledCredits, perCredit), units(*s.Money, 100)
	for _, owner := range s.Teams {
		ownCredits, ownCents := units(owner.Credits, perCredit), units(*owner.Money, 100)
		credits, cents = credits-ownCredits, cents-ownCents
		for _, l := range owner.Lines {
			ownCredits, ownCents = ownCredits-units(l.Credits, perCredit), ownCents-units(*l.Money, 100)
			if strings.Contains(l.Name, "ANN") {
				t.Fatalf("%+v names a person", l)
			}
		}
		if ownCredits != 0 || ownCents != 0 {
			t.Fatalf("the lines of %s miss it by %d units and %d cents", owner.Name, ownCredits, ownCents)
		}
	}
	if credits != 0 || cents != 0 {
		t.Fatalf("the teams miss the bill by %d units and %d cents", credits, cents)
	}
}

func TestTeamsSumToTheBillAndRoundedMoneyToTheRoundedTotalUnderAnyClaims(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r, prices := newRig(outer), map[time.Time]*cost.Price{}
		r.prices = func(date time.Time) *cost.Price { return prices[date] }
		var credits, money int
		for day := range rapid.IntRange(1, 3).Draw(t, "days") {
			tenths, aiTenths := rapid.IntRange(1, 50).Draw(t, "price"), rapid.IntRange(1, 50).Draw(t, "AI price")
			prices[date(day+1)] = &cost.Price{Currency: "USD", PerCredit: float64(tenths) / 10, PerAICredit: new(float64(aiTenths) / 10), PerTerabyteMonth: new(23.0)}
			d, dayCredits, dayMoney := drawDay(t, map[string]int{cost.WarehouseService: tenths, "PIPE": tenths, "CORTEX_AGENTS": aiTenths})
			r.put(day+1, d)
			credits, money = credits+dayCredits, money+dayMoney
		}
		teams := drawTeams(t)
		s := r.statement(teams)
		if cents := math.Round(float64(money) / 100); s.BilledCredits != float64(credits)/1000 || *s.Money != cents/100 {
			t.Fatalf("%v credits and %v USD, want %d thousandths and %v cents", s.BilledCredits, *s.Money, credits, cents)
		}
		checkSums(t, s, 1e9)
		checkSums(t, s.Hundredths(), 100)
		for _, owner := range s.Teams {
			for _, day := range s.ByDay {
				owner.Credits -= day.Credits[owner.Name]
			}
			if math.Abs(owner.Credits) > 1e-7 {
				t.Fatalf("the days of %s miss it by %v", owner.Name, owner.Credits)
			}
		}
		for _, item := range s.Unclaimed[:min(len(s.Unclaimed), 2)] {
			claimed := r.statement(teams + "- name: new\n  " + item.Claim + "\n")
			for _, left := range claimed.Unclaimed {
				if left.Claim == item.Claim {
					t.Fatalf("%s does not claim %+v", item.Claim, item)
				}
			}
			if item.IsPersonal != (item.Kind == team.User || strings.Contains(item.Name, "USER$")) {
				t.Fatalf("%+v", item)
			}
		}
	})
}
