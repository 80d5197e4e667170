package nifi

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

// The values of the label `via`.
const (
	viaPost       = "post"
	viaSiteToSite = "site-to-site"
)

const (
	// maxRuns is how many name their sender. Further senders share otherSender.
	maxRuns     = 50
	otherSender = "other"
	// A run ends mendedQuiet after its last refusal if its sender has got through since, and otherwise after runQuiet.
	// One success does not end it, since a node's two tasks share an address.
	mendedQuiet = 15 * time.Minute
	runQuiet    = 2 * time.Hour
)

// origin is who sends, and how.
type origin struct {
	via    string
	sender netip.Addr
}

type runKey struct{ via, sender, cause string }

// run is the refusals of one sender for one cause. Its length tells a fault from a stray request.
type run struct {
	attempts    int
	first, last time.Time
	isMended    bool
}

// refusals holds the runs that have not ended. It is safe for concurrent use.
type refusals struct {
	mu   sync.Mutex
	runs map[runKey]run
}

func (rs *refusals) add(from origin, cause string, now time.Time) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.expire(now)
	key := runKey{from.via, from.sender.String(), cause}
	if _, known := rs.runs[key]; !known && len(rs.runs) >= maxRuns {
		key.sender = otherSender
	}
	r, known := rs.runs[key]
	if !known {
		r.first = now
	}
	if rs.runs == nil {
		rs.runs = map[runKey]run{}
	}
	rs.runs[key] = run{attempts: r.attempts + 1, first: r.first, last: now}
}

// mend notes that a sender got through.
func (rs *refusals) mend(from origin) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for key, r := range rs.runs {
		if key.via == from.via && key.sender == from.sender.String() {
			r.isMended = true
			rs.runs[key] = r
		}
	}
}

func (rs *refusals) current(now time.Time) map[runKey]run {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.expire(now)
	return maps.Clone(rs.runs)
}

func (rs *refusals) expire(now time.Time) {
	maps.DeleteFunc(rs.runs, func(_ runKey, r run) bool {
		quiet := now.Sub(r.last)
		return quiet > runQuiet || (r.isMended && quiet > mendedQuiet)
	})
}
