package collector_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
)

const consumerColumns = "SERVICE_TYPE, DATABASE_NAME, SCHEMA_NAME, NAME, START_TIME, CREDITS_USED"

func TestTopConsumersOfEachServiceAndDayHaveTheirOwners(t *testing.T) {
	r := newRig(t, noon, "metering")
	r.insert("METERING_HISTORY", consumerColumns, `
		('PIPE', 'SHOP', 'RAW', 'P', '2026-03-15 00:00:00', 1), ('PIPE', 'SHOP', 'RAW', 'P', '2026-03-15 09:00:00', 2),
		('PIPE', 'WEB', 'RAW', 'P', '2026-03-15 01:00:00', 7), ('PIPE', NULL, NULL, NULL, '2026-03-15 01:00:00', 0.5),
		('PIPE', 'SHOP', 'RAW', 'IDLE', '2026-03-15 01:00:00', 0), ('PIPE', 'SHOP', 'RAW', 'P', '2026-03-13 23:00:00', 99),
		('REPLICATION', 'FIN_EU', NULL, 'FIN_EU', '2026-03-15 01:00:00', 4), ('QUERY_ACCELERATION', NULL, NULL, 'ETL_WH', '2026-03-15 01:00:00', 5),
		('WAREHOUSE_METERING', NULL, NULL, 'ETL_WH', '2026-03-15 01:00:00', 50)`)
	var tables []cost.Use
	for credits := 12; credits > 0; credits-- {
		r.insert("METERING_HISTORY", consumerColumns, fmt.Sprintf("('AUTO_CLUSTERING', 'SHOP', 'CORE', 'T%d', '2026-03-14 00:00:00', %[1]d)", credits))
		tables = append(tables, cost.Use{Name: fmt.Sprint("SHOP.CORE.T", credits), Team: "shop", Credits: float64(credits)})
	}
	r.start()
	r.start() // so that they come from the state

	want := []map[string][]cost.Use{{
		"PIPE": {
			{Name: "WEB.RAW.P", Team: "unassigned", Credits: 7}, {Name: "SHOP.RAW.P", Team: "shop", Credits: 3},
			{Name: "(unknown)", Team: "unassigned", Credits: 0.5},
		},
		"REPLICATION":        {{Name: "FIN_EU", Team: "finance", Credits: 4}},
		"QUERY_ACCELERATION": {{Name: "ETL_WH", Team: "etl", Credits: 5}},
	}, {"AUTO_CLUSTERING": tables[:10]}}
	if diff := cmp.Diff(want, []map[string][]cost.Use{r.usage().Today.Consumers, r.usage().Yesterday.Consumers}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	r.Expect("warehouse statements", r.Stats().WarehouseStatements, 1)
}

func TestConsumersAreAsFreshAsTheCreditsOrAbsent(t *testing.T) {
	r := newRig(t, noon, "credits", "metering")
	r.start()
	r.insert("METERING_HISTORY", consumerColumns, `('PIPE', 'SHOP', 'RAW', 'P', '2026-03-15 11:00:00', 70)`)
	r.runUntil("2026-03-15 13:00")
	r.Expect("pipes at the next burst", len(r.usage().Today.Consumers["PIPE"]), 1)
	r.Expect("resumes", r.Stats().Resumes, 2)

	r.SetFaults(sandbox.Faults{Object: "METERING_HISTORY", Error: 2003})
	r.runUntil("2026-03-15 15:01")
	if today := r.usage().Today; !today.IsKnown || today.Consumers != nil {
		t.Errorf("two hours after their last read: %+v", today)
	}
}
