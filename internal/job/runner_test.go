package job_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func today(clock string) time.Time { return testkit.At("2026-03-10 " + clock) }

// rig is a runner whose jobs only note when they ran.
type rig struct {
	*testkit.Rig
	runner *job.Runner

	mu   sync.Mutex
	jobs []job.Job
	runs []string
	err  error
}

func newRig(t *testing.T, now string) *rig {
	t.Parallel()
	return &rig{Rig: testkit.NewRig(t, testkit.NewClock(today(now)))}
}

func (r *rig) job(name, schedule string, policy job.Policy) job.Job {
	return job.Job{Name: name, Schedule: testkit.Must(job.ParseSchedule(schedule)), Policy: policy, Run: func(context.Context, *job.Attempt) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs = append(r.runs, r.Clock.Now().Format("15:04"))
		return r.err
	}}
}

func (r *rig) set(err error, jobs ...job.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err, r.jobs = err, jobs
}

func (r *rig) launch() {
	r.Stop()
	r.runner = r.NewRunner("a", &snowflake.Config{})
	r.Go(func(ctx context.Context) {
		r.runner.Run(ctx, func() []job.Job {
			r.mu.Lock()
			defer r.mu.Unlock()
			return slices.Clone(r.jobs)
		})
	})
}

func (r *rig) restartAt(now time.Time) {
	r.Stop()
	r.Clock.Set(now)
	r.launch()
	r.Clock.AwaitSleepers(1)
}

