package costs_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const ok = http.StatusOK

func TestFromTheAccountToAWarehousesCause(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	regressed := plainDay("2026-03-10")
	regressed.Services[0].Compute, regressed.Services[0].Billed = 56, 56.5
	regressed.Hours[1].Compute = 43
	regressed.Work = append(regressed.Work, history.Work{
		Warehouse: "ETL_WH", Runner: history.Runner{Workload: "model.sessions"}, Credits: 40, Estimated: 5, Queries: 1, ExampleQueryID: "q-2",
	})
	a.put(append(plainDays("2026-02-20", "2026-03-15"), regressed)...)

	day := r.get("/cost").expect(ok, "Spend of prod Sun 15 Mar 2026, so far Read from Snowflake 20 min ago.", "Cost 23.50 credits, about 66.50 USD",
		"as usual usually 23.50 in a whole Sunday", "Snowflake may still report more for this day.").
		submit("day", "2026-03-10").expect(ok, "Cost 63.50 credits, about 186.50 USD", "2.7×", "Largest rise model.sessions ~40.00 credits, 63% of all",
		"AI_FUNCTIONS 4.00 usually 4.00 8.00", "ai_functions:llama 4.00 usually 4.00 8.00", "(idle) Running with no query. 4.00 usually 4.00 12.00",
		"(cloud services) What Snowflake bills of them. 0.50 1.50", "service:PIPE 1.00 usually 1.00 3.00", "Total 63.50 186.50",
		"Snowflake will report no more.")
	day.follow("PIPE").expect(ok, "Consumers", "SHOP.RAW.ORDERS 2.00 usually 2.00 6.00 (unknown) Snowflake has named no cause. 1.00", "Total 3.00 9.00", "Open the runbook", "!--by=user", "!(idle)", "!(cloud")
	warehouse := day.follow(cost.WarehouseService).expect(ok, "ETL_WH data 4% idle 50.00 usually 10.00 150.00 BI_WH 33% idle 6.00 usually 6.00 18.00 (cloud").
		follow("ETL_WH").expect(ok, "Cost 50.00 credits of compute, about 150.00 USD 0.80 more for cloud services", "5× usually 10.00 in a whole Tuesday",
		"02:00 7.00 credits, 21.00 USD, 1.00 idle 03:00 43.00 credits", "model.sessions 1 query q-2 ~40.00 usually 0.00 120.00 model.orders 4 queries q-1 8.00",
		"snowgauge explain --account=prod --warehouse=ETL_WH --from=2026-03-10 --to=2026-03-10 --by=user", "!role:FIN", "!Stop it")

	want := [][]string{
		{"cause", "credits", "money", "currency", "usual_credits", "estimated", "queries", "failures", "example_query_id"},
		{"model.sessions", "40", "120.00", "USD", "0", "yes", "1", "0", "q-2"}, {"model.orders", "8", "24.00", "USD", "8", "no", "4", "0", "q-1"},
		{"(idle)", "2", "6.00", "USD", "2", "no", "", "", ""},
	}
	if diff := cmp.Diff(want, warehouse.follow("Causes as CSV").records()); diff != "" {
		t.Error(diff)
	}
	warehouse.follow("Previous: Mon 9 Mar 2026").expect(ok, "ETL_WH Mon 9 Mar 2026", "as usual").follow("Next: Tue 10 Mar 2026").
		follow("Month").expect(ok, "ETL_WH March 2026, so far", "Cost 190.00", "29% more 180.00 against 140.00, over 14 days", "Mon 16 Mar has not begun").
		submit("month", "2026-02").expect(ok, "ETL_WH February 2026", "Incomplete. The history lacks 19 days", "Cost 90.00", "Thu 19 Feb is not in the history").
		follow("Sat 21 Feb").expect(ok, "ETL_WH Sat 21 Feb 2026", "The history is too short to say.")

	a.price = nil
	r.get("/cost").expect(ok, "Cost 23.50 credits Against", "!USD")
}

// breach is what the collectors know of a warehouse that has burned 30 credits since 10:00, and is still at it.
func breach(a *account, name string, metered float64) {
	a.usage.Burned = map[string]cost.Hourly{name: {testkit.At("2026-03-15 10:00").Unix(): 12, testkit.At("2026-03-15 11:00").Unix(): 18}}
	a.usage.Today = cost.Day{Date: "2026-03-15", IsKnown: true, Warehouses: []cost.Use{{Name: name, Credits: metered + 30, Unmetered: 30, Threshold: new(20.0)}}}
	a.usage.Running, a.usage.RunningAt = []cost.Warehouse{{Name: name, Size: "2X-Large", Running: 1, Burn: new(32.0)}}, now()
}

