package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

const exampleRouting = checkoutDir + "/examples/alertmanager.yml"

type postedAlert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations,omitempty"`
	StartsAt    time.Time         `json:"startsAt"`
}

// overdueAlert began so long ago that Alertmanager sends it without its group_wait.
func overdueAlert(name, severity string, labels ...string) postedAlert {
	alert := postedAlert{Labels: map[string]string{"alertname": name, "severity": severity}, StartsAt: time.Now().Add(-time.Hour)}
	for pair := range slices.Chunk(labels, 2) {
		alert.Labels[pair[0]] = pair[1]
	}
	return alert
}

// startExampleAlertmanager runs Alertmanager alone, and returns the URL that takes alerts.
func startExampleAlertmanager(t *testing.T) (alertingRig, string) {
	t.Helper()
	port := unusedPorts(t, 1)[0]
	rig := newAlertingRig(t, demo.Addresses{Alertmanager: port.Address(), Receiver: unusedPorts(t, 1)[0].Address()})
	rig.start(demo.Alertmanager(toolPath(t, tools.Alertmanager), port))
	return rig, port.URL() + "/api/v2/alerts"
}

func runTool(t *testing.T, program string, args ...string) string {
	t.Helper()
	return runProgram(t, "", nil, toolPath(t, program), args...)
}

func TestExamplesAreValidWhereTheyLie(t *testing.T) {
	testkit.ExpectPhrases(t, runTool(t, tools.Promtool, "check", "config", checkoutDir+"/examples/prometheus.yml"), "1 rule files found")
	testkit.ExpectPhrases(t, runTool(t, tools.Amtool, "check-config", exampleRouting), "1 templates")
}

func TestExampleRoutingIsWhatTheCommandPrints(t *testing.T) {
	flags := regexp.MustCompile(`EXAMPLE_ROUTING := (.*)`).FindStringSubmatch(cliRead(t, checkoutDir, "Makefile"))[1]
	printed := cliRun(t, checkoutDir, 0, append([]string{"alertmanager-config", "--config.file=examples/snowgauge.yml"}, strings.Fields(flags)...)...)
	if diff := cmp.Diff(printed, cliRead(t, exampleRouting)); diff != "" {
		t.Errorf("run `make examples` (-printed +file):\n%s", diff)
	}
	cliRun(t, checkoutDir, 2, "alertmanager-config", "--plain=finops")
}

func TestRoutingCommandsSayWhenNothingWatchesAlertmanager(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "pd.key", "KEY")
	const config = `accounts: [{name: a, identifier: acme-a, user: u, password: p, warehouse: w}]
teams: [{name: ops, default: true, integrations: [{pagerduty_configs: [{routing_key_file: pd.key}]}]}]`
	testkit.WriteFile(t, dir, "snowgauge.yml", config)
	for _, command := range [][]string{{"check", "--offline"}, {"alertmanager-config"}} {
		testkit.ExpectPhrases(t, cliRun(t, dir, 0, command...), "nothing watches Alertmanager", `team "ops": has only one way to be reached`)
	}
	testkit.WriteFile(t, dir, "alertmanager.yml", runProgram(t, dir, nil, snowgaugeBinary(t), "alertmanager-config"))
	runTool(t, tools.Amtool, "check-config", filepath.Join(dir, "alertmanager.yml"))

	testkit.WriteFile(t, dir, "snowgauge.yml", strings.Replace(config, "routing_key_file", "routing_kee", 1))
	testkit.ExpectPhrases(t, cliRun(t, dir, 1, "check", "--offline"),
		`line 2: teams[0].integrations[0].pagerduty_configs[0].routing_kee: team "ops": unknown key; did you mean routing_key?`)
}

