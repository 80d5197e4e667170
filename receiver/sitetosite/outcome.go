package sitetosite

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

// outcome is how a transaction ended, or why it never began.
type outcome string

const (
	committed   outcome = "committed"
	cancelled   outcome = "cancelled"
	abandoned   outcome = "abandoned"
	corrupt     outcome = "corrupt"
	tooLarge    outcome = "too_large"
	busy        outcome = "busy"
	denied      outcome = "denied"
	unknownPort outcome = "unknown_port"
	refused     outcome = "refused"
	notStored   outcome = "not_stored"
)

// The values of the transport label.
const (
	overHTTP = "http"
	overRaw  = "raw"
)

// logInterval keeps a sender that fails without pause from flooding the log.
const logInterval = 10 * time.Second

// refusal is an ending other than a commit. Its message is for NiFi's operator, and for the log.
type refusal struct {
	outcome outcome
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(o outcome, format string, args ...any) error {
	return &refusal{o, fmt.Sprintf(format, args...)}
}

// asRefusal takes any other error for a fault in the data.
func asRefusal(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{corrupt, "the data is damaged or cut short: " + err.Error()}
}

// answer returns what to tell the sender. NiFi tries again at its next run, and meanwhile
// shows the message, unless it takes the refusal for back pressure or RAW has no room for text.
func (r *refusal) answer() (status int, result wire.Result) {
	status, result = http.StatusBadRequest, wire.Result{Code: wire.Abort, Message: "snowgauge: " + r.message}
	switch r.outcome {
	case denied:
		status, result.Code = http.StatusForbidden, wire.Unauthorized
	case unknownPort:
		status, result.Code = http.StatusNotFound, wire.UnknownPort
	case busy:
		status, result.Code = http.StatusServiceUnavailable, wire.DestinationFull
	case abandoned, cancelled:
		status = http.StatusNotFound
	case tooLarge:
		status = http.StatusRequestEntityTooLarge
	case notStored:
		status = http.StatusInternalServerError
	}
	return status, result
}

// tally counts and logs how transactions end.
type tally struct {
	counts *prometheus.CounterVec
	clock  clock.Clock
	logger log.Logger

	mu     sync.Mutex
	logged map[outcome]time.Time
}

func newTally(clk clock.Clock, logger log.Logger) *tally {
	counts := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "snowgauge_nifi_transactions_total",
		Help: "Site-to-Site transactions, by how they ended or why they were not begun.",
	}, []string{"transport", "outcome"})
	for _, o := range []outcome{committed, cancelled, abandoned, corrupt, tooLarge, busy, denied, unknownPort, refused, notStored} {
		counts.WithLabelValues(overHTTP, string(o))
		counts.WithLabelValues(overRaw, string(o))
	}
	return &tally{counts: counts, clock: clk, logger: logger, logged: map[outcome]time.Time{}}
}

// record takes nil for a commit.
func (t *tally) record(transport string, sender netip.Addr, ending error) {
	o := committed
	if ending != nil {
		o = asRefusal(ending).outcome
	}
	if o != committed && o != cancelled && t.isDue(o) {
		level.Warn(t.logger).Log("msg", "a Site-to-Site transaction failed", "transport", transport, "sender", sender, "outcome", o, "err", asRefusal(ending))
	}
	t.counts.WithLabelValues(transport, string(o)).Inc()
}

func (t *tally) isDue(o outcome) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.clock.Now()
	if now.Sub(t.logged[o]).Abs() < logInterval {
		return false
	}
	t.logged[o] = now
	return true
}