func TestTodayHasTheBreachBeforeTheHistoryHasItsHours(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	a.put(plainDay("2026-03-08"), plainDay("2026-03-15"))
	breach(a, "ETL_WH", 10.8)
	const path = "/cost?warehouse=ETL_WH&day=2026-03-15"
	r.get(path).expect(ok, "Over its daily threshold. ~40.80 of 20 credits, with cloud services.", "Running now. 2X-Large, with 1 running",
		"Cost ~40.00 credits of compute, about 120.00 USD 30.00 of it is not in the history yet", "4× usually 10.00",
		"11:00 ~18.00 credits, 54.00 USD", "(unknown) No cause is known yet. ~30.00 90.00 Total ~40.00 120.00", `ALTER WAREHOUSE "ETL_WH" SUSPEND;`)

	ran := func(hour, workload string, weight int64) history.Activity {
		return history.Activity{
			Hour: testkit.At("2026-03-15 " + hour), Warehouse: "ETL_WH", Runner: history.Runner{Workload: workload}, Queries: 1, Weight: weight,
			ExampleQueryID: "q-live",
		}
	}
	testkit.NoError(t, a.sources.History.PutActivity(t.Context(), now(), []history.Activity{
		ran("10:00", "model.sessions", 1000), ran("11:00", "model.sessions", 1000), ran("11:00", "model.orders", 2000),
	}))
	r.get(path).expect(ok, "Largest rise model.orders ~20.00 credits, 50% of all usually 8.00", "model.orders 4 queries q-live ~20.00 usually 8.00 60.00",
		"q-live ~18.00 54.00", "Total ~40.00 120.00", "!(unknown)").
		follow("Spend of prod").expect(ok, "Cost ~53.00", "model.sessions").
		follow("ETL_WH is over its daily threshold.").expect(ok, "ETL_WH Sun 15 Mar 2026")

	a.usage.Today.Warehouses[0].Threshold, a.usage.Today.Warehouses[0].Credits, a.usage.Burned = nil, 10.8, nil
	r.get(path).expect(ok, "Running now.", "Cost 10.00", "!Stop it", "!stale")
	a.usage.Collectors[0].IsStale = true
	r.get(path).expect(ok, "The history is stale.")
	r.get("/cost?day=2026-03-08").expect(ok, "!stale")
}

func TestWithoutAHistoryAPageSaysWhatToDo(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	for _, path := range []string{"/cost", "/cost?month=this", "/cost?day=yesterday&service=warehouse_metering", "/cost/teams", "/cost/teams?team=data", "/cost/savings"} {
		r.get(path).expect(ok, "There is no history yet.", "snowgauge history sync", "!0.00")
	}

	breach(a, "NEW_WH", 0)
	a.usage.Today.Services = []cost.Use{{Name: "PIPE", Credits: 12, Threshold: new(10.0)}}
	r.get("/cost?warehouse=NEW_WH").expect(ok, "There is no history yet.", "Over its daily threshold.", "Cost ~30.00", "10:00 ~12.00 credits")
	r.get("/cost?service=PIPE").expect(ok, "Over its daily threshold. 12.00 of 10 credits.", "Cost ~12.00", "(unknown) No cause is known yet. ~12.00")
	r.get("/cost").expect(ok, "Cost ~42.00")

	a.usage.Collectors[0].Problem = "denied"
	r.get("/cost").expect(ok, "The history cannot be refreshed.")
	a.usage.Collectors = nil
	r.get("/cost").expect(ok, "The history is turned off.")
}

