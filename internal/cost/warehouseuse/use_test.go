package warehouseuse_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/warehouseuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	secondsInDay = 86_400
	// The queries are of four days, and all but the first are read.
	days = 4
)

// query has its times in seconds from the start of the first day.
type query struct {
	start, compiles, runs int
	size                  string
}

// simulate is a warehouse that looks at its queries each second. It returns the billed seconds and the resumes of each day.
func simulate(queries []query, suspend int) (billed, resumes [days + 1]int) {
	isBusy := make([]bool, days*secondsInDay)
	for _, q := range queries {
		for t := q.start + q.compiles; q.size == "'Small'" && t < min(q.start+q.compiles+q.runs, len(isBusy)); t++ {
			isBusy[t] = true
		}
	}
	var isOn bool
	var idle, resumedAt int
	for t, busy := range isBusy {
		if isOn && idle == suspend {
			isOn = false
			for owed := t; owed < resumedAt+60; owed++ {
				billed[owed/secondsInDay]++
			}
		}
		if busy && !isOn {
			isOn, resumedAt = true, t
			resumes[t/secondsInDay]++
		}
		if idle++; busy {
			idle = 0
		}
		if isOn {
			billed[t/secondsInDay]++
		}
	}
	return billed, resumes
}

func TestTheReplayAgreesWithASimulationHoweverTheDaysAreCut(t *testing.T) {
	t.Parallel()
	first := testkit.At("2026-03-02")
	clock := testkit.NewClock(first.AddDate(0, 0, 10))
	account := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	config := testkit.MustLoadConfig[snowflake.Config](t, "{identifier: acme, user: u, role: r, warehouse: own, password: sandbox, endpoint: '"+account.URL+"'}")
	session := testkit.Must(snowflake.NewClient(&config, clock, snowflake.BackOff{}).Login(t.Context(), snowflake.SessionOptions{StatementTimeout: time.Minute}))
	defer session.Close()

	// Queries crowd around midnight and noon, and many gaps are exactly as long as a setting.
	warehouse := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) query {
		return query{
			start:    max(0, rapid.IntRange(0, 2*days-1).Draw(t, "half day")*secondsInDay/2+5*rapid.IntRange(-60, 60).Draw(t, "beside it")),
			compiles: rapid.SampledFrom([]int{0, 0, 5}).Draw(t, "compiles"),
			runs:     rapid.SampledFrom([]int{1, 5, 15, 40, 200, 3000, 100_000}).Draw(t, "runs"),
			size:     rapid.SampledFrom([]string{"'Small'", "'Small'", "'Small'", "NULL", "'ADAPTIVE'"}).Draw(t, "size"),
		}
	}), 1, 40)
	// Each example is a warehouse, so that a few statements try them all.
	examples, rows := map[string][]query{}, []string{}
	for seed := range 100 {
		name := fmt.Sprint("SEED_", seed)
		// Each piece has a query with a size, or those without one would count.
		examples[name] = append(warehouse.Example(seed), query{start: 2*secondsInDay - 3000, runs: 1, size: "'Small'"})
		for _, q := range examples[name] {
			at := first.Unix() + int64(q.start)
			rows = append(rows, fmt.Sprintf("('%s', %s, %d, %d, %d)", name, q.size, at, at+int64(q.compiles+q.runs), 1000*q.compiles))
		}
	}
	account.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (WAREHOUSE_NAME, WAREHOUSE_SIZE, START_TIME, END_TIME, COMPILATION_TIME)
		SELECT w, s, TO_TIMESTAMP_LTZ(a), TO_TIMESTAMP_LTZ(b), c FROM (VALUES ` + strings.Join(rows, ", ") + ") AS v (w, s, a, b, c)")

	got := map[string]history.WarehouseUse{}
	day := func(i int) history.UseCoverage { return history.UseCoverage{Date: first.AddDate(0, 0, i)} }
	for _, piece := range [][]history.UseCoverage{{day(1)}, {day(2), day(3)}} {
		for _, use := range testkit.Must(warehouseuse.ReadUse(t.Context(), session.Query, piece)) {
			got[fmt.Sprint(use.Warehouse, use.Date)] = use
		}
	}
	for name, queries := range examples {
		for i, suspend := range history.ReplayedSuspends {
			billed, resumes := simulate(queries, suspend)
			for d := 1; d < days; d++ {
				if use := got[fmt.Sprint(name, day(d).Date)]; int(use.BilledMS[i]) != 1000*billed[d] || int(use.Resumes[i]) != resumes[d] {
					t.Fatalf("under %d s, day %d has %d ms in %d resumes; want %d s in %d, for %v",
						suspend, d, use.BilledMS[i], use.Resumes[i], billed[d], resumes[d], queries)
				}
			}
		}
	}
}
