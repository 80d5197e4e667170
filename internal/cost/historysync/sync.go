// Package historysync fills history.db from Snowflake: a bounded part after each burst, or all at once for `history sync`.
// What is still to be read follows from the file itself, so a lost file is rebuilt.
package historysync

import (
	"context"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/attribution"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/state"
)

// Store is the part of an account's syncing that outlasts a reload.
type Store struct {
	*job.Runner
	access attribution.Access
	// paces goes by paceKey, and followed has one value.
	paces    *state.Records[pace]
	followed *state.Records[followed]
	// readingActivity is held from the statement to the write, so that an older read never replaces a newer.
	readingActivity sync.Mutex
}

// OpenStore contacts nothing.
func OpenStore(ctx context.Context, runner *job.Runner) (_ *Store, err error) {
	s := &Store{Runner: runner}
	if s.paces, err = state.LoadRecords[pace](ctx, runner.DB, "history pace", runner.Account); err != nil {
		return nil, err
	}
	s.followed, err = state.LoadRecords[followed](ctx, runner.DB, "history alarms", runner.Account)
	return s, err
}

// Settings are those of the collector `history`.
type Settings struct {
	Name                               string
	IsOn                               bool
	Interval, RefreshInterval, Timeout time.Duration
	// TimeoutKey names the setting of Timeout, unless that is query_timeout.
	TimeoutKey string
	TagKeys    []string
}

// Syncer fills one account's history, as one config has it.
type Syncer struct {
	*Store
	Settings Settings
	History  *history.Account
	Extras   []Extra
	// Usage is what the collectors know. Wrote is called after the jobs' writes. Only `serve` needs the two.
	Usage func() cost.Account
	Wrote func(context.Context)
}

func (s *Syncer) reader(now time.Time) attribution.Reader {
	return attribution.Reader{TagKeys: s.Settings.TagKeys, Now: now, Access: &s.access}
}

// inSession bounds work by the timeout. With the default one it finds the burst's sessions idle.
func (s *Syncer) inSession(ctx context.Context, work func(context.Context, *snowflake.Session) error) error {
	options := snowflake.SessionOptions{StatementTimeout: s.Settings.Timeout, TimeoutKey: s.Settings.TimeoutKey}
	return s.Client.Do(ctx, options, func(session *snowflake.Session) error {
		ctx, cancel := snowflake.WithTimeout(ctx, s.Settings.Timeout)
		defer cancel()
		return work(ctx, session)
	})
}
