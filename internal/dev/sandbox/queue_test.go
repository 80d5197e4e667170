package sandbox_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// sendAtOnce runs a query in each of n new sessions. wait returns once all have succeeded.
func sendAtOnce(t *testing.T, a *testkit.Sandbox, n int) (wait func()) {
	var results []<-chan error
	for range n {
		s := login(t, config(a))
		results = append(results, inBackground(func() error { return s.exec(usageQuery) }))
	}
	return func() {
		t.Helper()
		for _, result := range results {
			wantCode(t, "a held statement", <-result, 0)
		}
	}
}

func (s *session) awaitLoad(t *testing.T, running, queued string) {
	t.Helper()
	testkit.Await(t, running+" running and "+queued+" queued", func() bool {
		columns, rows, err := s.table("SHOW WAREHOUSES LIKE 'WH'")
		if err != nil {
			t.Fatal(err)
		}
		return rows[0][slices.Index(columns, "running")] == running && rows[0][slices.Index(columns, "queued")] == queued
	})
}

func TestStatementsThatOverlapAreBilledOnce(t *testing.T) {
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now, StatementTime: 50 * time.Second})
	s := login(t, config(a))
	hold := sandbox.Faults{Delay: time.Hour, Object: "METERING_DAILY_HISTORY"}

	s.wantCode(t, 0, usageQuery)
	s.wantCode(t, 0, usageQuery)
	wantBill(t, a, "one after another", 1, 100)

	a.SetFaults(hold)
	wait := sendAtOnce(t, a, 3)
	s.awaitLoad(t, "3", "0")
	s.wantCode(t, 0, historyQuery)
	wantBill(t, a, "four at once", 1, 150)
	s.wantCode(t, 0, historyQuery)
	a.SetFaults(sandbox.Faults{})
	wait()
	s.wantCode(t, 0, "ALTER WAREHOUSE WH SUSPEND")
	wantBill(t, a, "two in turn beside three slow ones", 1, 200)

	clock.Advance(time.Hour)
	a.SetFaults(hold)
	waitForFirst := sendAtOnce(t, a, 1)
	s.awaitLoad(t, "1", "0")
	clock.Advance(30 * time.Second)
	waitForSecond := sendAtOnce(t, a, 1)
	s.awaitLoad(t, "2", "0")
	a.SetFaults(sandbox.Faults{})
	waitForFirst()
	waitForSecond()
	wantBill(t, a, "the second 30 s after the first", 2, 200+80)
	if got := a.Stats().LongestRunSeconds; got != 200 {
		t.Errorf("the longest run is %v s, want the first", got)
	}
	clock.Advance(time.Hour)
	if got := a.Stats().LongestRunSeconds; got != 80+600 {
		t.Errorf("the longest run is %v s, want the one that suspended itself", got)
	}
}

func TestTheNinthStatementWaitsForAPlace(t *testing.T) {
	a := testkit.StartSandbox(t, sandbox.Options{Now: earlyMorning, StatementTime: 70 * time.Second})
	s := login(t, config(a))
	a.SetFaults(sandbox.Faults{Delay: time.Hour, Object: "METERING_DAILY_HISTORY"})
	wait := sendAtOnce(t, a, 9)
	s.awaitLoad(t, "8", "1")

	impatient := config(a)
	impatient.Params = map[string]*string{"statement_timeout_in_seconds": new("1")}
	login(t, impatient).wantCode(t, sferr.Timeout, historyQuery)

	ctx, cancel := context.WithCancel(t.Context())
	other := login(t, config(a))
	aborted := inBackground(func() error {
		_, err := other.ExecContext(ctx, historyQuery)
		return err
	})
	s.awaitLoad(t, "8", "2")
	cancel()
	if err := <-aborted; !errors.Is(err, context.Canceled) {
		t.Errorf("the aborted statement: %v", err)
	}
	s.awaitLoad(t, "8", "1")
	wantBill(t, a, "eight at once", 1, 70)

	s.wantCode(t, 0, "ALTER WAREHOUSE WH SUSPEND")
	a.SetFaults(sandbox.Faults{})
	wait()
	s.wantCode(t, sferr.CannotSuspend, "ALTER WAREHOUSE WH SUSPEND")
	wantBill(t, a, "the ninth after them", 1, 140)
	if got := a.Stats(); got.WarehouseStatements != 9 || got.LongestRunSeconds != 140 {
		t.Errorf("got %+v, want 9 statements on the warehouse, in a run of 140 s", got)
	}
}

func TestOfTwoUpdatesOfTheSameRowsTheSecondSeesTheFirst(t *testing.T) {
	const (
		number = "n = CAST(? AS NUMBER(38, 0))"
		claim  = `UPDATE D.PUBLIC.T SET
			a = CASE WHEN ` + number + ` THEN CAST(? AS TIMESTAMP_NTZ) WHEN ` + number + ` THEN CAST(? AS TIMESTAMP_NTZ) END,
			s = CASE WHEN ` + number + ` THEN ? WHEN ` + number + ` THEN ? END,
			c = NULLIF(CASE WHEN ` + number + ` THEN ? WHEN ` + number + ` THEN ? END, '')
			WHERE ISRUNNING AND ((` + number + ` AND COALESCE(s, '') = ?) OR (` + number + ` AND COALESCE(s, '') = ?))`
		big = "99999999999999999999999999999999999999"
	)
	a := start(t)
	a.Run(`CREATE DATABASE D;
		CREATE TABLE D.PUBLIC.T (n NUMBER(38, 0), ISRUNNING BOOLEAN, a TIMESTAMP_NTZ, s VARCHAR, c VARCHAR);
		INSERT INTO D.PUBLIC.T (n, ISRUNNING, s, c)
		VALUES (1, TRUE, NULL, 'x'), (2, TRUE, NULL, 'x'), (` + big + `, TRUE, 'old', 'x')`)

	a.SetFaults(sandbox.Faults{Delay: time.Hour})
	changed := map[string]*int64{"first": new(int64), "second": new(int64)}
	var results []<-chan error
	for name, count := range changed {
		s := login(t, config(a))
		results = append(results, inBackground(func() error {
			result, err := s.ExecContext(t.Context(), claim,
				"1", "2026-12-31 01:00:00", big, "2026-12-31 02:00:00.5",
				"1", name, big, name,
				"1", "", big, "failed",
				"1", "", big, "old")
			if err == nil {
				*count, err = result.RowsAffected()
			}
			return err
		}))
	}
	waitFor(a, func(stats sandbox.Stats) bool { return stats.WarehouseStatements == 2 })
	a.SetFaults(sandbox.Faults{})
	for _, result := range results {
		wantCode(t, "the update", <-result, 0)
	}

	winner, loser := "first", "second"
	if *changed[winner] == 0 {
		winner, loser = loser, winner
	}
	if *changed[winner] != 2 || *changed[loser] != 0 {
		t.Errorf("the updates changed %d and %d rows, want 2 and 0", *changed[winner], *changed[loser])
	}
	login(t, config(a)).wantRows(t,
		"2026-12-31T01:00:00Z|"+winner+"|NULL;2026-12-31T02:00:00.5Z|"+winner+"|failed",
		"SELECT a, s, c FROM D.PUBLIC.T WHERE n IN (CAST(? AS NUMBER(38, 0)), CAST(? AS NUMBER(38, 0))) ORDER BY n", "1", big)
}
