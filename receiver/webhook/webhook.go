// Package webhook turns Alertmanager's notifications into Block Kit messages in Slack.
package webhook

import (
	"cmp"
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

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify"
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

	DB     *sql.DB
	Clock  clock.Clock
	Logger log.Logger
}

// Receiver is the endpoint to which Alertmanager posts, and the prometheus.Collector of its metrics.
type Receiver struct {
	*shared
	opts Options
}

// shared is what outlives a reload.
type shared struct {
	notifications, rejections *prometheus.CounterVec
	underway                  sync.Map // of *attempt, by group
	admission                 admission
}

// New goes on, after a reload, with the counts and the deliveries under way of previous, which is nil at the start.
// Both receivers stay usable.
func New(opts Options, previous *Receiver) *Receiver {
	if previous != nil {
		for _, name := range opts.Destinations.AddedSince(previous.opts.Destinations) {
			previous.notifications.DeletePartialMatch(prometheus.Labels{"destination": name}) // a removed one may have had it
		}
		return &Receiver{opts: opts, shared: previous.shared}
	}
	return &Receiver{opts: opts, shared: &shared{
		admission: newAdmission(),
		notifications: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "snowgauge_webhook_notifications_total", Help: "Alertmanager's notifications, by what became of them.",
		}, []string{"destination", "outcome"}),
		rejections: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "snowgauge_webhook_requests_rejected_total", Help: "Requests to the Slack receiver that were turned away.",
		}, []string{"reason"}),
	}}
}

// Describe implements prometheus.Collector.
func (rc *Receiver) Describe(out chan<- *prometheus.Desc) {
	rc.notifications.Describe(out)
	rc.rejections.Describe(out)
}

// Collect implements prometheus.Collector. It has all series of this config's destinations, and no others.
func (rc *Receiver) Collect(out chan<- prometheus.Metric) {
	for _, d := range rc.opts.Destinations {
		for _, outcome := range []string{delivered, duplicate, retry, failed} {
			out <- rc.notifications.WithLabelValues(string(d.Name), outcome)
		}
	}
	for _, reason := range []string{unauthorized, unknownDestination, malformed, tooLarge} {
		out <- rc.rejections.WithLabelValues(reason)
	}
}

// ServeHTTP answers 2xx only once Slack has accepted the notification.
func (rc *Receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Alertmanager keeps idle connections for each of its receivers, which would use up its host's share.
	w.Header().Set("Connection", "close")
	reason := unauthorized
	admit := func(w http.ResponseWriter, r *http.Request) { reason = rc.receive(w, r) }
	receiver.RequireToken(rc.opts.Token, "receiver.webhook_token", http.HandlerFunc(admit)).ServeHTTP(w, r)
	if reason != "" {
		rc.rejections.WithLabelValues(reason).Inc()
		// Nothing that was sent is logged: a secret may have been pasted into the wrong place.
		level.Warn(rc.opts.Logger).Log("msg", "turned away a notification for Slack", "reason", reason, "from", r.RemoteAddr)
	}
}

// receive returns the reason for which it turned the request away, if it did.
func (rc *Receiver) receive(w http.ResponseWriter, r *http.Request) string {
	d := rc.opts.Destinations.Find(r.PathValue("destination"))
	if d == nil {
		http.Error(w, "The end of the URL is not the name of a destination under slack in snowgauge's config.", http.StatusNotFound)
		return unknownDestination
	}
	body := rc.admission.admit(string(d.Name), r.Body)
	defer body.leave()
	n, err := body.notification(r.ContentLength)
	switch {
	case errors.Is(err, errNoRoom):
		rc.answer(w, r, d, retry, rc.opts.Slack.TurnAway(r.Context(), d))
	case errors.Is(err, errBodyTooLarge), errors.Is(err, errAlertTooLarge):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return tooLarge
	case err != nil:
		http.Error(w, fmt.Sprintf("The body is not Alertmanager's webhook payload: %.200s.", err), http.StatusBadRequest)
		return malformed
	default:
		outcome, err := rc.once(r.Context(), d, n)
		rc.answer(w, r, d, outcome, err)
	}
	return ""
}

// answer turns Slack's 429 into a 503 too, since Alertmanager retries only on 5xx.
func (rc *Receiver) answer(w http.ResponseWriter, r *http.Request, d *slack.Destination, outcome string, err error) {
	failure := fault.From(err)
	status, logger := http.StatusOK, level.Debug(rc.opts.Logger)
	switch {
	case failure.Class == fault.Busy:
		status, outcome = http.StatusServiceUnavailable, retry
	case failure.Class == fault.Transient:
		status, outcome, logger = http.StatusServiceUnavailable, retry, level.Warn(rc.opts.Logger)
	case err != nil:
		status, outcome, logger = http.StatusUnprocessableEntity, failed, level.Error(rc.opts.Logger)
	}
	if status == http.StatusServiceUnavailable && failure.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
	}
	if r.ProtoMajor > 1 && rc.admission.hasQueue(string(d.Name)) {
		w.Header().Del("Connection") // a storm shares it, and each group that is being retried would cost a handshake
	}
	rc.notifications.WithLabelValues(string(d.Name), outcome).Inc()
	logger.Log("msg", "notification for Slack", "destination", d.Name, "outcome", outcome, "err", err)
	http.Error(w, cmp.Or(notify.JoinSome("; ", failure.Message, failure.Hint), outcome), status)
}
