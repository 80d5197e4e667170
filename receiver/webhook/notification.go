package webhook

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

const (
	maxBodyBytes = 32 << 20
	maxAlerts    = 100_000
)

var errTooLarge = fault.New(fault.Permanent,
	"The body is over the limit of %d MiB or %d alerts. Group by more labels, or set max_alerts.", maxBodyBytes>>20, maxAlerts)

// notification is Alertmanager's payload, with the alerts in the order in which they are shown.
type notification struct {
	template.Data
	GroupKey        string `json:"groupKey"`
	TruncatedAlerts uint32 `json:"truncatedAlerts"`
}

func read(r *http.Request) (*notification, error) {
	if r.ContentLength > maxBodyBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxBodyBytes || countAlerts(body) > maxAlerts {
		return nil, errTooLarge
	}
	return parse(body)
}

// countAlerts needs no memory for them, whereas parsing takes a hundred bytes even for an empty one.
func countAlerts(body []byte) int {
	var outline struct{ Alerts []struct{} }
	_ = json.Unmarshal(body, &outline) // parse names what is wrong
	return len(outline.Alerts)
}

func parse(body []byte) (*notification, error) {
	n := &notification{}
	if err := json.Unmarshal(body, n); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "it"), mismatch.Value)
		}
		return nil, err
	}
	if len(n.Alerts) == 0 && n.Status != string(model.AlertFiring) && n.Status != string(model.AlertResolved) {
		return nil, errors.New("it has neither alerts nor a status")
	}
	// The newest lead among equals, so that what caused this notification is not what is left out.
	slices.SortStableFunc(n.Alerts, func(a, b template.Alert) int {
		return cmp.Or(cmp.Compare(urgencyOf(a), urgencyOf(b)), b.StartsAt.Compare(a.StartsAt))
	})
	return n, nil
}

// isResolved is false if Alertmanager cut the list, since it takes the status from what is left.
func (n *notification) isResolved() bool {
	if len(n.Alerts) == 0 {
		return n.Status == string(model.AlertResolved) && n.TruncatedAlerts == 0
	}
	return !isFiring(n.Alerts[0]) && n.TruncatedAlerts == 0
}

// group identifies the alert group at a destination. A destination that has moved to another channel starts afresh.
func (n *notification) group(d *slack.Destination) string {
	return hash(strings.ToLower(string(d.Name)), d.Place(), n.Receiver, n.GroupKey, fingerprint(n.GroupLabels))
}

// content is equal for two peers' copies, whose times, annotations and links may differ.
func (n *notification) content() string {
	alerts := make([]string, len(n.Alerts))
	for i, a := range n.Alerts {
		alerts[i] = fmt.Sprint(fingerprint(a.Labels), isFiring(a))
	}
	slices.Sort(alerts)
	return hash(append(alerts, fmt.Sprint(n.isResolved(), n.TruncatedAlerts))...)
}

func hash(items ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", items)))
}

func fingerprint(labels template.KV) string {
	return model.Fingerprint(model.LabelsToSignature(labels)).String()
}

func isFiring(a template.Alert) bool { return a.Status != string(model.AlertResolved) }

// urgency orders alerts, the most urgent first.
type urgency int

const (
	critical urgency = iota
	high
	warning
	unrated
	info
	resolved
)

func urgencyOf(a template.Alert) urgency {
	if !isFiring(a) {
		return resolved
	}
	switch strings.ToLower(strings.TrimSpace(a.Labels["severity"])) {
	case "critical", "page", "emergency", "fatal":
		return critical
	case "error", "high", "major":
		return high
	case "warning", "warn", "medium", "minor":
		return warning
	case "info", "low", "none":
		return info
	default:
		return unrated
	}
}

func (u urgency) icon() string {
	return [...]string{critical: "🔴", high: "🔴", warning: "🟠", unrated: "🟠", info: "🔵", resolved: "✅"}[u]
}
