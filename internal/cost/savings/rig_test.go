package savings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/team"
)

// noon is a Tuesday's.
var noon = testkit.At("2026-03-10 12:00")

func dayAgo(days int) time.Time { return cost.DateOf(noon).AddDate(0, 0, -days) }

// books is an adviser on a history that the test writes.
type books struct {
	*savings.Adviser
	t     *testing.T
	price *cost.Price
}

func newBooks(t *testing.T) *books {
	b := &books{t: t}
	b.Adviser = &savings.Adviser{
		Account: "prod", History: history.NewAccount(t.TempDir(), "prod", "xy12345"), Now: func() time.Time { return noon },
		Prices: func(*history.View) cost.PriceList { return func(time.Time) *cost.Price { return b.price } },
		Teams: testkit.MustLoadConfig[struct {
			Teams team.List `yaml:"teams"`
		}](t, "teams: [{name: data, warehouses: ETL_WH, databases: SHOP}, {name: finance, workloads: 'model.finance_*', users: CFO}]").Teams,
	}
	return b
}

// ranFor is a day's queries on ETL_WH, each of which takes ten minutes.
func ranFor(workload string, queries int64, credits float64) history.Work {
	return history.Work{
		Warehouse: "ETL_WH", Runner: history.Runner{Workload: workload, User: "ANN", Role: "USER$ANN"}, Pattern: "hash of " + workload,
		Queries: queries, Credits: credits, ExecutionMS: 600_000 * queries,
	}
}

func failedFor(workload string, credits float64) history.Work {
	w := ranFor(workload, 1, credits)
	w.Failures, w.FailedCredits = 1, credits
	return w
}

// dayOfWork meters each warehouse its work and one idle credit.
func dayOfWork(ago int, work ...history.Work) history.Day {
	d := history.Day{Coverage: history.Coverage{Date: dayAgo(ago), ReadAt: noon, IsSettled: ago > 2}, Work: work}
	compute := map[string]float64{"ETL_WH": 0}
	for _, w := range work {
		compute[w.Warehouse] += w.Credits
	}
	for warehouse, credits := range compute {
		d.Hours = append(d.Hours, history.WarehouseHour{Warehouse: warehouse, Compute: credits + 1, Idle: 1})
	}
	return d
}

func (b *books) put(d history.Day) { testkit.NoError(b.t, b.History.Put(b.t.Context(), d)) }

// fill stores the days before today.
func (b *books) fill(days int, work func(ago int) []history.Work) {
	for ago := 1; ago <= days; ago++ {
		b.put(dayOfWork(ago, work(ago)...))
	}
}

func (b *books) advice() savings.Advice { return testkit.Must(b.Advise(b.t.Context())) }

// expectListed compares savings, in order, as "kind subject team credits money".
func expectListed(t *testing.T, advice savings.Advice, want ...string) {
	t.Helper()
	figure := func(amount *float64) string {
		if amount == nil {
			return "-"
		}
		return strings.TrimSuffix(fmt.Sprintf("%.2f", *amount), ".00")
	}
	var got []string
	for _, s := range advice.Savings {
		got = append(got, strings.Join([]string{s.Kind, s.Subject, s.Team, figure(s.CreditsPerMonth), figure(s.MoneyPerMonth)}, " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("savings (-want +got):\n%s\nnotes: %q", diff, advice.Notes)
	}
}
