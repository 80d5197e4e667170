package savings_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/cost/warehouseuse"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// lightUse is a minute's query each hour, which needs a quarter of a Large.
func lightUse(warehouse string, date time.Time) history.WarehouseUse {
	use := history.WarehouseUse{
		Warehouse: warehouse, Date: date, Queries: 24, SmallestSize: 4, LargestSize: 4, ExecutionMS: 24 * 60e3, BusyMS: 24 * 60e3, LoadMS: 24 * 15e3,
	}
	for i, suspend := range history.ReplayedSuspends {
		use.BilledMS[i] = uint32(24_000 * min(60+suspend, 3600))
	}
	return use
}

func TestNoCreditIsSavedTwiceOrWithoutBeingSpent(t *testing.T) {
	t.Parallel()
	b, listed := newBooks(t), map[string]int{}
	workloads, warehouses := []string{"", "model.a", "model.finance_b"}, []string{"ETL_WH", "BI_WH"}
	habit := rapid.Custom(func(t *rapid.T) history.Work {
		w := ranFor(rapid.SampledFrom(workloads).Draw(t, "workload"), rapid.Int64Range(1, 50).Draw(t, "runs"), rapid.Float64Range(0, 99).Draw(t, "credits"))
		w.Warehouse = rapid.SampledFrom(warehouses).Draw(t, "warehouse")
		w.User = rapid.SampledFrom([]string{"ANN", "CFO"}).Draw(t, "user")
		w.Pattern = rapid.SampledFrom([]string{"", "p", "q"}).Draw(t, "pattern")
		w.Failures = rapid.Int64Range(0, w.Queries).Draw(t, "failures")
		w.RemoteSpillBytes = rapid.Int64Range(0, 2).Draw(t, "spill") << 30
		return w
	})
	rapid.Check(t, func(t *rapid.T) {
		habits := rapid.SliceOfNDistinct(habit, 1, 8, func(w history.Work) string { return w.Warehouse + w.Workload + w.User + w.Pattern }).Draw(t, "habits")
		// A month's credits, of each warehouse and of each workload on it, and the failed ones of those.
		spent := map[string]float64{}
		var read []history.UseCoverage
		var uses []history.WarehouseUse
		for ago := 1; ago <= 14; ago++ {
			var work []history.Work
			for _, w := range habits {
				w.Credits *= rapid.SampledFrom([]float64{1, 1, 0.5, 0, 20}).Draw(t, "factor")
				w.FailedCredits = w.Credits * float64(w.Failures) / float64(w.Queries)
				work = append(work, w)
				name := w.Warehouse + map[bool]string{true: "(unknown)", false: w.Workload}[w.Workload == ""]
				spent[name] += w.Credits * 30 / 14
				spent[name+savings.KindFailing] += w.FailedCredits * 30 / 14
				spent[name+savings.KindRepeated] += (w.Credits - w.FailedCredits) * 30 / 14
			}
			d := dayOfWork(ago, work...)
			for i := range d.Hours { // the sum holds even where the hours and the work disagree
				h := &d.Hours[i]
				busy := (h.Compute - h.Idle) * rapid.SampledFrom([]float64{1, 0.01}).Draw(t, "metered")
				h.Idle = rapid.Float64Range(0, 200).Draw(t, "idle")
				h.Compute = busy + h.Idle
				spent[h.Warehouse] += h.Compute * 30 / 14
				spent[h.Warehouse+h.Warehouse] += h.Compute * 30 / 14
				spent[h.Warehouse+h.Warehouse+savings.KindOversized] += h.Compute / 2 * 30 / 14
				spent[h.Warehouse+h.Warehouse+savings.KindAutoSuspend] += h.Idle * 30 / 14
				uses = append(uses, lightUse(h.Warehouse, d.Date))
			}
			b.put(d)
			read = append(read, history.UseCoverage{Date: d.Date})
		}
		var settings []history.WarehouseSettings
		for _, name := range warehouses {
			settings = append(settings, history.WarehouseSettings{
				Warehouse: name, Type: "STANDARD", Size: 4, MinClusters: 1, PriceFactor: 1, AutoResumes: true,
				AutoSuspend: rapid.SampledFrom([]int{0, 60, 600, 3600}).Draw(t, "auto-suspend"),
			})
		}
		slices.Reverse(read)
		testkit.NoError(b.t, errors.Join(b.History.PutWarehouseSettings(t.Context(), settings), b.History.PutWarehouseUse(t.Context(), dayAgo(0), read, uses),
			b.History.PutExtraRead(t.Context(), history.ExtraRead{Name: warehouseuse.SettingsName, ReadAt: noon})))
		last := 1e99
		for _, s := range b.advice().Savings {
			listed[s.Kind]++
			if s.CreditsPerMonth == nil {
				if last = 0; s.Kind != savings.KindSpilling {
					t.Fatalf("no figure for %+v", s)
				}
				continue
			}
			if credits := *s.CreditsPerMonth; credits < 1 || credits > last || s.Kind == savings.KindSpilling {
				t.Fatalf("%v credits after %v: %+v", credits, last, s)
			}
			last = *s.CreditsPerMonth
			for _, of := range []string{s.Warehouse, s.Warehouse + s.Subject, s.Warehouse + s.Subject + s.Kind} {
				if spent[of] -= last; spent[of] < -1e-6 {
					t.Fatalf("%v more credits are saved of %s than it spent", -spent[of], of)
				}
			}
		}
	})
	if len(listed) != 5 {
		t.Errorf("the cases gave only %s", fmt.Sprint(listed))
	}
}
