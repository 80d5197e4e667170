package collector

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// source is one thing that is read from Snowflake and exported.
type source struct {
	name  string
	descs []*prometheus.Desc
	// variant holds the settings of this source that make its stored values another source's.
	variant string
	// data points at its field of a snapshot, which is stored as JSON.
	data func(*snapshot) any
	// read replaces that field; it never changes the old value, which scrapes are reading.
	// It is nil if the config leaves nothing to read.
	read    func(ctx context.Context, session *snowflake.Session, now time.Time, into *snapshot) error
	collect func(scrape)
	// summary describes the values for `check`.
	summary func(s *snapshot, now time.Time) string
	// rejected, if set, describes the rows that were left out.
	rejected func(*snapshot) []string

	interval, timeout time.Duration
}

// snapshot holds every source's last good values.
type snapshot struct {
	thresholds thresholdTable
	credits    creditDays
	queries    queryDays
}

// allSources lists the sources in the order of a burst: the slowest is last, so that it delays no other.
func allSources(account *Account) []source {
	return []source{thresholdsSource(account.Thresholds), creditsSource(account.Thresholds), qliSource()}
}

// enabledSources applies the account's settings to allSources.
func enabledSources(account *Account, guests ...Guest) []source {
	var sources, enabled []source
	for _, guest := range guests {
		sources = append(sources, guest.source())
	}
	for _, s := range append(sources, allSources(account)...) {
		override := account.Collectors[s.name]
		s.interval = valueOr(override.Interval, account.RefreshInterval)
		s.timeout = valueOr(override.Timeout, account.QueryTimeout)
		if valueOr(override.Enabled, true) {
			enabled = append(enabled, s)
		}
	}
	return enabled
}

// refresh returns from with this source's values read afresh.
func (s source) refresh(ctx context.Context, session *snowflake.Session, now time.Time, from snapshot) (snapshot, *snowflake.Error) {
	ctx, cancel := snowflake.WithTimeout(ctx, s.timeout)
	defer cancel()
	updated := from
	if err := s.read(ctx, session, now, &updated); err != nil {
		return from, snowflake.AsError(err)
	}
	return updated, nil
}

func (s source) rejectedRows(values *snapshot) []string {
	if s.rejected == nil {
		return nil
	}
	return s.rejected(values)
}

func longestTimeout(sources []source) (longest time.Duration) {
	for _, s := range sources {
		longest = max(longest, s.timeout)
	}
	return longest
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