func TestALongTableIsCutAndItsFileIsNot(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	day := func(date string, small float64) history.Day {
		d := emptyDay(date)
		d.Hours = []history.WarehouseHour{{Warehouse: "WH", Compute: 2000 + small}}
		d.Work = []history.Work{{Warehouse: "WH", Runner: history.Runner{Workload: "small"}, Credits: small}}
		for i := range 200 {
			d.Work = append(d.Work, history.Work{Warehouse: "WH", Runner: history.Runner{Workload: fmt.Sprintf("w%03d", i)}, Credits: 10})
		}
		return d
	}
	many := emptyDay("2026-03-11")
	for i := range 20 {
		many.Hours = append(many.Hours, history.WarehouseHour{Warehouse: fmt.Sprint("WH_", i), Compute: float64(1 + i), Idle: float64(1 + i)})
	}
	a.put(day("2026-03-03", 1), day("2026-03-10", 5), many)
	r.get("/cost?service=WAREHOUSE_METERING&day=2026-03-11").expect(ok, "(8 others)", "WH_7 36.00 108.00 Total 210.00").follow("WH_2").expect(ok, "Cost 3.00")
	page := r.get("/cost?warehouse=WH&day=2026-03-10").
		expect(ok, "w011 10.00 usually 10.00 30.00 small 5.00 usually 1.00 15.00 (188 others) The CSV file has each. 1,880.00 5,640.00 Total 2,005.00", "!w012")
	if records := page.follow("Causes as CSV").records(); len(records) != 202 {
		t.Errorf("the file has %d lines", len(records))
	}
}

// randomDay is whole in itself, but until it has settled its bill may lag behind its hours.
func randomDay(t *rapid.T, date time.Time) (day history.Day, credits float64) {
	day = emptyDay(date.Format(time.DateOnly))
	day.IsSettled = rapid.Bool().Draw(t, "settled")
	draw := func(name string) float64 { return float64(rapid.IntRange(0, 90_000).Draw(t, name)) / 9973 }
	var compute float64
	for _, warehouse := range []string{"ETL_WH", "BI_WH"} {
		hour := history.WarehouseHour{Warehouse: warehouse, Hour: rapid.IntRange(0, 11).Draw(t, "hour"), Idle: draw("idle")}
		hour.Compute = hour.Idle
		for i := range rapid.IntRange(0, 16).Draw(t, "workloads") {
			runner := history.Runner{Workload: []string{"", fmt.Sprint("w", i)}[min(i, 1)], Role: []string{"FIN", "ANALYST"}[i%2]}
			day.Work = append(day.Work, history.Work{Warehouse: warehouse, Runner: runner, Credits: draw("work")})
			hour.Compute += day.Work[len(day.Work)-1].Credits
		}
		day.Hours, compute = append(day.Hours, hour), compute+hour.Compute
	}
	cloud, named, unnamed, reported := draw("cloud"), draw("named"), draw("unnamed"), 1.0
	if !day.IsSettled {
		reported = rapid.SampledFrom([]float64{0, 0.5, 1}).Draw(t, "reported")
	}
	day.Consumers = []history.Consumer{{Service: "AI_FUNCTIONS", Kind: "model", Name: "llama", Credits: named}}
	day.Services = []history.Service{
		{Name: cost.WarehouseService, Compute: reported * compute, CloudServices: reported * cloud, Billed: reported * (compute + cloud)},
		{Name: "AI_FUNCTIONS", Compute: reported * (named + unnamed), Billed: reported * (named + unnamed)},
	}
	day.Storage = []history.Storage{{Database: "SHOP", Bytes: draw("bytes") * 1e11}}
	return day, max(compute, day.Services[0].Billed) + max(named, day.Services[1].Billed)
}

func TestEveryTableAddsUpAsItIsShown(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	a.put(plainDay("2026-03-01"))
	rapid.Check(t, func(rt *rapid.T) {
		day, want := randomDay(rt, testkit.At("2026-03-14"))
		a.put(day)
		period := rapid.SampledFrom([]string{"month=2026-03", "day=2026-03-14"}).Draw(rt, "period")
		page := rapid.SampledFrom([]string{
			"/cost?", "/cost?service=WAREHOUSE_METERING&", "/cost?service=AI_FUNCTIONS&", "/cost?warehouse=BI_WH&", "/cost/teams?", "/cost/teams?team=finance&",
			"/cost/teams?team=unassigned&",
		}).Draw(rt, "page")
		totals, err := r.get(page + period).expect(ok).totals()
		if err != nil {
			rt.Fatal(err)
		}
		if period == "month=2026-03" {
			want += 23.5
		}
		if off := float64(totals["Causes"]) - 100*want; page == "/cost?" && (off > 0.501 || off < -0.501) {
			rt.Fatalf("the total is %d hundredths, want %f credits", totals["Causes"], want)
		}
		for _, title := range []string{"Services", "Warehouses", "Hours"} {
			if total, isShown := totals[title]; isShown && total != totals["Causes"] {
				rt.Fatalf("the totals differ: %v", totals)
			}
		}
	})
}
