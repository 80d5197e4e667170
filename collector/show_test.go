package collector_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
)

type row = map[string]any

// show replaces the output of a SHOW command, and lets the live collectors read it.
func (r *rig) show(subject string, columns []string, rows ...row) {
	r.ReshapeShow(func(l *sandbox.Listing) {
		if l.Subject == subject {
			l.Columns, l.Rows = columns, rows
		}
	})
	r.Clock.RunUntil(r.Clock.Now().Add(time.Minute), r.sleepers)
}

const burn = "snowflake_warehouse_burn_credits_per_hour"

func TestBurnOfEverySizeAndKind(t *testing.T) {
	r := newRig(t, noon, "warehouses")
	r.start()
	warehouse := func(name, state string, size, kind, generation, constraint, clusters any) row {
		return row{"name": name, "state": state, "size": size, "type": kind, "generation": generation, "resource_constraint": constraint, "started_clusters": clusters, "min_cluster_count": 2}
	}
	rows := []row{
		warehouse("GEN2", "STARTED", "Large", "STANDARD", "2", "STANDARD_GEN_2", 3),
		warehouse("BY_CONSTRAINT", "STARTED", "X-Small", "STANDARD", nil, "STANDARD_GEN_2", 1),
		warehouse("SNOWPARK", "STARTED", "Medium", "SNOWPARK-OPTIMIZED", nil, nil, 1),
		warehouse("SNOWPARK_X86", "RESIZING", "Large", "SNOWPARK-OPTIMIZED", "1", "MEMORY_64X_x86", 1),
		warehouse("INTERACTIVE", "SUSPENDING", "Small", "INTERACTIVE", nil, nil, 1),
		warehouse("RESUMING", "RESUMING", "Small", "STANDARD", "1", nil, 0),
		warehouse("GEN3", "NEW_STATE", "4X-Large", "STANDARD", "3", nil, 1),
		warehouse("HUGE", "STARTED", "7X-Large", "STANDARD", "1", nil, 1),
		warehouse("ADAPTIVE", "ENABLED", nil, "ADAPTIVE", nil, nil, nil),
		warehouse("DISABLED", "DISABLED", nil, "ADAPTIVE", nil, nil, nil),
		warehouse("ASLEEP", "SUSPENDED", "7X-Large", "STANDARD", "1", nil, 0),
	}
	want := by{"GEN2": 32.4, "BY_CONSTRAINT": 1.35, "SNOWPARK": 6, "SNOWPARK_X86": 16, "INTERACTIVE": 1.2, "RESUMING": 4, "GEN3": 128, "ADAPTIVE": 0, "DISABLED": 0, "ASLEEP": 0}
	for i, size := range []string{"X-Small", "Small", "Medium", "Large", "X-Large", "2X-Large", "3X-Large", "4X-Large", "5X-Large", "6X-Large"} {
		rows, want[size] = append(rows, warehouse(size, "STARTED", size, "STANDARD", "1", "STANDARD_GEN_1", 1)), float64(int(1)<<i)
	}
	r.show("WAREHOUSES", slices.Collect(maps.Keys(rows[0])), rows...)
	unknown := func() []string {
		flags := r.series("snowflake_warehouse_burn_unknown", "warehouse")
		maps.DeleteFunc(flags, func(_ string, flag float64) bool { return flag == 0 })
		return slices.Sorted(maps.Keys(flags))
	}
	r.expectSeries(burn, "warehouse", want)
	if got := unknown(); !slices.Equal(got, []string{"GEN3", "HUGE"}) {
		t.Errorf("unknown: %v", got)
	}

	r.start("burn_rates: {sizes: {x7large: 1024, XXLARGE: 30}, kinds: {standard_gen_2: 1.25, STANDARD_GEN_3: 2}, warehouses: {adapt*: 5, inter*: 3}}")
	maps.Copy(want, by{"HUGE": 1024, "2X-Large": 30, "GEN2": 30, "BY_CONSTRAINT": 1.25, "GEN3": 256, "INTERACTIVE": 3})
	r.expectSeries(burn, "warehouse", want)
	r.Expect("unknown rates", len(unknown()), 0)
}

