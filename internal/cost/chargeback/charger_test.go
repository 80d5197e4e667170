package chargeback_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const twoTeams = `- {name: a, roles: [A], warehouses: [A_WH], databases: [A_DB]}
- {name: b, roles: [B], users: [BOB]}
`

func linesOf(s chargeback.Statement) (lines []string) {
	for _, t := range s.Teams {
		for _, l := range t.Lines {
			lines = append(lines, fmt.Sprint(t.Name, " ", l.Kind, " ", l.Name, " ", l.Credits))
		}
	}
	return lines
}

func TestWhoPays(t *testing.T) {
	hour := func(warehouse string, compute, idle float64) []history.WarehouseHour {
		return []history.WarehouseHour{{Warehouse: warehouse, Compute: compute, Idle: idle}}
	}
	warehouses := func(credits float64) []history.Service { return billed(cost.WarehouseService, credits) }
	tiny := work("BI_WH", "B", 0)
	tiny.Queries = 3
	for name, c := range map[string]struct {
		days []history.Day
		want []string
	}{
		"an owner pays the idle time that guests cause": {
			[]history.Day{{Services: warehouses(10), Hours: hour("A_WH", 10, 7), Work: []history.Work{work("A_WH", "B", 3)}}},
			[]string{"a idle A_WH 7", "b queries A_WH 3"},
		},
		"idle time is shared day by day": {
			[]history.Day{
				{Services: warehouses(10), Hours: hour("BI_WH", 10, 9), Work: []history.Work{work("BI_WH", "A", 1)}},
				{Services: warehouses(9), Hours: hour("BI_WH", 9, 0), Work: []history.Work{work("BI_WH", "B", 9)}},
				{Services: warehouses(2), Hours: hour("BI_WH", 2, 2)},
			},
			[]string{"a idle BI_WH 9", "a queries BI_WH 1", "b queries BI_WH 9", "unassigned idle BI_WH 2"},
		},
		"queries too short to have credits keep a warehouse awake too": {
			[]history.Day{{Services: warehouses(8), Hours: hour("BI_WH", 8, 8), Work: []history.Work{work("BI_WH", "A", 0), tiny}}},
			[]string{"b idle BI_WH 6", "a idle BI_WH 2"},
		},
		"hours that are ahead of the bill are scaled down": {
			[]history.Day{{Services: warehouses(5), Hours: hour("A_WH", 10, 4), Work: []history.Work{work("A_WH", "B", 6)}}},
			[]string{"b queries A_WH 3", "a idle A_WH 2"},
		},
		"what is billed beyond the hours is unassigned": {
			[]history.Day{{Services: append(warehouses(12), billed("NEW_SERVICE", 1)...), Hours: hour("A_WH", 10, 10)}},
			[]string{"a idle A_WH 10", "unassigned other WAREHOUSE_METERING 2", "unassigned other NEW_SERVICE 1"},
		},
		"the rebate is the account's, and a task's cloud services follow the task": {
			[]history.Day{{
				Services: []history.Service{
					{Name: cost.WarehouseService, Compute: 20, CloudServices: 3, Billed: 21}, {Name: "SERVERLESS_TASK", Compute: 5, CloudServices: 1, Billed: 6},
				},
				Hours:     []history.WarehouseHour{{Warehouse: "BI_WH", Compute: 20, CloudServices: 3}},
				Work:      []history.Work{work("BI_WH", "B", 20)},
				Consumers: []history.Consumer{{Service: "SERVERLESS_TASK", Kind: "task", Database: "A_DB", Name: "A_DB.S.T", Credits: 6}},
			}},
			[]string{"b queries BI_WH 20", "b cloud_services  1.5", "a service SERVERLESS_TASK 5", "a cloud_services  0.5"},
		},
		"an agent goes by its database or by its users, whichever is claimed": {
			[]history.Day{
				{Services: billed("CORTEX_AGENTS", 4), Consumers: []history.Consumer{
					{Service: "CORTEX_AGENTS", Kind: "agent", Database: "A_DB", Name: "X", Credits: 4},
					{Service: "CORTEX_AGENTS", Kind: history.KindUser, Name: "ANN", Credits: 4},
				}},
				{Services: billed("CORTEX_AGENTS", 3), Consumers: []history.Consumer{
					{Service: "CORTEX_AGENTS", Kind: "agent", Database: "OTHER", Name: "X", Credits: 3},
					{Service: "CORTEX_AGENTS", Kind: history.KindUser, Name: "BOB", Credits: 3},
				}},
			},
			[]string{"a service CORTEX_AGENTS 4", "b service CORTEX_AGENTS 3"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for i, d := range c.days {
				r.put(i+1, d)
			}
			if diff := cmp.Diff(c.want, linesOf(r.statement(twoTeams))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEachProposedLineClaimsItsItem(t *testing.T) {
	r := newRig(t)
	model, personal := work("BI_WH", "DBT", 30), work("BI_WH", "USER$ANN", 10)
	model.Workload, personal.User = "model.shop.orders", "ANN"
	r.put(1, history.Day{
		Services:  append(billed(cost.WarehouseService, 251), billed("PIPE", 7)...),
		Hours:     []history.WarehouseHour{{Warehouse: "BI_WH", Compute: 200, Idle: 100}, {Warehouse: "OLD_WH", Compute: 50, Idle: 45}, {Warehouse: "CLOUD_SERVICES_ONLY", Compute: 1, Idle: 1}},
		Work:      []history.Work{work("BI_WH", "A", 40), model, work("BI_WH", "INTERN", 20), personal, work("OLD_WH", "X", 5)},
		Consumers: []history.Consumer{{Service: "PIPE", Kind: "pipe", Database: "WEB", Name: "WEB.RAW.CLICKS", Credits: 7}},
	})
	var got []string
	for _, item := range r.statement(twoTeams).Unclaimed {
		got = append(got, fmt.Sprint(item.Claim, " ", item.Credits))
		if claimed := creditsOf(r.statement(twoTeams+"- name: new\n  "+item.Claim), "new"); claimed != item.Credits {
			t.Errorf("%s claims %v credits, and not %v", item.Claim, claimed, item.Credits)
		}
	}
	want := []string{"workloads: [model.shop.orders] 60", "warehouses: [OLD_WH] 50", "roles: [INTERN] 40", "users: [ANN] 20", "databases: [WEB] 7"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMonthIsCompleteOnlyWhenEveryDayHasSettled(t *testing.T) {
	r := newRig(t)
	expect := func(isComplete bool, notes ...string) {
		t.Helper()
		s := r.statement(twoTeams)
		if diff := cmp.Diff(append(notes, "There is no money without price_per_credit."), s.Notes); diff != "" || s.IsComplete != isComplete {
			t.Errorf("complete: %v\n%s", s.IsComplete, diff)
		}
	}
	putDays := func(from, to int) {
		for day := from; day <= to; day++ {
			r.put(day, history.Day{Services: billed("PIPE", 1)})
		}
	}
	r.now = date(20)
	putDays(3, 20)
	const lacking = "Incomplete: the history lacks 2 days, and has only %d, from 2026-02-03 to 2026-02-%d."
	expect(false, "Incomplete: the month is not over.", fmt.Sprintf(lacking, 18, 20), "Incomplete: Snowflake may still report more for 5 of these days.")
	r.now = date(40)
	putDays(16, 28)
	expect(false, fmt.Sprintf(lacking, 26, 28))
	testkit.NoError(t, r.past.PutBeginning(context.Background(), date(3)))
	expect(true)
	putDays(1, 2)
	expect(true)

	_, err := r.charger(twoTeams).Statement(context.Background(), cost.MonthOf(date(-100)))
	if err == nil || !strings.Contains(err.Error(), "nothing of 2025-10") || !strings.Contains(err.Error(), "the nearest month that it has is 2026-02") {
		t.Errorf("a month that is unknown: %v", err)
	}
}

func TestATeamsOwnStatementHasItsFigureOfTheWholeBillAndNothingElse(t *testing.T) {
	r := newRig(t)
	r.put(1, history.Day{
		Services: billed(cost.WarehouseService, 3.018),
		Hours:    []history.WarehouseHour{{Warehouse: "BI", Compute: 3.018}},
		Work:     []history.Work{work("BI", "A", 1.007), work("BI", "B", 1.0054), work("BI", "C", 1.0056)},
	})
	// Each would round up by itself, but the bill of 3.02 has only two hundredths to give.
	own := r.statement("- {name: a, roles: [A]}\n- {name: b, roles: [B]}\n").Hundredths().Only("b")
	if own.BilledCredits != 1 || len(own.Teams) != 1 || own.Teams[0].Lines[0].Credits != 1 || len(own.Workbook()) != 2 {
		t.Errorf("%+v", own)
	}
}
