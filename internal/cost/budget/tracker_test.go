package budget_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/budget"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/team"
)

const day = 24 * time.Hour

// rig is a tracker on a real history, in which finance owns FIN_WH and nobody owns the pipes.
type rig struct {
	*testkit.Rig
	*budget.Tracker
	clock *testkit.Clock
	price *cost.Price
	// divided counts the days that were divided among the teams.
	divided int
}

func newRig(t *testing.T, now string) *rig {
	r := &rig{clock: testkit.NewClock(testkit.At(now))}
	r.Rig = testkit.NewRig(t, r.clock)
	teams := testkit.MustLoadConfig[struct {
		Teams team.List `yaml:"teams"`
	}](t, "teams: [{name: finance, warehouses: [FIN_WH], monthly_budget_credits: 900}, {name: far, accounts: [dev]}]").Teams
	past := history.NewAccount(r.Storage, "prod", "acme-prod")
	prices := func(*history.View) cost.PriceList { return func(time.Time) *cost.Price { return r.price } }
	charger := chargeback.New(past, "prod", teams, prices, r.clock.Now)
	r.Tracker = &budget.Tracker{
		Account: "prod", Teams: teams, History: past, Clock: r.clock, Prices: prices, MaxAge: 2 * time.Hour,
		Divide: func(ctx context.Context, period cost.Period) ([]chargeback.Day, error) {
			days, err := charger.Days(ctx, period)
			r.divided += len(days)
			return days, err
		},
		Causes: func() map[string][]cost.Cause { return nil },
	}
	return r
}

// read stores days as if they were read now, each with those credits of finance and 1 of pipes.
func (r *rig) read(from, to string, credits float64) {
	for date := range (cost.Period{From: testkit.At(from), To: testkit.At(to)}).Dates() {
		testkit.NoError(r.T, r.History.Put(r.T.Context(), history.Day{
			Coverage: history.Coverage{Date: date, ReadAt: r.clock.Now(), IsSettled: r.clock.Now().Sub(date) >= 84*time.Hour},
			Services: []history.Service{{Name: cost.WarehouseService, Compute: credits, Billed: credits}, {Name: "PIPE", Compute: 1, Billed: 1}},
			Hours:    []history.WarehouseHour{{Warehouse: "FIN_WH", Compute: credits, Idle: credits}},
		}))
	}
	testkit.NoError(r.T, r.Refresh(r.T.Context()))
}

// expect compares finance's month to date and forecast, of which one that is absent is written "-".
func (r *rig) expect(want string) {
	r.T.Helper()
	samples := testkit.Scrape(r.T, budget.Metrics{r.Tracker})
	var got []any
	for _, name := range []string{"credits_month_to_date", "month_forecast_credits"} {
		if value, isThere := samples["snowflake_team_"+name+`{account="prod", team="finance"}`]; isThere {
			got = append(got, value)
		} else {
			got = append(got, "-")
		}
	}
	r.Expect("the month and its forecast at "+r.clock.Now().Format(time.DateTime), fmt.Sprintf("%v %v", got...), want)
}

func TestEachTeamOfTheAccountHasItsMonthInCreditsAndMoney(t *testing.T) {
	r := newRig(t, "2026-03-10 12:00")
	r.price = &cost.Price{Currency: "EUR", PerCredit: 3, ByService: map[string]float64{"PIPE": 2}}
	r.read("2026-02-20", "2026-03-02", 100)
	r.read("2026-03-03", "2026-03-09", 10)
	r.read("2026-03-10", "2026-03-10", 4)
	const finance, rest = `{account="prod", team="finance"}`, `{account="prod", team="unassigned"}`
	const financeMoney, restMoney = `{account="prod", currency="EUR", team="finance"}`, `{account="prod", currency="EUR", team="unassigned"}`
	testkit.Scrape(t, budget.Metrics{r.Tracker}).Expect(t, "snowflake_team_", testkit.Samples{
		"snowflake_team_credits_month_to_date" + finance: 2*100 + 7*10 + 4, "snowflake_team_credits_month_to_date" + rest: 10,
		"snowflake_team_month_forecast_credits" + finance: 2*100 + 29*10, "snowflake_team_month_forecast_credits" + rest: 31,
		"snowflake_team_money_month_to_date" + financeMoney: 3 * 274, "snowflake_team_money_month_to_date" + restMoney: 2 * 10,
		"snowflake_team_month_forecast_money" + financeMoney: 3 * 490, "snowflake_team_month_forecast_money" + restMoney: 2 * 31,
		"snowflake_team_monthly_budget_credits" + finance: 900,
	})
}

