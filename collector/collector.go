// Package collector turns Snowflake accounts into gauges. A refresher reads each account
// in bursts, and its live sources beside them, and keeps a snapshot; a scrape reads only that snapshot.
package collector

import (
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"

	"github.com/go-kit/log"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/internal/web"
)

var (
	upDesc          = newDesc("snowflake_up", "Whether the last attempt reached the account.")
	dayDesc         = newDesc("snowflake_day_info", "The UTC dates that this scrape means by today and yesterday.", "period", "day")
	successDesc     = newDesc("snowgauge_collector_success", "Whether the collector's last read succeeded.", "collector")
	lastSuccessDesc = newDesc("snowgauge_collector_last_success_timestamp_seconds", "When the collector's values were read; 0 if never.", "collector")
	durationDesc    = newDesc("snowgauge_collector_duration_seconds", "How long the collector's last read took.", "collector")
	intervalDesc    = newDesc("snowgauge_collector_interval_seconds", "How often the collector reads.", "collector")
	maxAgeDesc      = newDesc("snowgauge_collector_max_age_seconds", "The age at which the collector's values are stale.", "collector")
	statementsDesc  = newDesc("snowgauge_statements_total", "Statements that this process has sent to the account.")
	burstsDesc      = newDesc("snowgauge_bursts_total", "Bursts that this process has finished, whether or not they succeeded.")
)

// Collector implements prometheus.Collector for every configured account.
type Collector struct {
	clock      clock.Clock
	teams      team.List
	refreshers []*refresher
}

// Target is an account to watch.
type Target struct {
	Account *Account
	Client  *snowflake.Client
	Guests  []Guest
}

// New restores the stored snapshots, which can be scraped at once. It does not contact Snowflake.
func New(ctx context.Context, targets []Target, teams team.List, db *sql.DB, clk clock.Clock, logger log.Logger) (*Collector, error) {
	c := &Collector{clock: clk, teams: teams}
	for _, target := range targets {
		r, err := newRefresher(ctx, target, db, clk, logger)
		if err != nil {
			return nil, err
		}
		c.refreshers = append(c.refreshers, r)
	}
	return c, nil
}

// Run refreshes each account on its own until ctx is done, and returns once all have logged out.
func (c *Collector) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, r := range c.refreshers {
		r.announceWait()
		running.Go(func() { r.run(ctx) })
		running.Go(func() { r.watch(ctx) })
	}
	running.Wait()
}

// AwaitRefresh returns once any burst of the account that is due at or before at has ended, well
// or badly, and at once if none is due or allowed. It needs Run. Its only error is that of ctx.
func (c *Collector) AwaitRefresh(ctx context.Context, account string, at time.Time) error {
	if r := c.refresherOf(account); r != nil {
		return r.awaitBurst(ctx, at)
	}
	return nil
}

func (c *Collector) refresherOf(account string) *refresher {
	if i := slices.IndexFunc(c.refreshers, func(r *refresher) bool { return r.account.Name == account }); i >= 0 {
		return c.refreshers[i]
	}
	return nil
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	descs := []*prometheus.Desc{upDesc, dayDesc, successDesc, lastSuccessDesc, durationDesc, intervalDesc, maxAgeDesc, statementsDesc, burstsDesc}
	for _, r := range c.refreshers {
		for _, s := range r.sources {
			descs = append(descs, s.descs...)
		}
	}
	for _, desc := range descs {
		out <- desc
	}
}

func (c *Collector) newOwners() *owners { return &owners{c.teams, map[string]string{}} }

// Collect implements prometheus.Collector. It takes no lock, so no burst can delay it.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	now, teams := c.clock.Now(), c.newOwners()
	for _, r := range c.refreshers {
		published := r.board.read()
		sc := scrape{out: out, account: r.account.Name, now: now, snapshot: published.snapshot, teams: teams}
		if up := r.isUp(published); up != nil {
			sc.gauge(upDesc, web.BoolGauge(*up))
		}
		sc.gauge(dayDesc, 1, "today", string(dayAt(now, 0)))
		sc.gauge(dayDesc, 1, "yesterday", string(dayAt(now, -1)))
		sc.emit(statementsDesc, prometheus.CounterValue, float64(r.client.Statements()))
		sc.emit(burstsDesc, prometheus.CounterValue, float64(published.bursts))
		for _, s := range r.sources {
			collectSource(sc.of(s), s)
		}
	}
}

// isUp returns nil until a login has shown. A live session can outlast the credentials
// that it began with, so it alone cannot vouch for the bursts.
func (r *refresher) isUp(published *results) *bool {
	if len(r.inBursts) == 0 || !valueOr(published.liveLogin, true) {
		return published.liveLogin
	}
	return published.burstLogin
}

func collectSource(sc scrape, s source) {
	if !s.isLive || sc.isFresh() {
		s.collect(sc)
	}
	if !s.isRead() {
		return
	}
	stat := sc.snapshot[s.name].status
	sc.gauge(successDesc, web.BoolGauge(stat.Success), s.name)
	sc.gauge(lastSuccessDesc, web.TimeGauge(stat.ReadAt), s.name)
	sc.gauge(durationDesc, stat.Duration.Seconds(), s.name)
	sc.gauge(intervalDesc, s.interval.Seconds(), s.name)
	sc.gauge(maxAgeDesc, s.maxAge.Seconds(), s.name)
}
