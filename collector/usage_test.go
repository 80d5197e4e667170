package collector_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func TestUsageIsWhatTheGaugesShow(t *testing.T) {
	r := newRig(t, "2026-03-31 22:00", "warehouses", "thresholds", "credits", "warehouse_credits")
	r.bill(`('PIPE', '2026-03-31', 11), ('BACKUP', '2026-03-31', 0.5), ('WAREHOUSE_METERING', '2026-03-31', 90), ('AI_SERVICES', '2026-03-31', 200),
		('PIPE', '2026-03-01', 2.5), ('PIPE', '2026-03-10', 2), ('PIPE', '2026-03-17', 4)`)
	r.meter(`('ETL_WH', '2026-03-31 01:00:00', 50), ('BI', '2026-03-31 01:00:00', 60), ('WH', '2026-03-30 01:00:00', 0.4)`)
	r.Run(`CREATE WAREHOUSE BI WAREHOUSE_SIZE = SMALL GENERATION = '1' AUTO_SUSPEND = 0; CREATE WAREHOUSE ASLEEP INITIALLY_SUSPENDED = TRUE;
		CREATE WAREHOUSE ETL_WH WAREHOUSE_SIZE = X4LARGE GENERATION = '1' AUTO_SUSPEND = 0 SANDBOX_RUNNING = 3 SANDBOX_QUEUED = 2`)
	config := []string{
		"thresholds: {services: {PIPE: 10, BACKUP: 0, WAREHOUSE_METERING: 100}, warehouses: {ETL_WH: 40}}",
		"monthly_budget_credits: 300", "price_per_credit: 3",
	}
	r.open(account("a", r.URL, config...))
	if before := r.usage(); before.Today.IsKnown || before.Month != nil || before.History != nil || before.Own != nil || !before.Collectors[0].IsStale {
		t.Errorf("before any read: %+v", before)
	}
	r.start(config...)
	r.runUntil("2026-03-31 22:01")

	got, read := r.usage(), at("2026-03-31 22:00")
	if first := (cost.DayTotal{Date: "2026-03-02"}); len(got.History) != 30 || got.History[0] != first || got.History[29].Credits != 301.5 {
		t.Errorf("history: %v", got.History)
	}
	hour := read.Unix()
	if burned := got.Burned; math.Abs(burned["BI"][hour]-2.0/60)+math.Abs(burned["ETL_WH"][hour]-128.0/60) > 1e-9 {
		t.Errorf("burned in a minute: %v", burned)
	}
	got.History, got.Burned = nil, nil
	got.Today.Warehouses = slices.DeleteFunc(got.Today.Warehouses, func(u cost.Use) bool { return u.Name == "WH" }) // the burst's own
	price := &cost.Price{PerCredit: 3, Currency: "USD"}
	want := cost.Account{
		Name: "a", Now: at("2026-03-31 22:01"), ReadAt: read,
		Today: cost.Day{
			Date: "2026-03-31", IsKnown: true, HasRows: true, Total: 301.5, Price: price,
			Services: []cost.Use{
				{Name: "BACKUP", Credits: 0.5, Threshold: new(0.0), IsThresholdInConfig: true, Usual: new(0.0)},
				{Name: "PIPE", Credits: 11, Threshold: new(10.0), IsThresholdInConfig: true, Usual: new(1.0)}, // of 0, 0, 2 and 4
				{Name: "WAREHOUSE_METERING", Credits: 90, Threshold: new(100.0), IsThresholdInConfig: true, Usual: new(0.0)},
				{Name: "AI_SERVICES", Credits: 200, Usual: new(0.0)},
			},
			Warehouses: []cost.Use{
				{Name: "BI", Team: "unassigned", Credits: 60.033333333, Unmetered: 0.033333333},
				{Name: "ETL_WH", Team: "etl", Credits: 52.133333333, Unmetered: 2.133333333, Threshold: new(40.0), IsThresholdInConfig: true},
			},
		},
		Yesterday: cost.Day{
			Date: "2026-03-30", IsKnown: true, Price: price,
			Services: []cost.Use{
				{Name: "AI_SERVICES", Usual: new(0.0)},
				{Name: "BACKUP", Threshold: new(0.0), IsThresholdInConfig: true, Usual: new(0.0)},
				{Name: "PIPE", Threshold: new(10.0), IsThresholdInConfig: true, Usual: new(0.0)},
				{Name: "WAREHOUSE_METERING", Threshold: new(100.0), IsThresholdInConfig: true, Usual: new(0.0)},
			},
			Warehouses: []cost.Use{{Name: "WH", Team: "unassigned", Credits: 0.4}},
		},
		Month: &cost.Month{ToDate: 310, Forecast: new(310.0), Budget: new(300.0), Money: 930, ForecastMoney: 930},
		Running: []cost.Warehouse{
			{Name: "ETL_WH", Team: "etl", Size: "4X-Large", Clusters: 1, Running: 3, Queued: 2, Burn: new(128.0), BurnLimit: new(32.0)},
			{Name: "BI", Team: "unassigned", Size: "Small", Clusters: 1, Burn: new(2.0), BurnLimit: new(32.0)},
		},
		RunningAt: at("2026-03-31 22:01"),
		Own:       &cost.OwnCost{Warehouse: "WH", Yesterday: 0.4, IsDedicated: true},
		Collectors: []cost.Collector{
			{Name: "warehouses", ReadAt: at("2026-03-31 22:01"), Interval: time.Minute, MaxAge: 5 * time.Minute},
			{Name: "credits", ReadAt: read, Interval: time.Hour, MaxAge: 2 * time.Hour},
			{Name: "warehouse_credits", ReadAt: read, Interval: time.Hour, MaxAge: 2 * time.Hour},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	r.Stop()
	r.Clock.Set(at("2026-04-01 00:01"))
	if got := r.usage(); !got.IsStale || !got.IsRunningStale || got.Today.IsKnown || got.Today.Services != nil || got.Yesterday.Total != 301.5 || got.Month != nil || len(got.History) != 29 {
		t.Errorf("two hours after the last read: %+v", got)
	}
}

func TestProblemsSurviveARestartUntilTheyAreMended(t *testing.T) {
	r := newRig(t, noon, "credits", "logins")
	r.limitedUser()
	r.start("password: right one")
	r.open(account("a", r.URL, "password: right one"))
	if collectors := r.usage().Collectors; collectors[0].Problem != "" || collectors[1].Problem == "" || collectors[1].Hint != "if the name is right, run: GRANT DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER TO ROLE R;" {
		t.Errorf("%+v", collectors)
	}
	r.Run("GRANT DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER TO ROLE R")
	r.start("password: right one")
	if logins := r.usage().Collectors[1]; logins.Problem != "" || logins.Hint != "" || logins.IsStale {
		t.Errorf("%+v", logins)
	}
}

func TestAJobAfterTheBurstSeesTheValuesOfThatInstant(t *testing.T) {
	r := newRig(t, "2026-03-15 00:00", "credits")
	var seen atomic.Value
	r.otherJobs = func(e *collector.Exporter) []job.Job {
		return []job.Job{{Name: "look", Schedule: job.Every(time.Minute), After: job.BurstName, Run: func(_ context.Context, a *job.Attempt) error {
			seen.Store(fmt.Sprint(a.Slot.Format("15:04 "), e.Usage().Today.Total))
			return nil
		}}}
	}
	r.start("query_timeout: 1h")
	for hour := 1; hour <= 12; hour++ {
		r.bill(`('PIPE', '2026-03-15', 1)`)
		r.Clock.Advance(time.Hour)
		r.Clock.AwaitSleepers(1)
		r.Expect("what the job saw", seen.Load(), fmt.Sprintf("%02d:00 %[1]d", hour))
	}

	// It waits neither for a later burst nor for a retry.
	r.SetFaults(sandbox.Faults{Error: 603})
	for _, now := range []string{"12:45", "13:00", "13:01", "13:11", "13:30"} {
		r.runUntil("2026-03-15 " + now)
		r.Expect("what the job saw", seen.Load(), now+" 12")
	}
	r.Expect("resumes", r.Stats().Resumes, 13+3)

	r.SetFaults(sandbox.Faults{Delay: time.Hour})
	r.Clock.Set(at("2026-03-15 14:00"))
	testkit.Await(t, "the statement that hangs", func() bool { return r.Stats().Resumes == 17 })
	r.Expect("what the job saw while the burst hangs", seen.Load(), "13:30 12")
	r.Clock.Set(at("2026-03-15 14:10"))
	testkit.Await(t, "the job to stop waiting", func() bool { return seen.Load() == "14:10 12" })
}

func TestAJobInTheBurstSharesItsResumeAndIsRetriedAlone(t *testing.T) {
	r := newRig(t, noon, "credits")
	r.createOrders()
	var rows atomic.Int32
	settings := "1"
	r.otherJobs = func(e *collector.Exporter) []job.Job {
		orders := job.InBurst("collector orders", time.Hour)
		orders.After, orders.Settings = job.BurstName, settings
		orders.Run = func(ctx context.Context, _ *job.Attempt) error {
			return e.Client.Do(ctx, snowflake.SessionOptions{StatementTimeout: 2 * time.Minute}, func(session *snowflake.Session) error {
				return session.Query(ctx, snowflake.Query{SQL: "SELECT REGION FROM DB.PUBLIC.ORDERS"}, func(snowflake.Row) error {
					rows.Add(1)
					return nil
				})
			})
		}
		return []job.Job{orders}
	}
	r.start()
	r.start()
	r.Expect("logins and resumes", []int{r.Stats().Logins, r.Stats().Resumes}, []int{1, 1})
	r.Expect("rows", int(rows.Load()), 5)

	r.SetFaults(sandbox.Faults{Object: "ORDERS", Error: 603})
	r.runUntil("2026-03-15 13:59")
	r.expectSuccess(by{"credits": 1})
	r.Expect("warehouse statements", r.Stats().WarehouseStatements, 2+2+1+1)
	r.ExpectLogged("collector orders failed", 1)
	if e := r.exporters[0]; e.Status(r.otherJobs(e)[0]).Problem == "" {
		t.Error("its status has no problem")
	}

	r.SetFaults(sandbox.Faults{})
	r.Stop()
	settings = "2"
	r.start()
	r.Expect("rows after a change of its settings", int(rows.Load()), 10)
}
