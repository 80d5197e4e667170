package digest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

const (
	// maxDelay is how long after its slot a digest is still begun. It lets a restart across the slot lose nothing.
	maxDelay = 10 * time.Minute
	// refreshPatience is how long a digest waits for a refresh before it shows what there is, with its age.
	refreshPatience = 10 * time.Minute
	// A digest that Slack does not take is tried again, at pauses that double, until retryFor has passed or the next is due.
	firstPause = 15 * time.Second
	retryFor   = time.Hour
)

// Snapshots is what the collector has read. Neither method sends SQL.
type Snapshots interface {
	Usage(account string) (cost.Account, bool)
	// AwaitRefresh returns once any refresh that is due at or before at has ended.
	AwaitRefresh(ctx context.Context, account string, at time.Time) error
}

// Digest is one account's.
type Digest struct {
	Account   string
	Config    *Config
	Snapshots Snapshots
	Slack     *slack.Client
	DB        *sql.DB
	Clock     clock.Clock
	Logger    log.Logger
}

// Run posts on the schedule until ctx is done.
func (d *Digest) Run(ctx context.Context) {
	done := d.resume(ctx)
	for d.Clock.SleepUntil(ctx, d.next(done)) == nil {
		now := d.Clock.Now()
		if slot, isDue := d.Config.Schedule.Latest(done, now, d.Config.TimeZone); isDue && now.Sub(slot) <= maxDelay {
			d.send(ctx, slot)
		}
		done = now
	}
}

func (d *Digest) next(after time.Time) time.Time {
	return d.Config.Schedule.Next(after, d.Config.TimeZone)
}

// resume returns the time up to which nothing is to be sent. For a new digest that is now.
func (d *Digest) resume(ctx context.Context) time.Time {
	now := d.Clock.Now()
	var seconds int64
	err := d.DB.QueryRowContext(ctx, "SELECT done_until FROM slack_digests WHERE account = ?", d.Account).Scan(&seconds)
	if errors.Is(err, sql.ErrNoRows) {
		d.markDone(ctx, now)
	} else if err != nil {
		d.logError(ctx, "cannot read when the digest was last sent", err)
	}
	// A time far ahead was stored by a wrong clock, and must not silence the digest until then.
	if done := time.Unix(seconds, 0).UTC(); err == nil && done.Sub(now) <= maxDelay {
		return done
	}
	return now
}

func (d *Digest) markDone(ctx context.Context, until time.Time) {
	if _, err := d.DB.ExecContext(ctx, "REPLACE INTO slack_digests VALUES (?, ?)", d.Account, until.Unix()); err != nil {
		d.logError(ctx, "cannot store when the digest was last sent", err)
	}
}

func (d *Digest) send(ctx context.Context, slot time.Time) {
	limited, cancel := context.WithTimeout(ctx, refreshPatience)
	defer cancel()
	if err := d.Snapshots.AwaitRefresh(limited, d.Account, slot); err != nil {
		d.logError(ctx, "the digest stopped waiting for the refresh", err)
	}
	if ctx.Err() != nil {
		return
	}
	d.markDone(ctx, slot) // before posting, so that no crash can repeat it

	for pause := firstPause; ; pause *= 2 {
		err := d.post(ctx)
		if err == nil {
			level.Info(d.Logger).Log("msg", "sent the digest", "account", d.Account, "destination", d.Config.Slack)
			return
		}
		again := d.Clock.Now().Add(pause)
		if failure := fault.From(err); failure.RetryAfter > pause {
			again = d.Clock.Now().Add(failure.RetryAfter)
		}
		if !fault.IsTransient(err) || again.Sub(slot) > retryFor || !again.Before(d.next(slot)) {
			d.logError(ctx, "the digest was not sent", err)
			return
		}
		level.Warn(d.Logger).Log("msg", "the digest will be tried again", "account", d.Account, "err", err)
		if d.Clock.SleepUntil(ctx, again) != nil {
			return
		}
	}
}

func (d *Digest) post(ctx context.Context) error {
	account, isKnown := d.Snapshots.Usage(d.Account)
	if !isKnown {
		return fmt.Errorf("account %q is not collected", d.Account)
	}
	return d.Slack.To(d.Config.Slack)(ctx, message(account))
}

// logError is silent about what stopping has caused.
func (d *Digest) logError(ctx context.Context, message string, err error) {
	if ctx.Err() == nil {
		level.Error(d.Logger).Log("msg", message, "account", d.Account, "err", err)
	}
}
