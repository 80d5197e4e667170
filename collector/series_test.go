package collector_test

import (
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/snowgauge/snowgauge/internal/cost"
)

// series returns a metric's values by those of the given labels, written like "database/table".
func (r *rig) series(metric, labels string) by {
	r.T.Helper()
	families, err := r.registry.Gather()
	if err != nil {
		r.T.Fatal(err)
	}
	got := by{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() != metric {
				break
			}
			values := map[string]string{}
			for _, pair := range m.GetLabel() {
				values[pair.GetName()] = pair.GetValue()
			}
			parts := strings.Split(labels, "/")
			for i, label := range parts {
				parts[i] = values[label]
			}
			key := strings.Join(parts, "/")
			if _, twice := got[key]; twice {
				r.T.Fatalf("%s has several series with %s = %s", metric, labels, key)
			}
			got[key] = m.GetGauge().GetValue()
		}
	}
	return got
}

// expectSeries compares all of a metric, to within the rounding of floats.
func (r *rig) expectSeries(metric, labels string, want by) {
	r.T.Helper()
	if diff := cmp.Diff(want, r.series(metric, labels), cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		r.T.Errorf("at %s: %s by %s (-want +got):\n%s", r.Clock.Now(), metric, labels, diff)
	}
}

// insert adds rows to a usage view. Times are in UTC.
func (r *rig) insert(view, columns, rows string) {
	r.T.Helper()
	r.Run("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE." + view + " (" + columns + ") VALUES " + rows)
}

func (r *rig) usage() cost.Account {
	r.T.Helper()
	return r.exporters[0].Usage()
}