// expectRuns moves the clock on, and compares the runs since the last call.
func (r *rig) expectRuns(until, want string) {
	r.T.Helper()
	r.Clock.RunUntil(today(until), 1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Expect("the runs", strings.Join(r.runs, " "), want)
	r.runs = nil
}

func TestMissedSlotsMakeOneRunAndANewJobOwesNone(t *testing.T) {
	r := newRig(t, "09:30")
	r.set(nil, r.job("a", "Every_1", job.Policy{}))
	r.restartAt(today("09:30"))
	r.expectRuns("11:10", "10:00 11:00")
	r.restartAt(today("11:20"))
	r.restartAt(today("15:20"))
	r.expectRuns("16:00", "15:20 16:00")
}

func TestOnlyATransientFailureIsRetriedAndNoSoonerThanItAsks(t *testing.T) {
	r := newRig(t, "09:30")
	j := r.job("a", "Every_1", job.Policy{Retries: []time.Duration{time.Minute, 10 * time.Minute}})
	r.set(fault.New(fault.Transient, "busy 1"), j)
	r.restartAt(today("09:30"))
	r.expectRuns("10:05", "10:00 10:01")
	r.Expect("the status", r.runner.Status(j), job.Status{
		Result: job.Result{Problem: "busy 1"}, FailedAt: today("10:01"), Since: today("09:30"), Next: today("10:00"), IsOpen: true, RetryAt: today("10:11"),
	})
	r.restartAt(today("10:05"))
	r.expectRuns("10:59", "10:11")
	r.set(&fault.Error{Class: fault.Transient, Message: "busy 2", RetryAfter: 5 * time.Minute}, j)
	r.expectRuns("11:59", "11:00 11:05 11:15")
	r.ExpectLogged("a failed", 2) // once by each process

	r.set(&fault.Error{Class: fault.Denied, Message: "secret", Redacted: "denied"}, j)
	r.expectRuns("12:59", "12:00")
	r.set(nil, j)
	r.expectRuns("13:00", "13:00")
	r.ExpectLogged("secret", 0)
	r.ExpectLogged("a works again", 1)
}

func TestAFailingJobBacksOffToHourlyUntilItWorksOrIsEdited(t *testing.T) {
	r := newRig(t, "10:00")
	j := r.job("a", "* * * * *", job.Policy{BacksOff: true})
	r.set(fault.New(fault.Permanent, "bad"), j)
	r.restartAt(today("10:00"))
	r.expectRuns("12:30", "10:01 10:02 10:05 10:15 11:00 12:00")
	r.restartAt(today("12:30"))
	r.Expect("the next slot", []any{r.runner.Status(j).Next, r.runner.Status(j).IsSlowed}, []any{today("13:00"), true})
	r.ExpectLogged("runs less often", 5)
	r.set(nil, j)
	r.expectRuns("13:02", "13:00 13:01 13:02")

	r.set(fault.New(fault.Permanent, "bad"), j)
	r.expectRuns("13:40", "13:03 13:04 13:05 13:15")
	j.Settings = "mended"
	r.set(nil, j)
	r.restartAt(today("13:40"))
	r.expectRuns("13:41", "13:40 13:41")
}

func TestAClockThatRanAheadSilencesNoJob(t *testing.T) {
	r := newRig(t, "09:30")
	r.set(nil, r.job("a", "Every_1", job.Policy{}))
	r.restartAt(today("09:30").AddDate(1, 0, 0))
	r.restartAt(today("09:30"))
	r.expectRuns("10:01", "10:00")

	// Nor does one that is put right while the process runs.
	r.Clock.Set(today("10:30").AddDate(1, 0, 0))
	r.Clock.AwaitSleepers(1)
	r.Clock.Set(today("10:40"))
	r.runner.Reloaded() // which saves waiting for the minute after which it looks again
	testkit.Await(t, "a new plan", func() bool { return r.Clock.AwaitSleepers(1).Equal(today("11:00")) })
	r.expectRuns("11:00", "10:30 11:00")
}

func TestAStandbyLeavesTheProgressOfTheJobsThatItDoesNotRun(t *testing.T) {
	r := newRig(t, "09:30")
	r.set(nil, r.job("a", "Every_1", job.Policy{}))
	r.restartAt(today("09:30"))
	r.Stop()
	standby := r.NewRunner("a", &snowflake.Config{})
	standby.KeepsUnlisted = true
	r.Go(func(ctx context.Context) { standby.Run(ctx, func() []job.Job { return nil }) })
	r.Clock.AwaitSleepers(1)
	r.restartAt(today("10:20"))
	r.expectRuns("10:30", "10:20")
}

func TestARescheduledJobStartsAtItsNextSlot(t *testing.T) {
	r := newRig(t, "09:30")
	r.set(nil, r.job("a", "Daily_18:00", job.Policy{}))
	r.restartAt(today("09:30"))
	r.set(nil, r.job("a", "Every_1", job.Policy{}))
	r.restartAt(today("12:30"))
	r.expectRuns("13:00", "13:00")
}

func TestAReloadLetsWhatHasBegunEndAndPlansTheRestAnew(t *testing.T) {
	r := newRig(t, "09:30")
	var mu sync.Mutex
	var ran []string
	begun, goOn := make(chan struct{}), make(chan struct{})
	batch := func(config string) (jobs []job.Job) {
		for _, name := range []string{"a", "b"} {
			j := r.job(name, "Every_1", job.Policy{Group: "g"})
			j.RunAll = func(ctx context.Context, due []*job.Attempt) {
				for _, a := range due {
					if a.Begin(ctx) != nil {
						return
					}
					if config == "old" {
						close(begun)
						<-goOn
					}
					mu.Lock()
					ran = append(ran, fmt.Sprint(a.Job.Name, " ", config, " ", ctx.Err()))
					mu.Unlock()
					a.End(ctx, nil)
				}
			}
			jobs = append(jobs, j)
		}
		return jobs
	}
	r.set(nil, batch("old")...)
	r.restartAt(today("09:30"))
	r.Clock.Set(today("10:00"))
	<-begun
	r.set(nil, batch("new")...)
	r.runner.Reloaded()
	close(goOn)
	r.Clock.AwaitSleepers(1)
	r.Expect("the runs", ran, []string{"a old <nil>", "b new <nil>"})
}

func TestAJobIsNotStarvedByOneThatIsAlwaysDue(t *testing.T) {
	r := newRig(t, "09:30")
	slow, waiting := r.job("slow", "* * * * *", job.Policy{}), r.job("waiting", "* * * * *", job.Policy{})
	slow.Run = func(context.Context, *job.Attempt) error {
		if r.Clock.Now().Before(today("09:33")) {
			r.Clock.Advance(time.Minute)
		}
		return nil
	}
	var ranFirstFor atomic.Value
	waiting.After, waiting.Run = "slow", func(_ context.Context, a *job.Attempt) error {
		ranFirstFor.CompareAndSwap(nil, a.Slot)
		return nil
	}
	r.set(nil, slow, waiting)
	r.restartAt(today("09:30"))
	r.Clock.Set(today("09:31"))
	r.Clock.AwaitSleepers(1)
	r.Expect("its first slot", ranFirstFor.Load(), today("09:32"))
}

func TestAJobThatWaitsForTheBurstLetsNoCrashLoopRunThatWithoutEnd(t *testing.T) {
	r := newRig(t, "10:00")
	var began atomic.Int32
	burst, follower := job.InBurst(job.BurstName, time.Hour), job.InBurst("follower", time.Hour)
	burst.Run = func(ctx context.Context, _ *job.Attempt) error {
		began.Add(1)
		testkit.Await(t, "the crash", func() bool { return ctx.Err() != nil })
		return ctx.Err()
	}
	follower.After, follower.Run = job.BurstName, burst.Run
	r.set(nil, burst, follower)
	for start := range int32(3) {
		r.launch()
		testkit.Await(t, "the attempt", func() bool { return began.Load() > start })
		r.Crash()
	}
	r.launch()
	testkit.Await(t, "it to hold back", func() bool { return began.Load() > 3 || strings.Contains(r.Logged(), "attempts are used up") })
	r.Expect("attempts", began.Load(), int32(3))
}

func TestWhatBecomesOfAnAttemptThatACrashCutsOff(t *testing.T) {
	t.Parallel()
	for recovery, want := range map[job.Recovery]string{job.RetryLater: "10:05", job.RetryAtOnce: "10:02", job.NeverRetry: ""} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, "09:30")
			j := r.job("a", "Every_1", job.Policy{Retries: []time.Duration{5 * time.Minute}, AfterCrash: recovery})
			hanging, hasBegun := j, atomic.Bool{}
			hanging.Run = func(ctx context.Context, _ *job.Attempt) error {
				hasBegun.Store(true)
				<-ctx.Done()
				return ctx.Err()
			}
			r.set(nil, hanging)
			r.restartAt(today("09:30"))
			r.Clock.Set(today("10:00"))
			testkit.Await(t, "the attempt", hasBegun.Load)
			r.Crash()
			r.set(nil, j)
			r.restartAt(today("10:02"))
			r.expectRuns("10:59", want)
		})
	}
}