func TestShowWarehousesWithAnyColumnsMissingAddedOrReordered(t *testing.T) {
	r := newRig(t, noon, "warehouses")
	r.start()
	full := row{
		"name": "ETL_WH", "state": "STARTED", "size": "Medium", "type": "STANDARD", "generation": "2", "resource_monitor": "null",
		"min_cluster_count": 2, "max_cluster_count": 5, "started_clusters": 3, "running": " 7", "queued": 4.8225792e+08, "auto_suspend": 600,
		"new_in_2027": true, "created_on": at(noon),
	}
	rapid.Check(t, func(rt *rapid.T) {
		columns, values := []string{"name", "state"}, maps.Clone(full)
		for _, column := range slices.Sorted(maps.Keys(full)) {
			if slices.Contains(columns, column) {
				continue
			}
			how := rapid.SampledFrom([]string{"given", "given", "missing", "NULL"}).Draw(rt, column)
			if how != "given" {
				values[column] = nil
			}
			if how != "missing" {
				columns = append(columns, column)
			}
		}
		// A warehouse that is listed twice is still one.
		r.show("WAREHOUSES", rapid.Permutation(columns).Draw(rt, "order"), values, values)

		has := func(column string) bool { return values[column] != nil }
		when := func(known bool, value float64) by {
			if !known {
				return nil
			}
			return by{"ETL_WH/etl": value}
		}
		clusters, rate, autoSuspend := 1.0, 4.0, 0.0
		if has("started_clusters") {
			clusters = 3
		} else if has("min_cluster_count") {
			clusters = 2
		}
		if has("generation") {
			rate = 5.4
		}
		if has("auto_suspend") {
			autoSuspend = 600
		}
		for metric, want := range map[string]by{
			"running": when(true, 1), "clusters": when(true, clusters), "max_clusters": when(has("max_cluster_count"), 5),
			"running_statements": when(has("running"), 7), "queued_statements": when(has("queued"), 482257920),
			"auto_suspend_seconds":  when(slices.Contains(columns, "auto_suspend"), autoSuspend),
			"burn_credits_per_hour": when(has("size"), rate*clusters), "burn_unknown": when(true, map[bool]float64{false: 1}[has("size")]),
		} {
			r.expectSeries("snowflake_warehouse_"+metric, "warehouse/team", want)
		}
	})

	r.show("WAREHOUSES", slices.Collect(maps.Keys(full)), full)
	r.expectSeries("snowflake_warehouse_info", "state/size/type/generation/resource_monitor", by{"STARTED/Medium/STANDARD/2/": 1})
	r.show("WAREHOUSES", []string{"name", "size"}, full)
	r.expectSuccess(by{"warehouses": 0})
	r.ExpectLogged("the result of SHOW WAREHOUSES has no column STATE", 1)
}

func TestResourceMonitors(t *testing.T) {
	r := newRig(t, noon, "monitors")
	r.Run(`CREATE RESOURCE MONITOR ETL WITH CREDIT_QUOTA = 200 TRIGGERS ON 50 PERCENT DO NOTIFY ON 75 PERCENT DO NOTIFY ON 90 PERCENT DO SUSPEND ON 110 PERCENT DO SUSPEND_IMMEDIATE;
		CREATE RESOURCE MONITOR UNATTACHED WITH CREDIT_QUOTA = 10 TRIGGERS ON 100 PERCENT DO SUSPEND;
		CREATE WAREHOUSE ETL_WH RESOURCE_MONITOR = ETL INITIALLY_SUSPENDED = TRUE`)
	r.meter(`('ETL_WH', '2026-03-10 01:00:00', 170.25)`)
	r.start()
	r.expectSeries("snowflake_resource_monitor_info", "monitor/level/frequency", by{"ETL/WAREHOUSE/MONTHLY": 1, "UNATTACHED//MONTHLY": 1})
	r.expectSeries("snowflake_resource_monitor_quota_credits", "monitor", by{"ETL": 200, "UNATTACHED": 10})
	r.expectSeries("snowflake_resource_monitor_used_credits", "monitor", by{"ETL": 170.25, "UNATTACHED": 0})
	r.expectSeries("snowflake_resource_monitor_suspend_credits", "monitor", by{"ETL": 180})
	r.expectSeries("snowflake_resource_monitor_trigger_ratio", "monitor/action/at", by{
		"ETL/notify/50%": 0.5, "ETL/notify/75%": 0.75, "ETL/suspend/90%": 0.9, "ETL/suspend_immediately/110%": 1.1, "UNATTACHED/suspend/100%": 1,
	})

	for range 2 {
		r.show("RESOURCE MONITORS", []string{"suspend_immediately_at", "added", "used_credits", "notify_at", "name", "credit_quota"},
			row{"name": "BIG", "credit_quota": "4.8225792e+08", "used_credits": "15.00", "notify_at": "50%, 50%,", "suspend_immediately_at": "50%"},
			row{"name": "NO_QUOTA", "used_credits": "1.00", "notify_at": "", "suspend_immediately_at": "100%"},
			row{"name": "ODD", "credit_quota": "lots"}, row{})
	}
	r.expectSeries("snowflake_resource_monitor_quota_credits", "monitor", by{"BIG": 482257920})
	r.expectSeries("snowflake_resource_monitor_used_credits", "monitor", by{"BIG": 15, "NO_QUOTA": 1})
	r.expectSeries("snowflake_resource_monitor_suspend_credits", "monitor", by{"BIG": 241128960})
	r.expectSeries("snowflake_resource_monitor_trigger_ratio", "monitor/action", by{"BIG/notify": 0.5, "BIG/suspend_immediately": 0.5, "NO_QUOTA/suspend_immediately": 1})
	r.ExpectLogged(`credit_quota of resource monitor \"ODD\" is no number`, 1)
}
