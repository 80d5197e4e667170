package collector

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// refresher decides when one account's sources are read. Scrapes see only what it has published.
type refresher struct {
	account   *Account
	sources   []source
	inBursts  []source
	client    *snowflake.Client
	board     board
	store     store
	clock     clock.Clock
	logger    log.Logger
	faults    *faultLog
	startedAt time.Time

	// The rest belongs to the goroutine in run.
	ledger ledger
	// heldUntil delays a source that has failed. A restart forgets it, since somebody may have mended the cause.
	heldUntil map[string]time.Time
	// timedOutAt holds the sources that have timed out since they last succeeded.
	timedOutAt map[string]time.Time
	// heeded is the refusal that the bursts wait out. They meet one that another part of the process has caused
	// once more, which contacts nothing and gives their sources its explanation.
	heeded *snowflake.Refusal
}

func newRefresher(ctx context.Context, target Target, db *sql.DB, clk clock.Clock, logger log.Logger) (*refresher, error) {
	account := target.Account
	logger = log.With(logger, "account", account.Name)
	sources := enabledSources(account, target.Guests...)
	r := &refresher{
		account:    account,
		sources:    sources,
		inBursts:   sourcesWhere(sources, source.isInBurst),
		client:     target.Client,
		store:      store{db, account},
		clock:      clk,
		logger:     logger,
		faults:     newFaultLog(logger),
		startedAt:  clk.Now(),
		heldUntil:  map[string]time.Time{},
		timedOutAt: map[string]time.Time{},
	}
	if err := r.restore(ctx); err != nil {
		return nil, fmt.Errorf("read the stored state of account %q: %w", account.Name, err)
	}
	return r, nil
}

func (r *refresher) restore(ctx context.Context) error {
	// What was stored under a clock that ran ahead would put off every refresh until that time.
	isAhead := func(t time.Time) bool { return t.After(r.startedAt.Add(time.Minute)) }

	stored := snapshot{}
	for _, s := range sourcesWhere(r.sources, source.isRead) {
		read, err := r.store.loadSource(ctx, s)
		if err != nil {
			return err
		}
		if !isAhead(read.ReadAt) {
			stored[s.name] = read
			r.faults.noteRejected(s, stored)
		}
	}

	var plan []string
	for _, s := range r.inBursts {
		plan = append(plan, s.name, s.variant, s.timeout.String())
	}
	if err := r.store.load(ctx, ledgerRow, &r.ledger); err != nil {
		return err
	}
	if current := digest(plan...); r.ledger.Plan != current || slices.ContainsFunc(r.ledger.Attempts, isAhead) {
		r.ledger.Plan, r.ledger.Attempts = current, nil
	}
	var refusal *snowflake.Refusal
	if err := r.store.load(ctx, refusalRow, &refusal); err != nil {
		return err
	}
	r.client.BackOff(min(r.account.RefreshInterval, 5*time.Minute), refusal, func(refusal *snowflake.Refusal) {
		if err := r.store.save(context.WithoutCancel(ctx), refusalRow, refusal); err != nil {
			level.Error(r.logger).Log("msg", stepSave+" failed", "err", err)
		}
	})
	r.heeded = r.client.Refusal()
	r.board.latest.Store(&results{snapshot: stored, burstLogin: r.ledger.Up, superseded: make(chan struct{})})
	return nil
}

// run refreshes until ctx is done.
func (r *refresher) run(ctx context.Context) {
	for at := r.clock.Now(); ctx.Err() == nil; {
		booking := r.client.Book(at)
		if r.clock.SleepUntil(ctx, at) == nil {
			now := r.clock.Now()
			var due []source
			if due, at = r.due(now); len(due) > 0 {
				r.burst(ctx, due, now, booking)
				at = now
				r.settle(ctx, now.Add(time.Nanosecond))
			} else {
				r.settle(ctx, at)
			}
		}
		if err := booking.Release(ctx); err != nil {
			r.faults.note(stepSuspend, err)
		}
	}
}

// settle tells awaitBurst that every burst due before until has ended. A shutdown ends none.
func (r *refresher) settle(ctx context.Context, until time.Time) {
	if ctx.Err() == nil {
		r.board.publish(func(results *results) { results.settledUntil = until })
	}
}

func (r *refresher) awaitBurst(ctx context.Context, at time.Time) error {
	for latest := r.board.read(); !latest.settledUntil.After(at); latest = r.board.read() {
		select {
		case <-latest.superseded:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// allowedAt returns the earliest time for another burst.
func (r *refresher) allowedAt() time.Time {
	at := r.ledger.allowedAt(r.account.RefreshInterval)
	if refusal := r.client.Refusal(); refusal != nil && refusal == r.heeded {
		return clock.Later(at, refusal.Until)
	}
	return at
}

// due returns the sources to read now, and otherwise when to look again.
func (r *refresher) due(now time.Time) (due []source, next time.Time) {
	next = nextSlot(now, r.account.RefreshInterval)
	allowedAt := r.allowedAt()
	if r.client.Refusal() != nil {
		next = clock.Earlier(next, now.Add(time.Minute)) // to look for new credentials
	}
	for _, s := range r.inBursts {
		at := clock.Later(nextSlot(r.board.read().snapshot[s.name].ReadAt, s.interval), clock.Later(r.heldUntil[s.name], allowedAt))
		if at.After(now) {
			next = clock.Earlier(next, at)
		} else {
			due = append(due, s)
		}
	}
	return due, next
}

// announceWait explains why a process that has just started is not refreshing.
func (r *refresher) announceWait() {
	until, refusal := r.allowedAt(), r.client.Refusal()
	failing := slices.ContainsFunc(r.inBursts, func(s source) bool { return !r.board.read().snapshot[s.name].Success })
	switch {
	case !until.After(r.startedAt) || !failing:
	case refusal != nil:
		level.Error(r.logger).Log("msg", "waiting after a refused login", "err", refusal.Message, "next_attempt", until)
	default:
		level.Error(r.logger).Log("msg", "waiting, since this interval's attempts are used up; `snowgauge check` names the cause", "next_attempt", until)
	}
}
