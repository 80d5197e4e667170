package historysync

import (
	"cmp"
	"maps"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
)

const (
	maxPieceDays = 7
	// The waits after a failure are 1, 4, 16 and 64 hours, up to these. Alerts need today.
	maxWait      = 256 * time.Hour
	maxTodayWait = 4 * time.Hour
)

// pace is what has been learnt of reading an account.
type pace struct {
	// Beginning is the account's first day with any credits, and zero until Snowflake has been asked.
	Beginning time.Time `json:"beginning"`
	// PieceDays is 0 for maxPieceDays.
	PieceDays int `json:"piece_days"`
	// Days holds those that failed even alone. Streak counts past days that did so one after another, and holds back all but today.
	Days   map[time.Time]setback `json:"days"`
	Streak setback               `json:"streak"`
	// Extras holds those whose latest read failed. The map is replaced, and never changed.
	Extras map[string]setback `json:"extras,omitempty"`
}

func (p *pace) pieceDays() int { return cmp.Or(p.PieceDays, maxPieceDays) }

// setback keeps what fails from being paid for in every burst.
type setback struct {
	Failures int          `json:"failures"`
	RetryAt  time.Time    `json:"retry_at"`
	Failure  *fault.Error `json:"failure,omitempty"`
}

func (b setback) holdsAt(now time.Time) bool { return now.Before(b.RetryAt) }

// again counts from the full hour, so that a wait does not end seconds after a burst.
func (b setback) again(now time.Time, err error, atMost time.Duration) setback {
	wait := min(time.Hour<<(2*min(b.Failures, 8)), atMost)
	return setback{b.Failures + 1, now.Truncate(time.Hour).Add(wait), fault.Redact(err)}
}

// paceKey changes with the settings that may have mended what failed.
func (s *Syncer) paceKey() string { return s.Client.Config.Fingerprint(s.Settings.Timeout.String()) }

func (s *Syncer) loadPace(now time.Time) pace {
	key := s.paceKey()
	s.paces.Keep(func(name string, _ pace) bool { return name == key })
	p := s.paces.Get(key)
	days := map[time.Time]setback{}
	maps.Copy(days, p.Days)
	maps.DeleteFunc(days, func(date time.Time, _ setback) bool { return now.Sub(date) > reach+day })
	p.Days = days
	return p
}
