package historysync_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/historysync"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// extrasRig runs only the history's job, with extras that each send one statement.
type extrasRig struct {
	*rig
	syncer *historysync.Syncer

	mu sync.Mutex
	// turns has, for each extra, the day and hour of each of its turns.
	turns map[string][]string
}

func newExtrasRig(t *testing.T, start string) *extrasRig {
	r := &extrasRig{rig: newRig(t, start, sandbox.Options{}), turns: map[string][]string{}}
	r.bill(2)
	config := testkit.MustLoadConfig[snowflake.Config](t, "{identifier: acme-prod, user: u, role: r, warehouse: wh, password: sandbox, endpoint: '"+r.URL+"'}")
	r.syncer = &historysync.Syncer{
		Store: testkit.Must(historysync.OpenStore(t.Context(), r.NewRunner("prod", &config))), History: r.history,
		Settings: historysync.Settings{Name: "history", IsOn: true, Interval: time.Hour, RefreshInterval: time.Hour, Timeout: time.Minute},
		Usage:    func() cost.Account { return cost.Account{} }, Wrote: func(context.Context) {},
	}
	return r
}

const works = "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY"

func (r *extrasRig) add(name string, everyDays int, sql string) {
	r.syncer.Extras = append(r.syncer.Extras, historysync.Extra{Name: name, EveryDays: everyDays, Read: func(ctx context.Context, turn historysync.Turn) error {
		r.mu.Lock()
		r.turns[name] = append(r.turns[name], turn.Now.Format("02T15")+map[bool]string{true: "*"}[turn.Last.IsZero()])
		r.mu.Unlock()
		return turn.Query(ctx, snowflake.Query{SQL: sql}, func(snowflake.Row) error { return nil })
	}})
}

func (r *extrasRig) serve(hours ...string) {
	if !r.IsRunning() {
		r.Go(func(ctx context.Context) { r.syncer.Run(ctx, r.syncer.Jobs) })
		r.Clock.AwaitSleepers(1)
	}
	for _, hour := range hours {
		r.skipTo("2026-03-" + strings.Replace(hour, "T", " ", 1) + ":00")
	}
}

// expectTurns has a star for each turn that knew of no earlier success.
func (r *extrasRig) expectTurns(name, want string) {
	r.T.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Expect("turns of "+name, strings.Join(r.turns[name], " "), want)
}

func TestExtrasAreReadAtOnceAndThenEachMorningAndThoseThatFailLessAndLessOften(t *testing.T) {
	t.Parallel()
	r := newExtrasRig(t, "2026-03-15 13:00")
	r.add("daily", 1, works)
	r.add("rare", 2, works)
	r.add("broken", 1, "SELECT NO_SUCH_COLUMN FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY")
	r.add("hidden", 1, "SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.NO_SUCH_VIEW")
	r.serve("15T14", "15T15", "15T18", "16T06", "16T07", "16T10", "17T07")
	r.expectTurns("daily", "15T13* 16T07 17T07")
	r.expectTurns("rare", "15T13* 17T07")
	r.expectTurns("broken", "15T13* 15T14* 15T18* 16T10*")
	r.expectTurns("hidden", "15T13* 15T14* 15T18* 16T10*")
	r.Expect("resumes", r.Stats().Resumes, 8)
	r.Expect("the job's problem", r.syncer.Status(r.syncer.Jobs()[0]).Problem, "")
	r.expectDays("03-14..03-17")
	r.ExpectLogged("level=error", 1)
	r.ExpectLogged("the history is not whole", 1)
	r.read(func(v *history.View) { testkit.ExpectPhrases(t, v.ExtraRead("hidden").Problem, "NO_SUCH_VIEW") })

	testkit.NoError(t, os.Remove(r.file()))
	r.serve("17T08")
	r.expectTurns("rare", "15T13* 17T07 17T08*")
}

func TestExtrasThatWouldQueueWaitForTheNextBurst(t *testing.T) {
	t.Parallel()
	r := newExtrasRig(t, "2026-03-15 13:00")
	for i := range 6 {
		r.add(fmt.Sprint(i), 1, works)
	}
	r.add("free", 0, "SHOW WAREHOUSES")
	r.serve("15T14")
	r.expectTurns("4", "15T13*")
	r.expectTurns("5", "15T14*")
	r.expectTurns("free", "15T13* 15T14")
}

func TestTheCommandMakesEveryExtraReadAndTellsALackFromAFailure(t *testing.T) {
	t.Parallel()
	r := newExtrasRig(t, "2026-03-15 13:00")
	r.add("daily", 1, works)
	r.add("hidden", 1, "SELECT 1 FROM SNOWFLAKE.ACCOUNT_USAGE.NO_SUCH_VIEW")
	syncFrom := func(from time.Time) (*historysync.Outcome, error) {
		return r.syncer.SyncNow(t.Context(), from, func(int, int) {})
	}
	lacks := testkit.Must(syncFrom(time.Time{})).Lacks
	if !slices.ContainsFunc(lacks, func(lack string) bool { return strings.HasPrefix(lack, "hidden: ") }) {
		t.Errorf("it lacks %q", lacks)
	}
	testkit.Must(syncFrom(time.Time{}))

	r.add("broken", 1, "SELECT NO_SUCH_COLUMN FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY")
	outcome, err := syncFrom(testkit.At("2026-03-14"))
	testkit.ExpectPhrases(t, fmt.Sprint(err), "reading broken", "NO_SUCH_COLUMN")
	r.Expect("days read", outcome.DaysRead, 2)
	r.expectTurns("daily", "15T13* 15T13 15T13*")
}

func TestTheUseOfWarehousesCostsOneStatementADayOnceItIsKnown(t *testing.T) {
	t.Parallel()
	r := newRig(t, "2026-03-15 13:00", sandbox.Options{})
	r.bill(10)
	expect := func(statements, days int) {
		t.Helper()
		sent := slices.DeleteFunc(r.Statements(), func(s sandbox.Statement) bool { return !strings.Contains(s.SQL, "QUERY_LOAD_PERCENT") })
		r.read(func(v *history.View) {
			r.Expect("statements and days", []int{len(sent), len(v.WarehouseUseDays())}, []int{statements, days})
		})
	}
	r.start()
	expect(2, 9)
	r.skipTo("2026-03-16 06:00")
	expect(2, 9)
	r.runUntil("2026-03-16 08:00")
	expect(3, 10)
}