func TestAMissingDayOrAStaleHistoryGivesNoFigure(t *testing.T) {
	r := newRig(t, "2026-03-04 12:00")
	r.expect("- -")
	r.read("2026-03-02", "2026-03-04", 10)
	r.expect("- -")
	r.read("2026-03-01", "2026-03-01", 10)
	r.expect("40 -") // the forecast needs the end of February
	r.read("2026-02-25", "2026-02-28", 10)
	r.expect("40 310")

	r.clock.Advance(2 * time.Hour)
	r.expect("40 310")
	r.clock.Advance(time.Second)
	r.expect("- -")

	t.Log("A day that was last read at its noon stays unknown, although later ones are read.")
	r.clock.Set(testkit.At("2026-03-05 12:00"))
	r.read("2026-03-05", "2026-03-05", 10)
	r.expect("- -")
	r.read("2026-03-04", "2026-03-04", 10)
	r.expect("50 310")
}

func TestTheDaysBeforeAnAccountBeganAreNotMissing(t *testing.T) {
	r := newRig(t, "2026-03-20 12:00")
	testkit.NoError(t, r.History.PutBeginning(t.Context(), testkit.At("2026-03-18")))
	r.read("2026-03-18", "2026-03-20", 10)
	r.expect("30 140") // 14 days like its first two
}

func TestTheMonthRollsOverWithoutARead(t *testing.T) {
	r := newRig(t, "2026-03-31 23:00")
	r.read("2026-03-01", "2026-03-31", 10)
	r.expect("310 310")
	r.clock.Set(testkit.At("2026-04-01 00:00"))
	r.expect("0 300")
	r.clock.Set(testkit.At("2026-04-01 01:01"))
	r.expect("- -")
}

func TestASettledDayIsDividedAgainOnlyIfItOrItsPriceHasChanged(t *testing.T) {
	r := newRig(t, "2026-03-10 13:00")
	r.read("2026-03-01", "2026-03-10", 10)
	next := func(what string, from string, credits float64, want int) {
		t.Helper()
		r.divided = 0
		r.clock.Advance(time.Hour)
		r.read(from, from, credits)
		r.Expect("days divided "+what, r.divided, want)
	}
	next("after today's read", "2026-03-10", 11, 3)
	r.expect("101 311")
	next("after a settled day's", "2026-03-02", 50, 4)
	r.expect("141 351")
	r.price = &cost.Price{Currency: "USD", PerCredit: 2}
	next("at a new price", "2026-03-10", 11, 10)
	r.Expect("the money", r.Statuses()[0].ToDate.Money, 282.0)
}

func TestAForecastRepeatsTheLastWeekAndTheTeamsAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := testkit.At("2027-12-01").Add(time.Duration(rapid.IntRange(0, 130*24).Draw(t, "hours")) * time.Hour)
		today, past := cost.DateOf(now), budget.Past{Days: map[time.Time]chargeback.Day{}}
		for back := -3; back <= 31; back++ {
			date := today.Add(-time.Duration(back) * day)
			past.Days[date] = chargeback.Day{Date: date, Credits: map[string]float64{"a": float64(rapid.IntRange(0, 500).Draw(t, "credits")), "b": 1}}
		}
		var toDate, forecast, billed float64
		for date := today.AddDate(0, 0, 1-today.Day()); date.Month() == today.Month(); date = date.Add(day) {
			like := date
			for !like.Before(today) {
				like = like.Add(-7 * day)
			}
			credits := past.Days[like].Credits["a"]
			if !date.After(today) {
				actual := past.Days[date].Credits["a"]
				credits, toDate, billed = max(credits, actual), toDate+actual, billed+actual+1
			}
			forecast += credits
		}
		a, b := past.At(now, "a"), past.At(now, "b")
		if a.ToDate.Credits != toDate || a.ToDate.Credits+b.ToDate.Credits != billed || math.Abs(a.Forecast.Credits-forecast) > 1e-9 {
			t.Fatalf("got %v and %v, want %v and %v", a.ToDate, a.Forecast, toDate, forecast)
		}
	})
}

func TestABudgetIsComparedWithAllAccountsTogether(t *testing.T) {
	in := func(currency string, toDate, forecast *budget.Amount) budget.Status {
		return budget.Status{Team: "a", Budget: new(900.0), Currency: currency, Month: budget.Month{ToDate: toDate, Forecast: forecast}}
	}
	half := in("USD", &budget.Amount{Credits: 450, Money: 900}, &budget.Amount{Credits: 500})
	sum := budget.Together([]budget.Status{half, half})
	if *sum.Budget != 900 || sum.ToDate.Money != 1800 || sum.IsSpent() || !sum.IsHeadingOver() || half.IsHeadingOver() {
		t.Errorf("two halves are %+v", sum)
	}
	if sum = budget.Together([]budget.Status{half, in("EUR", half.ToDate, nil), half}); sum.Forecast != nil || sum.Currency != "" || !sum.IsSpent() {
		t.Errorf("with another currency and no forecast: %+v", sum)
	}
}
