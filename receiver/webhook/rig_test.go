package webhook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-kit/log"
	"github.com/prometheus/alertmanager/notify/webhook"
	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/state"
	"github.com/snowgauge/snowgauge/internal/team"
	receiver "github.com/snowgauge/snowgauge/receiver/webhook"
)

const token = "webhook-t0ken"

func noon() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }

// rig is a receiver with the destinations hook and bot.
type rig struct {
	t     testing.TB
	in    *standin.Server
	clock *testkit.Clock
	dir   string
	db    *state.DB
	log   bytes.Buffer
	mux   *http.ServeMux

	teams    team.List
	account  cost.Account
	bulletin *receiver.Bulletin
}

func start(t testing.TB) *rig {
	t.Helper()
	r := &rig{t: t, in: testkit.StartStandIn(t), clock: testkit.NewClock(noon()), dir: t.TempDir()}
	t.Cleanup(func() { _ = r.db.Close() })
	r.restart(testkit.SlackSection(r.in, "hook", "bot"))
	return r
}

// restart keeps nothing but the state file.
func (r *rig) restart(sections string) {
	r.t.Helper()
	settings := testkit.MustLoadConfig[struct {
		Token config.Secret      `yaml:"token"`
		Slack slack.Destinations `yaml:"slack"`
		Teams team.List          `yaml:"teams"`
	}](r.t, "token: "+token+"\n"+sections)
	if r.db != nil {
		_ = r.db.Close()
	}
	var err error
	if r.db, err = state.Open(r.t.Context(), r.dir); err != nil {
		r.t.Fatal(err)
	}
	registry := prometheus.NewRegistry()
	r.teams, r.mux = settings.Teams, http.NewServeMux()
	r.mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	r.mux.Handle(receiver.Route, receiver.New(receiver.Options{
		Token: settings.Token, Destinations: settings.Slack, Teams: settings.Teams, Slack: testkit.NewSlackClient(settings.Slack),
		Usage: func(name string) (cost.Account, bool) { return r.account, name == r.account.Name },
		Bulletin: func(labels map[string]string) (receiver.Bulletin, bool) {
			if r.bulletin == nil || labels["source_id"] == "" {
				return receiver.Bulletin{}, false
			}
			return *r.bulletin, true
		},
		DB: r.db.DB, Clock: r.clock, Logger: log.NewLogfmtLogger(log.NewSyncWriter(&r.log)), Registry: registry,
	}))
}

func (r *rig) request(ctx context.Context, destination, bearer string, body io.Reader) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/v1/slack/"+destination, body)
	request.Header.Set("Authorization", "Bearer "+bearer)
	reply := httptest.NewRecorder()
	r.mux.ServeHTTP(reply, request)
	return reply
}

func (r *rig) try(destination string, n webhook.Message) *httptest.ResponseRecorder {
	return r.request(r.t.Context(), destination, token, encode(n))
}

// send requires success, and returns the last thing that Slack got.
func (r *rig) send(destination string, n webhook.Message) standin.Message {
	r.t.Helper()
	if reply := r.try(destination, n); reply.Code != http.StatusOK {
		r.t.Fatalf("the answer is %d %s", reply.Code, reply.Body)
	}
	return testkit.LastMessage(r.t, r.in)
}

// sendLater is send after enough time for the notification not to be a copy.
func (r *rig) sendLater(destination string, n webhook.Message) standin.Message {
	r.t.Helper()
	r.clock.Advance(5 * time.Minute)
	return r.send(destination, n)
}

// wantHistory compares all that Slack has accepted with words such as "post edit reply broadcast".
func (r *rig) wantHistory(want string) {
	r.t.Helper()
	var kinds []string
	for _, m := range r.in.Messages() {
		switch {
		case m.IsEdit:
			kinds = append(kinds, "edit")
		case m.IsBroadcast:
			kinds = append(kinds, "broadcast")
		case m.Thread != "":
			kinds = append(kinds, "reply")
		default:
			kinds = append(kinds, "post")
		}
	}
	if got := strings.Join(kinds, " "); got != want {
		r.t.Fatalf("Slack got %q, want %q:\n%v", got, want, r.in.Messages())
	}
}

func (r *rig) metrics() testkit.Samples {
	reply := httptest.NewRecorder()
	r.mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return testkit.ParseMetrics(r.t, reply.Body)
}

func encode(n webhook.Message) io.Reader {
	body, _ := json.Marshal(n) // it holds only strings and times
	return bytes.NewReader(body)
}

// group is a notification as Alertmanager's own types write it.
func group(alerts ...template.Alert) webhook.Message {
	data := &template.Data{Receiver: "ops", Status: "resolved", Alerts: alerts, ExternalURL: "https://alertmanager.example.com"}
	if len(alerts) == 0 || len(data.Alerts.Firing()) > 0 {
		data.Status = "firing"
	}
	return webhook.Message{Data: data, Version: "4", GroupKey: `{}:{job="node"}`}
}

// disk is an alert that is not snowgauge's.
func disk(instance, severity string) template.Alert {
	return template.Alert{
		Status: "firing", StartsAt: noon().Add(-time.Hour), GeneratorURL: "https://prometheus.example.com/graph?g0.expr=disk&g0.tab=1",
		Labels: template.KV{"alertname": "DiskFull", "job": "node", "instance": instance, "severity": severity},
		Annotations: template.KV{
			"summary": "A disk is nearly full.", "description": "/var on " + instance + " has 3% left.",
			"runbook_url": "https://runbooks.example.com/disk",
		},
	}
}

func ended(a template.Alert) template.Alert {
	a.Status, a.EndsAt = "resolved", a.StartsAt.Add(95*time.Minute)
	return a
}
