package savings_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/historysync"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/cost/warehouseuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const aWeek = 7 * 24 * time.Hour

var firstMonday = testkit.At("2026-03-02")

// fleet is a sandbox that bills its warehouses from firstMonday on, and a history that is read from it.
type fleet struct {
	*testkit.Rig
	*testkit.Sandbox
	syncer *historysync.Syncer
}

// newFleet logs in with a password, which is "sandbox" for every privilege.
func newFleet(t *testing.T, password string) *fleet {
	clock := testkit.NewClock(firstMonday)
	f := &fleet{Rig: testkit.NewRig(t, clock), Sandbox: testkit.StartSandbox(t, sandbox.Options{Now: clock.Now, Metering: true})}
	config := testkit.MustLoadConfig[snowflake.Config](t,
		"{identifier: acme, user: gauge, role: gauge, warehouse: own, password: "+password+", endpoint: '"+f.URL+"'}")
	f.create("OWN", "AUTO_SUSPEND = 60")
	f.syncer = &historysync.Syncer{
		Store: testkit.Must(historysync.OpenStore(t.Context(), f.NewRunner("prod", &config))), Settings: historysync.Settings{Timeout: 10 * time.Minute},
		History: history.NewAccount(f.Storage, "prod", "acme"),
		Extras:  []historysync.Extra{warehouseuse.Settings(collector.PriceFactor), warehouseuse.Use()},
	}
	return f
}

func (f *fleet) create(name, properties string) {
	f.Run(fmt.Sprintf("CREATE WAREHOUSE %s INITIALLY_SUSPENDED = TRUE %s", snowflake.Name{name}.SQL(), properties))
}

// every plans a query at each multiple of a period, for a week. No two are alike, so that none counts as repeated.
func (f *fleet) every(period time.Duration, q sandbox.UserQuery) {
	for at := time.Duration(0); at < aWeek; at += period {
		q.Start, q.Text = firstMonday.Add(at), fmt.Sprintf("SELECT * FROM T%d", at)
		f.MustStart(q)
	}
}

// advise syncs, no sooner than the first week is whole, and returns the advice.
func (f *fleet) advise() savings.Advice {
	if whole := firstMonday.Add(aWeek + 9*time.Hour); f.Clock.Now().Before(whole) {
		f.Clock.Set(whole)
	}
	testkit.Must(f.syncer.SyncNow(f.T.Context(), time.Time{}, func(int, int) {}))
	noPrice := func(*history.View) cost.PriceList { return func(time.Time) *cost.Price { return nil } }
	adviser := savings.Adviser{Account: "prod", History: f.syncer.History, Prices: noPrice, Now: f.Clock.Now}
	return testkit.Must(adviser.Advise(f.T.Context()))
}

// ofKind returns the savings of a kind by warehouse.
func ofKind(advice savings.Advice, kind string) map[string]savings.Saving {
	found := map[string]savings.Saving{}
	for _, s := range advice.Savings {
		if s.Kind == kind {
			found[s.Subject] = s
		}
	}
	return found
}

// billed returns the credits of each warehouse in the week from a day, as the sandbox has metered them.
func (f *fleet) billed(from time.Time) map[string]float64 {
	credits := map[string]float64{}
	for _, row := range f.MustExec(fmt.Sprintf(`SELECT WAREHOUSE_NAME, SUM(CREDITS_USED_COMPUTE)::FLOAT AS CREDITS
		FROM SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY WHERE START_TIME >= '%s' AND START_TIME < '%s' GROUP BY 1`,
		from.Format(time.DateOnly), from.Add(aWeek).Format(time.DateOnly))) {
		credits[fmt.Sprint(row["WAREHOUSE_NAME"])] = testkit.Must(strconv.ParseFloat(fmt.Sprint(row["CREDITS"]), 64))
	}
	return credits
}
