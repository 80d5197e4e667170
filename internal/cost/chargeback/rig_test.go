package chargeback_test

import (
	"context"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/team"
)

var february = cost.MonthOf(time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC))

func date(day int) time.Time { return february.From.AddDate(0, 0, day-1) }

type rig struct {
	t      *testing.T
	past   *history.Account
	now    time.Time
	prices cost.PriceList
}

func newRig(t *testing.T) *rig {
	return &rig{t, history.NewAccount(t.TempDir(), "prod", "xy12345"), date(40), func(time.Time) *cost.Price { return nil }}
}

func (r *rig) put(day int, d history.Day) {
	r.t.Helper()
	d.Date, d.ReadAt, d.IsSettled = date(day), r.now, date(day+4).Before(r.now)
	testkit.NoError(r.t, r.past.Put(context.Background(), d))
}

func (r *rig) charger(teams string) *chargeback.Charger {
	r.t.Helper()
	list := testkit.MustLoadConfig[struct {
		Teams team.List `yaml:"teams"`
	}](r.t, "teams:\n- name: nifi-only\n"+teams).Teams
	return chargeback.New(r.past, "prod", list, func(*history.View) cost.PriceList { return r.prices }, func() time.Time { return r.now })
}

func (r *rig) statement(teams string) chargeback.Statement {
	r.t.Helper()
	s, err := r.charger(teams).Statement(context.Background(), february)
	testkit.NoError(r.t, err)
	return s
}

func creditsOf(s chargeback.Statement, name string) float64 {
	for _, t := range s.Teams {
		if t.Name == name {
			return t.Credits
		}
	}
	return 0
}

func work(warehouse, role string, credits float64) history.Work {
	return history.Work{Warehouse: warehouse, Runner: history.Runner{Workload: "role:" + role, User: "U_" + role, Role: role}, Credits: credits, Queries: 1}
}

func billed(service string, credits float64) []history.Service {
	return []history.Service{{Name: service, Compute: credits, Billed: credits}}
}
