package collector

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	// liveTimeout keeps one live source that hangs from making another miss its minute.
	liveTimeout = 30 * time.Second
	// leastLiveAge lets live values outlast a restart or a short outage.
	leastLiveAge = 5 * time.Minute

	codeTimedOut = 630
)

// source is one thing that is read from Snowflake and exported.
type source struct {
	name  string
	descs []*prometheus.Desc
	// variant holds the settings of this source that make its stored values another source's.
	variant string
	// read returns new values, and never changes the old ones, which scrapes are reading.
	// It is nil if the config leaves nothing to read.
	read func(ctx context.Context, session *snowflake.Session, now time.Time, before snapshot) (any, error)
	// decode restores what read returned from its JSON.
	decode  func([]byte) (any, error)
	collect func(scrape)
	// summary describes the values for `check`.
	summary func(s snapshot, now time.Time) string
	// rejected, if set, describes the rows that were left out.
	rejected func(snapshot) []string

	// isLive marks a source that needs no warehouse, and so is not read in bursts.
	isLive bool
	// isOptional marks one that is off by default.
	isOptional bool
	// hasTop marks one that takes the setting `top`.
	hasTop bool
	// isUsersSQL marks one whose errors may quote SQL or data that must stay out of logs and pages.
	isUsersSQL bool

	// interval and timeout start as the source's own wishes, or 0, and are settled by enabledSources.
	interval, timeout time.Duration
	// maxAge is the age at which its values are stale.
	maxAge time.Duration
}

// snapshot holds each source's reading by its name. One that is published never changes.
type snapshot map[string]reading

// reading is a source's last good values, and how its reads have gone.
type reading struct {
	status
	values any
}

// valuesOf returns the zero value for a source that is off or has never succeeded.
func valuesOf[T any](s snapshot, name string) T {
	values, _ := s[name].values.(T)
	return values
}

func decodeAs[T any](stored []byte) (any, error) {
	var values T
	err := json.Unmarshal(stored, &values)
	return values, err
}

// allSources lists the sources in the order of a burst: what the credit alerts need is
// first, and the slow ones are last, so that they delay no other.
func allSources(a *Account) []source {
	sources := []source{warehousesSource(a), monitorsSource(), thresholdsSource(a.Thresholds), creditsSource(a), warehouseCreditsSource(a)}
	for _, v := range []view{
		tasksView(), loadsView(), loginsView(), meteringView(), warehouseLoadView(), storageView(), databaseStorageView(),
		clusteringView(), pipesView(), replicationView(), usersView(), tablesView(), queriesView(),
	} {
		v.top = valueOr(a.Collectors[v.name].Top, v.top)
		sources = append(sources, v.source())
	}
	return append(sources, qliSource())
}

// enabledSources applies the account's settings to the guests, allSources and the user's own gauges.
func enabledSources(a *Account, guests ...Guest) []source {
	var sources, enabled []source
	for _, guest := range guests {
		sources = append(sources, guest.source())
	}
	sources = append(sources, allSources(a)...)
	for _, gauge := range a.Gauges {
		sources = append(sources, gauge.source())
	}
	for _, s := range sources {
		override := a.Collectors[s.name]
		if s.isLive {
			s.interval = valueOr(override.Interval, a.LiveInterval)
			s.timeout = min(a.QueryTimeout, liveTimeout)
			s.maxAge = max(3*s.interval, leastLiveAge)
		} else {
			bursts := max(1, (s.interval+a.RefreshInterval-1)/a.RefreshInterval)
			s.interval = valueOr(override.Interval, bursts*a.RefreshInterval)
			s.maxAge = s.interval + a.RefreshInterval
		}
		if s.timeout == 0 {
			s.timeout = a.QueryTimeout
		}
		s.timeout = valueOr(override.Timeout, s.timeout)
		if valueOr(override.Enabled, !s.isOptional) {
			enabled = append(enabled, s)
		}
	}
	return enabled
}

func sourcesWhere(sources []source, keep func(source) bool) []source {
	return slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return !keep(s) })
}

func (s source) isRead() bool    { return s.read != nil }
func (s source) isInBurst() bool { return s.isRead() && !s.isLive }

// readFailure is a failed read.
type readFailure struct {
	cause     *snowflake.Error
	isTimeout bool
}

// refresh reads the source within its timeout.
func (s source) refresh(ctx context.Context, session *snowflake.Session, now time.Time, before snapshot) (any, *readFailure) {
	ctx, cancel := snowflake.WithTimeout(ctx, s.timeout)
	defer cancel()
	values, err := s.read(ctx, session, now, before)
	if err != nil {
		cause := snowflake.AsError(err)
		return nil, &readFailure{cause, cause.Code == codeTimedOut || ctx.Err() != nil}
	}
	return values, nil
}

func (s source) rejectedRows(values snapshot) []string {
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
