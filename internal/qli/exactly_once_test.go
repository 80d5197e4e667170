package qli_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/qli"
)

// Each history takes about a second, so they are drawn from numbered seeds, where rapid.Check would draw a hundred.
var histories = flag.Int("histories", 6, "how many random histories TestEachQueryExactlyOnce plays")

// arrival is one row's appearing in QUERY_HISTORY.
type arrival struct {
	at time.Time
	query
}

// episode is a stretch of snowgauge's life.
type episode struct {
	kind   string
	length time.Duration
	// fuse kills snowgauge at that step of its work.
	fuse int
	// A manual job's range starts that long ago.
	ago time.Duration
}

type history struct {
	schedule  string
	batchRows int64
	arrivals  []arrival
	episodes  []episode
}

func drawHistory(begin time.Time) *rapid.Generator[history] {
	return rapid.Custom(func(t *rapid.T) history {
		// rapid's integers favour small values, so durations are drawn in steps.
		upTo := func(limit time.Duration) time.Duration {
			return (limit * time.Duration(rapid.SampledFrom([]int{0, 1, 2, 3, 5, 8, 11, 13, 15, 16}).Draw(t, "sixteenths")) / 16).Truncate(time.Millisecond)
		}
		h := history{
			schedule:  rapid.SampledFrom([]string{"30 */12 * * *", "30 23 */2 * *", "0 2 * * 0,3", "0 6 15 */3 *"}).Draw(t, "schedule"),
			batchRows: rapid.SampledFrom([]int64{3, 1000}).Draw(t, "batch"),
		}
		var age time.Duration
		for range 8 {
			e := episode{kind: rapid.SampledFrom([]string{"serve", "down", "serve", "manual", "lose state"}).Draw(t, "kind"), length: upTo(2 * day), ago: upTo(10 * day)}
			if e.kind == "down" {
				e.length = upTo(14 * day)
			}
			e.fuse = rapid.SampledFrom([]int{4, 6, 3, 9, 5, 2, 8, 12, 1000}).Draw(t, "fuse")
			for range 3 {
				start := begin.Add(age + upTo(e.length)).Truncate(time.Hour)
				for range rapid.IntRange(1, 3).Draw(t, "neighbours") {
					q := query{
						start:  start.Add(rapid.SampledFrom([]time.Duration{0, time.Hour - time.Millisecond, time.Second, 30 * time.Minute}).Draw(t, "offset")),
						millis: upTo(rapid.SampledFrom([]time.Duration{time.Minute, 7 * day, day}).Draw(t, "longest")).Milliseconds(),
						id:     fmt.Sprint("q", len(h.arrivals)),
					}
					q.text = q.id
					for range rapid.SampledFrom([]int{1, 1, 2, 3}).Draw(t, "copies") {
						h.arrivals = append(h.arrivals, arrival{q.start.Add(time.Duration(q.millis)*time.Millisecond + upTo(6*time.Hour)), q})
					}
				}
			}
			h.episodes, age = append(h.episodes, e), age+e.length
		}
		return h
	})
}

func TestEachQueryExactlyOnce(t *testing.T) {
	t.Parallel()
	const begin = "2026-03-01 00:00"
	sources := []string{"exclude_users: [nobody]", fromView, fromQuery(catalogSelect + onlyUsers + " AND START_TIME BETWEEN STARTTIME AND ENDTIME")}
	for seed := range *histories {
		h := drawHistory(at(begin)).Example(seed)
		destination, source := []string{toDirectory, toStage}[seed%2], seed%3
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t, begin, destination, sources[source], "schedule: '"+h.schedule+"'", "time_zone: Europe/Madrid")
			r.MustExec("CREATE VIEW GOV.PUBLIC.CATALOG_VIEW AS " + catalogSelect + onlyUsers)
			r.play(h)

			var got, want []string
			for _, a := range h.arrivals {
				want = append(want, a.text)
			}
			if slices.Sort(want); source == 0 {
				want = slices.Compact(want) // only a QUERY_ID tells a repeated row from a repeated query
			}
			for _, record := range r.records() {
				got = append(got, record["queryString"].(string))
			}
			slices.Sort(got)
			expect(t, "the output", got, want)
			for _, job := range r.jobs() {
				if job.Status != qli.Succeeded || len(job.Problems) > 0 {
					expectProblem(t, &job, "Interrupted")
				}
			}
			t.Logf("%d rows, %d logins, killed %d times", len(want), r.Stats().Logins, r.deaths)
		})
	}
}

// play lives through a history, and then serves until a job has run after the last arrival.
func (r *rig) play(h history) {
	pending := slices.SortedFunc(slices.Values(h.arrivals), func(a, b arrival) int { return a.at.Compare(b.at) })
	last := pending[len(pending)-1].at
	r.beforeTime = func(now time.Time) {
		var due []query
		for ; len(pending) > 0 && !pending[0].at.After(now); pending = pending[1:] {
			due = append(due, pending[0].query)
		}
		r.insert(due...)
	}
	r.serve(r.Clock.Now())
	for _, e := range h.episodes {
		now := r.Clock.Now()
		r.ingester.SetBatchRows(h.batchRows)
		switch e.kind {
		case "serve":
			r.fuse = e.fuse
			for !r.serve(now.Add(e.length)) {
				r.records() // each file is whole, wherever the job died
			}
		case "manual":
			r.fuse = e.fuse
			r.survives(func() {
				testkit.Must(r.ingester.Run(r.T.Context(), qli.Request{Range: &qli.Range{From: now.Add(-e.ago), To: now.Add(e.length - e.ago + time.Minute)}}))
			})
		case "lose state":
			// The newest file can stand in for the state only if nothing before it is owed.
			r.catchUp()
			r.loseState()
			r.serve(now)
		}
		r.moveTo(now.Add(e.length))
	}
	r.moveTo(last)
	config := r.account.Config
	r.serve(config.Schedule.Next(r.Clock.Now(), config.TimeZone))
}
