package digest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func at(clock string) time.Time {
	t, _ := time.Parse("2006-01-02 15:04", "2026-03-10 "+clock)
	return t
}

// rig is a digest beside a burst, which ends when the test lets it.
type rig struct {
	*testkit.Rig
	in     *standin.Server
	config digest.Config
	// refreshed, if set, is what each burst waits for.
	refreshed chan struct{}
	readAt    []string
	account   cost.Account
}

func start(t *testing.T, now, settings string) *rig {
	t.Helper()
	r := &rig{Rig: testkit.NewRig(t, testkit.NewClock(at(now))), in: testkit.StartStandIn(t), account: prod()}
	r.config = testkit.MustLoadConfig[digest.Config](t, "slack: finops\n"+settings)
	r.run()
	return r
}

func (r *rig) usage() cost.Account {
	r.readAt = append(r.readAt, r.Clock.Now().Format("15:04"))
	return r.account
}

func (r *rig) launch() {
	client := testkit.NewSlackClient(testkit.SlackDestinations(r.T, testkit.SlackSection(r.in, "finops")))
	burst := job.InBurst(job.BurstName, time.Hour)
	burst.Run = func(ctx context.Context, _ *job.Attempt) error {
		if r.refreshed != nil {
			r.refreshed <- struct{}{}
			select {
			case <-r.refreshed:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	runner := r.NewRunner("prod", &snowflake.Config{})
	r.Go(func(ctx context.Context) {
		runner.Run(ctx, func() []job.Job { return append(digest.Jobs(&r.config, r.usage, client), burst) })
	})
}

func (r *rig) run() {
	r.launch()
	r.Clock.AwaitSleepers(1)
}

func (r *rig) runUntil(clock string) { r.Clock.RunUntil(at(clock), 1) }

func (r *rig) restartAt(clock string) {
	r.Stop()
	r.Clock.Set(at(clock))
	r.run()
}

// beginRefreshAt returns once a burst is under way.
func (r *rig) beginRefreshAt(clock string) {
	r.refreshed = make(chan struct{})
	r.Clock.Set(at(clock))
	<-r.refreshed
}

func (r *rig) endRefreshAt(clock string) {
	r.Clock.Set(at(clock))
	r.refreshed <- struct{}{}
	r.Clock.AwaitSleepers(1)
}

// want compares the times of all attempts, and the number that arrived.
func (r *rig) want(attempts string, messages int) {
	r.T.Helper()
	if got := strings.Join(r.readAt, " "); got != attempts || len(r.in.Messages()) != messages {
		r.T.Fatalf("%d messages came of attempts at %q, want %d of %q", len(r.in.Messages()), got, messages, attempts)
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
	for _, hour := range []string{"10", "11"} {
		r.beginRefreshAt(hour + ":00")
		r.endRefreshAt(hour + ":02")
	}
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
	r.beginRefreshAt("21:00")
	r.Clock.Set(at("21:01"))
	r.Stop()
	r.launch()
	<-r.refreshed
	r.endRefreshAt("21:02")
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
