// Package webhook turns Alertmanager's notifications into Block Kit messages in Slack.
package webhook

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/receiver"
)

// Route is the pattern under which a Receiver must be served.
const Route = "POST /api/v1/slack/{destination}"

// The outcomes of a notification, and the reasons for turning a request away.
const (
	delivered = "delivered"
	duplicate = "duplicate"
	retry     = "retry"
	failed    = "failed"

	unauthorized       = "unauthorized"
	unknownDestination = "unknown_destination"
	malformed          = "malformed"
	tooLarge           = "too_large"
)

// Options are what a Receiver works with. All are required but Token and Teams.
type Options struct {
	Token        config.Secret
	Destinations slack.Destinations
	Teams        team.List
	Slack        *slack.Client
	// Usage returns an account's snapshot, and Bulletin the latest of the component that an alert's labels name.
	Usage    func(account string) (cost.Account, bool)
	Bulletin func(labels map[string]string) (Bulletin, bool)

	DB       *sql.DB
	Clock    clock.Clock
	Logger   log.Logger
	Registry prometheus.Registerer
}

// Receiver is the endpoint to which Alertmanager posts.
type Receiver struct {
	opts                      Options
	notifications, rejections *prometheus.CounterVec

	mu       sync.Mutex
	underway map[string]*attempt // by group
}

// New registers the receiver's metrics.
func New(opts Options) *Receiver {
	metrics := promauto.With(opts.Registry)
	rc := &Receiver{
		opts: opts, underway: map[string]*attempt{},
		notifications: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "snowgauge_webhook_notifications_total", Help: "Alertmanager's notifications, by what became of them.",
		}, []string{"destination", "outcome"}),
		rejections: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "snowgauge_webhook_requests_rejected_total", Help: "Requests to the Slack receiver that were turned away.",
		}, []string{"reason"}),
	}
	for _, d := range opts.Destinations {
		for _, outcome := range []string{delivered, duplicate, retry, failed} {
			rc.notifications.WithLabelValues(string(d.Name), outcome)
		}
	}
	for _, reason := range []string{unauthorized, unknownDestination, malformed, tooLarge} {
		rc.rejections.WithLabelValues(reason)
	}
	return rc
}

// ServeHTTP answers 2xx only once Slack has accepted the notification.
func (rc *Receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	isAdmitted := false
	receiver.RequireToken(rc.opts.Token, "receiver.webhook_token", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isAdmitted = true
		rc.receive(w, r)
	})).ServeHTTP(w, r)
	if !isAdmitted {
		rc.rejected(r, unauthorized)
	}
}

// rejected logs nothing that was sent: a secret may have been pasted into the wrong place.
func (rc *Receiver) rejected(r *http.Request, reason string) {
	rc.rejections.WithLabelValues(reason).Inc()
	level.Warn(rc.opts.Logger).Log("msg", "turned away a notification for Slack", "reason", reason, "from", r.RemoteAddr)
}

func (rc *Receiver) receive(w http.ResponseWriter, r *http.Request) {
	reject := func(status int, reason, text string) {
		rc.rejected(r, reason)
		http.Error(w, text, status)
	}
	d := rc.opts.Destinations.Find(r.PathValue("destination"))
	if d == nil {
		reject(http.StatusNotFound, unknownDestination, "The end of the URL is not the name of a destination under slack in snowgauge's config.")
		return
	}
	n, err := read(r)
	if errors.Is(err, errTooLarge) {
		reject(http.StatusRequestEntityTooLarge, tooLarge,
			fmt.Sprintf("The body is over the limit of %d MiB or %d alerts. Group by more labels, or set max_alerts.", maxBodyBytes>>20, maxAlerts))
		return
	}
	if err != nil {
		reject(http.StatusBadRequest, malformed, fmt.Sprintf("The body is not Alertmanager's webhook payload: %.200s.", err.Error()))
		return
	}
	outcome, err := rc.once(r.Context(), d, n)
	rc.answer(w, d, outcome, err)
}

// answer turns Slack's 429 into a 503 too, since Alertmanager retries only on 5xx.
func (rc *Receiver) answer(w http.ResponseWriter, d *slack.Destination, outcome string, err error) {
	failure, isSlacks := errors.AsType[*slack.Error](err)
	status, text, logger := http.StatusOK, outcome, level.Debug(rc.opts.Logger)
	switch {
	case err == nil:
	case isSlacks && !slack.CanRetry(err):
		status, text, outcome, logger = http.StatusUnprocessableEntity, err.Error(), failed, level.Error(rc.opts.Logger)
	default:
		status, text, outcome = http.StatusServiceUnavailable, err.Error(), retry
		if isSlacks && failure.Reason != slack.Busy {
			logger = level.Warn(rc.opts.Logger)
		}
		if isSlacks && failure.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
		}
	}
	rc.notifications.WithLabelValues(string(d.Name), outcome).Inc()
	logger.Log("msg", "notification for Slack", "destination", d.Name, "outcome", outcome, "err", err)
	http.Error(w, text, status)
}
