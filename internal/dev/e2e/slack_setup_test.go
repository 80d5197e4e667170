package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

const slackToken = "webhook-t0ken"

// slackRig is snowgauge with the destinations hook and bot, at a stand-in that allows only the shortest bursts.
type slackRig struct {
	*exporter
	t        *testing.T
	in       *standin.Server
	dir      string
	receiver demo.Port
}

func slackStart(t *testing.T, sections string) *slackRig {
	t.Helper()
	r := &slackRig{t: t, in: testkit.StartStandIn(t), dir: t.TempDir(), receiver: unusedPorts(t, 1)[0]}
	r.in.SetBurst(3)
	testkit.WriteFile(t, r.dir, "snowgauge.yml", fmt.Sprintf(`
receiver: {listen_address: %q, webhook_token: %s}
nifi: {raw_listen_address: "127.0.0.1:0", ui_url: "https://nifi.example.com"}
`, r.receiver.Address(), slackToken)+testkit.SlackSection(r.in, "hook", "bot")+sections)
	r.restart()
	return r
}

func (r *slackRig) restart(args ...string) {
	r.t.Helper()
	if r.exporter != nil {
		r.stop(os.Kill)
	}
	e := exporterStart(r.t, r.dir, nil, append(args, "--log.level=debug")...)
	r.t.Cleanup(func() { r.wantNoSecret(e.log()) })
	r.exporter = e
}

func (r *slackRig) wantNoSecret(text string) {
	r.t.Helper()
	for _, secret := range []string{r.in.WebhookURL(""), standin.BotToken, slackToken} {
		if strings.Contains(text, secret) {
			r.t.Errorf("%s is in:\n%s", secret, text)
		}
	}
}

// post sends to the receiver with the webhook's token.
func (r *slackRig) post(path, body string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.receiver.URL()+path, strings.NewReader(body))
	testkit.NoError(r.t, err)
	request.Header.Set("Authorization", "Bearer "+slackToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	testkit.NoError(r.t, err)
	defer response.Body.Close()
	if reply, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		r.t.Fatalf("%s: %s %s", path, response.Status, reply)
	}
}

// notify sends one firing alert, as Alertmanager would, and returns its message.
func (r *slackRig) notify(destination, labels string) standin.Message {
	r.t.Helper()
	r.post("/api/v1/slack/"+destination, `{"status":"firing","alerts":[{"status":"firing","labels":{`+labels+`}}]}`)
	threads := r.in.Threads(destination)
	return threads[len(threads)-1].Message
}

// awaitOutcome waits until this run of snowgauge has answered n notifications so.
func (r *slackRig) awaitOutcome(destination, outcome string, n float64) {
	r.t.Helper()
	series := fmt.Sprintf("snowgauge_webhook_notifications_total{destination=%q, outcome=%q}", destination, outcome)
	testkit.Await(r.t, fmt.Sprint(series, " to reach ", n), func() bool { return r.scrape()[series] >= n })
}

// slackAlertmanager sends each alert to the destination in its label `to`.
type slackAlertmanager struct {
	t   *testing.T
	url string
}

func (r *slackRig) startAlertmanager(port demo.Port, cluster ...string) slackAlertmanager {
	r.t.Helper()
	workspace := demo.Workspace{Dir: r.t.TempDir()}
	testkit.NoError(r.t, os.Mkdir(workspace.Examples(), 0o700))
	testkit.WriteFile(r.t, workspace.Examples(), "alertmanager.yml", fmt.Sprintf(`
route:
  receiver: hook
  group_by: [alertname, to]
  group_wait: 0s
  group_interval: 1s
  routes: [{matchers: ['to="bot"'], receiver: bot}]
receivers:
  - {name: hook, webhook_configs: [{url: "%[1]s/api/v1/slack/hook", http_config: {authorization: {credentials: %[2]s}}}]}
  - {name: bot, webhook_configs: [{url: "%[1]s/api/v1/slack/bot", http_config: {authorization: {credentials: %[2]s}}}]}
`, r.receiver.URL(), slackToken))
	if cluster == nil {
		cluster = []string{"--cluster.listen-address="}
	}
	alertingRig{t: r.t, workspace: workspace}.start(demo.Program{
		Name: "alertmanager", Path: toolPath(r.t, tools.Alertmanager), ReadyURL: port.URL() + "/-/ready",
		Args: append([]string{"--web.listen-address=" + port.Address(), "--web.external-url=" + port.URL()}, cluster...),
	})
	return slackAlertmanager{t: r.t, url: port.URL()}
}

// set makes an alert on each of hosts that ends, or has ended, after lasts.
func (a slackAlertmanager) set(lasts time.Duration, to, name string, hosts ...string) {
	a.t.Helper()
	var alerts []any
	for _, host := range hosts {
		alerts = append(alerts, map[string]any{
			"labels":      map[string]string{"alertname": name, "to": to, "host": host, "severity": "critical"},
			"annotations": map[string]string{"description": "Trouble on " + host + "."},
			"startsAt":    time.Now().Add(-time.Minute), "endsAt": time.Now().Add(lasts),
		})
	}
	callTool(a.t, a.url+"/api/v2/alerts", alerts, nil)
}

func (a slackAlertmanager) awaitMetric(series string, least float64) {
	a.t.Helper()
	testkit.Await(a.t, "Alertmanager's "+series, func() bool {
		response, err := http.Get(a.url + "/metrics")
		testkit.NoError(a.t, err)
		defer response.Body.Close()
		return testkit.ParseMetrics(a.t, response.Body)[series] >= least
	})
}