func TestExampleRouteSendsEachStepOfEachBreachAlone(t *testing.T) {
	t.Parallel()
	rig, alertsURL := startExampleAlertmanager(t)
	const title = "[critical] SnowflakeCreditsOverThreshold: "
	want := map[string]int{}
	for _, c := range []struct{ account, day, service, threshold, step, want string }{
		{"prod", "2026-03-01", "PIPE", "10", "1", "prod, 2026-03-01, PIPE"},
		{"dev", "2026-03-01", "PIPE", "10", "1", "dev, 2026-03-01, PIPE"},
		{"prod", "2026-03-02", "PIPE", "10", "1", "prod, 2026-03-02, PIPE"},
		{"prod", "2026-03-01", "UNKNOWN", "10", "1", "prod, 2026-03-01, UNKNOWN"},
		{"prod", "2026-03-01", "PIPE", "10", "5", "prod, 2026-03-01, PIPE (5 times its threshold)"},
		{"prod", "2026-03-01", "PIPE", "60", "1", "prod, 2026-03-01, PIPE"},
	} {
		callTool(t, alertsURL, []postedAlert{overdueAlert("SnowflakeCreditsOverThreshold", "critical",
			"account", c.account, "day", c.day, "service_type", c.service, "threshold", c.threshold, "step", c.step)}, nil)
		want[title+c.want]++
		testkit.Await(t, fmt.Sprint("just these messages: ", want), func() bool {
			return maps.Equal(rig.tally(standin.Slack), want) && maps.Equal(rig.tally(standin.Mail), want)
		})
	}
}

func TestExampleTemplatesKeepEveryLabelAndAnnotationText(t *testing.T) {
	t.Parallel()
	rig, alertsURL := startExampleAlertmanager(t)
	const (
		hostile = "<!channel> <http://x|y> & <img src=x>\r\nBcc: other@example.com"
		escaped = "&lt;!channel&gt; &lt;http://x|y&gt; &amp; &lt;img src=x&gt;\r\nBcc: other@example.com"
		oneLine = "<!channel> <http://x|y> & <img src=x>  Bcc: other@example.com"
	)
	alert := overdueAlert(hostile, hostile, "account", hostile)
	alert.Annotations = map[string]string{"summary": hostile, "description": hostile, "runbook_url": "javascript:alert(1)"}
	callTool(t, alertsURL, []postedAlert{alert}, nil)

	slack, mail := rig.await("[firing] ")
	title := "[firing] " + escaped + ": " + escaped
	if diff := cmp.Diff([]string{title, title, escaped}, []string{slack.Title, slack.Fallback, slack.Text}); diff != "" {
		t.Errorf("Slack's title, fallback and text (-want +got):\n%s", diff)
	}
	if want := "[firing] " + oneLine + ": " + oneLine; mail.Title != want || mail.To != "finops@example.com" {
		t.Errorf("the mail is %q to %s, want %q to finops@example.com", mail.Title, mail.To, want)
	}
	testkit.ExpectPhrases(t, mail.Text, "<!channel> <http://x|y> & <img src=x>")
	testkit.ExpectPhrases(t, mail.HTML, "&lt;!channel&gt; &lt;http://x|y&gt; &amp; &lt;img src=x&gt;")
	if strings.Contains(mail.HTML, "<img") || strings.Contains(mail.HTML, "Runbook") {
		t.Errorf("the mail's HTML has an image, or a link that is not http:\n%s", mail.HTML)
	}
}

func TestExampleTemplatesTellResolvedFromFiring(t *testing.T) {
	alert := func(status, description string) map[string]any {
		return map[string]any{"status": status, "annotations": map[string]string{
			"description": description, "runbook_url": "https://example.com/?a&b",
		}}
	}
	const link = "\n<https://example.com/?a&amp;b|Runbook>"
	for _, c := range []struct {
		status string
		alerts []any
		want   string
	}{
		{"firing", []any{alert("firing", "A."), alert("resolved", "B.")}, "warning [warning] Stale\nA." + link + "\n\nResolved. It was: B." + link},
		{"resolved", []any{alert("resolved", "A.")}, "good [resolved] Stale\nResolved. It was: A." + link},
	} {
		data, err := json.Marshal(map[string]any{
			"status": c.status, "alerts": c.alerts,
			"groupLabels": map[string]string{"alertname": "Stale"}, "commonLabels": map[string]string{"severity": "warning"},
		})
		testkit.NoError(t, err)
		file := filepath.Join(t.TempDir(), "data.json")
		testkit.NoError(t, os.WriteFile(file, data, 0o600))
		got := runTool(t, tools.Amtool, "template", "render", "--template.glob="+checkoutDir+"/examples/templates/*.tmpl", "--template.data="+file,
			`--template.text={{ template "snowgauge.slack.color" . }} {{ template "snowgauge.slack.title" . }}{{ "\n" }}{{ template "snowgauge.slack.text" . }}`)
		if got != c.want {
			t.Errorf("a %s group reads %q, want %q", c.status, got, c.want)
		}
	}
}
