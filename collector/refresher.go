package collector

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// refresher decides when one account's sources are read. Scrapes see only what it has published.
type refresher struct {
	account   *Account
	sources   []source
	client    *snowflake.Client
	published atomic.Pointer[results]

	// The rest belongs to the goroutine in run.
	readable  []source
	store     store
	clock     clock.Clock
	logger    log.Logger
	faults    *faultLog
	startedAt time.Time
	results   results
	ledger    ledger
	// heldUntil delays a source that has failed. A restart forgets it, since somebody may have mended the cause.
	heldUntil map[string]time.Time
}

// results are what a scrape exports.
type results struct {
	snapshot snapshot
	statuses map[string]status
	up       *bool
	bursts   int
}

func newRefresher(ctx context.Context, account *Account, db *sql.DB, clk clock.Clock, logger log.Logger) (*refresher, error) {
	logger = log.With(logger, "account", account.Name)
	sources := enabledSources(account)
	r := &refresher{
		account:   account,
		sources:   sources,
		client:    snowflake.NewClient(&account.Config),
		readable:  readable(sources),
		store:     store{db, account},
		clock:     clk,
		logger:    logger,
		faults:    newFaultLog(logger),
		startedAt: clk.Now(),
		results:   results{statuses: map[string]status{}},
		heldUntil: map[string]time.Time{},
	}
	if err := r.restore(ctx); err != nil {
		return nil, fmt.Errorf("read the stored state of account %q: %w", account.Name, err)
	}
	r.publish()
	return r, nil
}

func readable(sources []source) []source {
	return slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.read == nil })
}

func (r *refresher) restore(ctx context.Context) (err error) {
	// What was stored under a clock that ran ahead would put off every refresh until that time.
	isAhead := func(t time.Time) bool { return t.After(r.startedAt.Add(time.Minute)) }

	var plan []string
	for _, s := range r.readable {
		plan = append(plan, s.name, s.variant, s.timeout.String())
		values := r.results.snapshot
		stat, err := r.store.loadSource(ctx, s, &values)
		if err != nil {
			return err
		}
		if !isAhead(stat.ReadAt) {
			r.results.snapshot, r.results.statuses[s.name] = values, stat
			r.faults.noteRejected(s, &values)
		}
	}

	if r.ledger, err = r.store.loadLedger(ctx); err != nil {
		return err
	}
	if current := digest(plan...); r.ledger.Plan != current || slices.ContainsFunc(r.ledger.Attempts, isAhead) {
		r.ledger.Plan, r.ledger.Attempts = current, nil
	}
	if refused := r.ledger.Refusal; refused != nil {
		refused.At, refused.restored = earlier(refused.At, r.startedAt), true
	}
	return nil
}

func (r *refresher) publish() {
	published := r.results
	published.statuses, published.up = maps.Clone(r.results.statuses), r.ledger.Up
	r.published.Store(&published)
}

// run refreshes until ctx is done.
func (r *refresher) run(ctx context.Context) {
	r.forgetRefusalIfCredentialsChanged()
	r.announceWait()
	for ctx.Err() == nil {
		now := r.clock.Now()
		if due, next := r.due(now); len(due) > 0 {
			r.burst(ctx, due, now)
		} else if r.clock.SleepUntil(ctx, next) == nil {
			r.forgetRefusalIfCredentialsChanged()
		}
	}
}

// due returns the sources to read now, and otherwise when to look again.
func (r *refresher) due(now time.Time) (due []source, next time.Time) {
	interval := r.account.RefreshInterval
	next = nextSlot(now, interval)
	if r.ledger.Refusal != nil {
		next = earlier(next, now.Add(time.Minute)) // to look for new credentials
	}
	for _, s := range r.readable {
		at := later(nextSlot(r.results.statuses[s.name].ReadAt, s.interval), later(r.heldUntil[s.name], r.ledger.allowedAt(interval)))
		if at.After(now) {
			next = earlier(next, at)
		} else {
			due = append(due, s)
		}
	}
	return due, next
}

func (r *refresher) forgetRefusalIfCredentialsChanged() {
	if refused := r.ledger.Refusal; refused != nil && refused.Credentials != r.client.CredentialDigest() {
		r.ledger.Refusal = nil
	}
}

// announceWait explains why a process that has just started is not refreshing.
func (r *refresher) announceWait() {
	until := r.ledger.allowedAt(r.account.RefreshInterval)
	failing := slices.ContainsFunc(r.readable, func(s source) bool { return !r.results.statuses[s.name].Success })
	switch {
	case !until.After(r.startedAt) || !failing:
	case r.ledger.Refusal != nil:
		level.Error(r.logger).Log("msg", "waiting after a refused login", "err", r.ledger.Refusal.Message, "next_attempt", until)
	default:
		level.Error(r.logger).Log("msg", "waiting, since this interval's attempts are used up; `snowgauge check` names the cause", "next_attempt", until)
	}
}