func TestNoMixOfFailuresAndRestartsRepeatsASlotOrSkipsTheLatest(t *testing.T) {
	r := newRig(t, "00:00")
	attempts, isDone := map[time.Time]int{}, map[time.Time]bool{}
	var failure error
	j := r.job("a", "*/20 * * * *", job.Policy{Retries: []time.Duration{time.Minute, 10 * time.Minute}})
	j.Run = func(_ context.Context, a *job.Attempt) error {
		if attempts[a.Slot]++; attempts[a.Slot] > 3 || isDone[a.Slot] || !a.Slot.Equal(r.Clock.Now().Truncate(20*time.Minute)) {
			t.Errorf("attempt %d at the slot of %s, at %s", attempts[a.Slot], a.Slot, r.Clock.Now())
		}
		isDone[a.Slot] = !fault.IsTransient(failure)
		return failure
	}
	r.set(nil, j)
	r.restartAt(today("00:00"))
	r.Clock.RunUntil(today("00:20"), 1)
	// Each case goes on from the last, which makes one long history.
	rapid.Check(t, func(rt *rapid.T) {
		failure = rapid.SampledFrom([]error{nil, fault.New(fault.Transient, "t"), fault.New(fault.Permanent, "p")}).Draw(rt, "failure")
		later := r.Clock.Now().Add(time.Duration(rapid.SampledFrom([]int{0, 1, 7, 19, 45, 600}).Draw(rt, "minutes")) * time.Minute)
		if rapid.Bool().Draw(rt, "is down") {
			r.Crash()
			r.restartAt(later)
		} else {
			r.Clock.RunUntil(later, 1)
		}
		if latest := later.Truncate(20 * time.Minute); attempts[latest] == 0 {
			t.Fatalf("at %s, the slot of %s has had no attempt", later, latest)
		}
	})
}
