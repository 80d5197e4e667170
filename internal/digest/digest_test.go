package digest_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-kit/log"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/state"
)

func at(clock string) time.Time {
	t, _ := time.Parse("2006-01-02 15:04", "2026-03-10 "+clock)
	return t
}

// rig is a digest, and the collector that it reads.
type rig struct {
	t      *testing.T
	in     *standin.Server
	clock  *testkit.Clock
	digest *digest.Digest
	stop   func()

	account      cost.Account
	refreshTakes time.Duration
	readAt       []string
}

func start(t *testing.T, now, settings string) *rig {
	t.Helper()
	db, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, in: testkit.StartStandIn(t), clock: testkit.NewClock(at(now)), account: prod()}
	r.digest = &digest.Digest{
		Account: "prod", Config: new(testkit.MustLoadConfig[digest.Config](t, "slack: finops\n"+settings)), Snapshots: r,
		Slack: testkit.NewSlackClient(testkit.SlackDestinations(t, testkit.SlackSection(r.in, "finops"))), DB: db.DB, Clock: r.clock, Logger: log.NewNopLogger(),
	}
	r.run()
	t.Cleanup(func() {
		r.stop()
		_ = db.Close()
	})
	return r
}

func (r *rig) Usage(string) (cost.Account, bool) {
	r.readAt = append(r.readAt, r.clock.Now().Format("15:04"))
	return r.account, true
}

func (r *rig) AwaitRefresh(ctx context.Context, _ string, due time.Time) error {
	return r.clock.SleepUntil(ctx, due.Add(r.refreshTakes))
}

func (r *rig) run() {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.digest.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	r.clock.AwaitSleepers(1)
}

func (r *rig) runUntil(clock string) { r.clock.RunUntil(at(clock), 1) }

func (r *rig) restartAt(clock string) {
	r.stop()
	r.clock.Set(at(clock))
	r.run()
}

// want compares the times of all attempts, and the number that arrived.
func (r *rig) want(attempts string, messages int) {
	r.t.Helper()
	if got := strings.Join(r.readAt, " "); got != attempts || len(r.in.Messages()) != messages {
		r.t.Fatalf("%d messages came of attempts at %q, want %d of %q", len(r.in.Messages()), got, messages, attempts)
	}
}

func TestItIsHourlyUnlessToldOtherwise(t *testing.T) {
	r := start(t, "09:01", "")
	r.runUntil("12:30")
	r.want("10:00 11:00 12:00", 3)

	r = start(t, "00:30", "schedule: Daily_09:15\ntime_zone: Europe/Madrid")
	r.runUntil("23:00")
	r.want("08:15", 1)

	if _, err := testkit.LoadConfig[digest.Config](t, "schedule: Every_2"); err == nil || !strings.Contains(err.Error(), "slack: is required") {
		t.Errorf("without a destination: %v", err)
	}
}

func TestItWaitsForTheRefreshOfTheSameMoment(t *testing.T) {
	r := start(t, "09:30", "")
	r.refreshTakes = 2 * time.Minute
	r.runUntil("11:30")
	r.want("10:02 11:02", 2)
}

func TestARestartNeitherRepeatsNorCatchesUp(t *testing.T) {
	r := start(t, "09:30", "")
	r.runUntil("10:00")
	r.restartAt("10:00")
	r.restartAt("09:59") // the clock was set back
	r.runUntil("10:30")
	r.want("10:00", 1)

	r.restartAt("15:30")
	r.runUntil("16:00")
	r.want("10:00 16:00", 2)

	t.Log("A restart across the hour loses nothing, and sends one.")
	r.restartAt("20:03")
	r.restartAt("20:04")
	r.want("10:00 16:00 20:03", 3)

	t.Log("Nor does one during the refresh.")
	r.refreshTakes = 2 * time.Minute
	r.runUntil("21:01")
	r.restartAt("21:01")
	r.runUntil("21:30")
	r.want("10:00 16:00 20:03 21:02", 4)
}

func TestItIsRetriedWhileThatIsWorthwhile(t *testing.T) {
	r := start(t, "09:30", "")
	r.in.Fail("finops", standin.Fault{Status: 503, Times: 3})
	r.runUntil("10:30")
	r.want("10:00 10:00 10:00 10:01", 1) // after 15, 30 and 60 seconds

	r.readAt = nil
	r.in.Fail("finops", standin.Fault{Error: "channel_is_archived", Times: 1})
	r.runUntil("11:30")
	r.want("11:00", 1)

	t.Log("After an outage there is no backlog.")
	r.in.Fail("finops", standin.Fault{Status: 503})
	r.runUntil("14:59")
	r.in.Recover("finops")
	r.readAt = nil
	r.runUntil("15:59")
	r.want("15:00", 2)
}
