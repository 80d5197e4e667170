// Package heartbeat hears an alert that always fires, and tells people itself when that stops arriving:
// no rule can report a Prometheus or an Alertmanager that is dead.
package heartbeat

import (
	"context"
	"database/sql"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/state"
	"github.com/snowgauge/snowgauge/internal/web"
	"github.com/snowgauge/snowgauge/receiver"
)

const (
	// Path is where the receiver takes the heartbeat.
	Path = "/api/v1/heartbeat"
	// MissingAfter is how long snowgauge listens in vain before the heartbeat counts as missing.
	MissingAfter = 5 * time.Minute
	// LookInterval is how often the job runs.
	LookInterval = time.Minute

	maxBodyBytes = 64 << 10
	// received names the record of the latest heartbeat. The others are named for a medium.
	received = "received"
)

// record is a heartbeat, and when people were last told that none has followed it.
type record struct {
	Heard time.Time `json:"heard"`
	Told  time.Time `json:"told,omitzero"`
}

// Watch holds what is known of the heartbeat. It outlasts a reload.
type Watch struct {
	clock   clock.Clock
	records *state.Records[record]

	mu sync.Mutex
	// listeningSince is when the current, unbroken series of looks began.
	listeningSince, lastLook time.Time
}

// Open restores what is stored.
func Open(ctx context.Context, db *sql.DB, clk clock.Clock) (*Watch, error) {
	records, err := state.LoadRecords[record](ctx, db, "heartbeat", "")
	return &Watch{clock: clk, records: records}, err
}

// Save stores the time of the latest heartbeat. The job does so too.
func (w *Watch) Save(ctx context.Context) error { return w.records.Save(ctx) }

// NeedsToken holds only for a token in a file, since a generated config can give Alertmanager no other.
func NeedsToken(token config.Secret) bool { return token.File() != "" }

// Handler is open unless it NeedsToken, since it only moves a timestamp in memory.
func (w *Watch) Handler(token config.Secret) http.Handler {
	hear := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, maxBodyBytes) // so that the connection can be used again
		w.records.Update(received, func(latest *record) { latest.Heard = w.clock.Now() })
	})
	if !NeedsToken(token) {
		return hear
	}
	return receiver.RequireToken(token, "receiver.webhook_token", hear)
}

// Status is how the heartbeat stands.
type Status struct {
	// LastReceived is zero if none has ever come.
	LastReceived time.Time
	// IsMissing says that one has come before, and that snowgauge has since listened for MissingAfter in vain.
	IsMissing bool
}

// Status reads only memory.
func (w *Watch) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	now, heard := w.clock.Now(), w.records.Get(received).Heard
	silentSince := w.listeningSince
	if !job.IsAhead(heard, now) {
		silentSince = clock.Later(silentSince, heard)
	}
	return Status{LastReceived: heard, IsMissing: !heard.IsZero() && w.isListening(now) && now.Sub(silentSince) >= MissingAfter}
}

// isListening is false after a start, a pause of the machine or a jump of the clock, none of which is Alertmanager's fault.
func (w *Watch) isListening(now time.Time) bool { return now.Sub(w.lastLook).Abs() < MissingAfter }

func (w *Watch) look() Status {
	w.mu.Lock()
	now := w.clock.Now()
	if !w.isListening(now) {
		w.listeningSince = now
	}
	w.lastLook = now
	w.mu.Unlock()
	return w.Status()
}

// Gauge returns the metric on which the heartbeat's own rule rests.
func (w *Watch) Gauge() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "snowgauge_heartbeat_last_received_timestamp_seconds",
		Help: "When Alertmanager last delivered the alert SnowgaugeHeartbeat, or 0 if it never has.",
	}, func() float64 { return web.TimeGauge(w.Status().LastReceived) })
}
