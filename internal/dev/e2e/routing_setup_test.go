package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const (
	// routingHaste is how much faster than life the waits pass. internal/routing's tests add up the real ones.
	routingHaste = 30

	defaultChannel = "#snowflake-alerts"
	defaultAddress = "finops@example.com"
	rulesFile      = "../mixin/dist/alerts.yml"
)

// routingSite is the example without its Snowflake account. A test edits the files, generates the routing, and starts it.
type routingSite struct {
	alertingRig
	web, receiver, alertmanager, prometheus demo.Port
	children                                map[string]*demo.Child
	// gauges is what a second target of the job exports, in place of an account.
	gauges atomic.Pointer[string]
}

func newRoutingSite(t *testing.T) *routingSite {
	ports := unusedPorts(t, 5)
	s := &routingSite{web: ports[0], receiver: ports[1], alertmanager: ports[2], prometheus: ports[3], children: map[string]*demo.Child{}}
	s.alertingRig = newAlertingRig(t, demo.Addresses{
		Snowgauge: []string{s.web.Address()}, Receiver: s.receiver.Address(), Raw: ports[4].Address(), Alertmanager: s.alertmanager.Address(),
	})
	s.edit("snowgauge.yml", `(?ms)^accounts:.*^receiver:`, "receiver:")
	s.edit("snowgauge.yml", `\n +(monthly_budget_credits|digest): .*`, "") // a team's, which need an account
	s.edit("prometheus.yml", `_interval: \w+`, "_interval: 1s")
	testkit.NoError(t, os.RemoveAll(filepath.Join(s.workspace.Examples(), "templates")))
	return s
}

// sideBySide runs tests that mostly wait, without the limit of -parallel.
func sideBySide(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func (r alertingRig) edit(file, pattern, replacement string) {
	r.t.Helper()
	text, old := cliRead(r.t, r.workspace.Examples(), file), regexp.MustCompile(pattern)
	if !old.MatchString(text) {
		r.t.Fatalf("%s has no %s", file, pattern)
	}
	testkit.WriteFile(r.t, r.workspace.Examples(), file, old.ReplaceAllString(text, replacement))
}

// hurried shortens each duration that follows prefix.
func hurried(text, prefix string) string {
	pattern := regexp.MustCompile(`(` + prefix + `)(\d+[smh])\b`)
	return pattern.ReplaceAllStringFunc(text, func(found string) string {
		parts := pattern.FindStringSubmatch(found)
		return parts[1] + (testkit.Must(model.ParseDuration(parts[2])) / routingHaste).String()
	})
}

// generate writes Alertmanager's config, in which nothing but waits differs from what users run.
func (s *routingSite) generate(flags ...string) {
	printed := runProgram(s.t, s.workspace.Examples(), nil, snowgaugeBinary(s.t), append([]string{"alertmanager-config"}, flags...)...)
	testkit.WriteFile(s.t, s.workspace.Examples(), "alertmanager.yml", hurried(printed, `(?:group_wait|group_interval|repeat_interval): `))
}

// hurryRules shortens every wait and window of the rules of these names.
func (s *routingSite) hurryRules(names string) {
	var file struct {
		Groups []struct {
			Name  string
			Rules []map[string]any
		}
	}
	testkit.NoError(s.t, yaml.Unmarshal([]byte(cliRead(s.t, s.workspace.Examples(), rulesFile)), &file))
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			if !regexp.MustCompile(names).MatchString(fmt.Sprint(rule["alert"])) {
				continue
			}
			for key, prefix := range map[string]string{"for": `^`, "keep_firing_for": `^`, "expr": `\[|:`} {
				if text, has := rule[key].(string); has {
					rule[key] = hurried(text, prefix)
				}
			}
			if rule["alert"] == "SnowgaugeHeartbeatMissing" {
				rule["expr"] = strings.ReplaceAll(rule["expr"].(string), "> 300", "> "+strconv.Itoa(300/routingHaste))
			}
		}
	}
	testkit.WriteFile(s.t, s.workspace.Examples(), rulesFile, string(testkit.Must(yaml.Marshal(file))))
}

// export sets the gauges of the second target. The first call must come before the start.
func (s *routingSite) export(lines ...string) {
	if s.gauges.Swap(new(strings.Join(lines, "\n")+"\n")) != nil {
		return
	}
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprint(w, *s.gauges.Load())
	}))
	s.t.Cleanup(target.Close)
	s.edit("prometheus.yml", `\] # list every replica`, ", "+target.Listener.Addr().String()+"] # list every replica")
}

func (s *routingSite) startAll() {
	s.children["snowgauge"] = s.start(demo.Snowgauge("snowgauge", snowgaugeBinary(s.t), s.web))
	s.startMonitoring()
}

func (s *routingSite) startAlertmanager() {
	s.children["alertmanager"] = s.start(demo.Alertmanager(toolPath(s.t, tools.Alertmanager), s.alertmanager))
}

func (s *routingSite) startMonitoring() {
	s.startAlertmanager()
	prometheus := demo.Prometheus(toolPath(s.t, tools.Prometheus), s.prometheus)
	prometheus.Args = append(prometheus.Args, "--rules.alert.resend-delay="+(time.Minute/routingHaste).String())
	s.children["prometheus"] = s.start(prometheus)
	s.awaitSeries(`min(up) == 1 and count(count by (job) (up)) == 2`)
}

func (s *routingSite) awaitSeries(expr string) {
	s.t.Helper()
	testkit.Await(s.t, expr, func() bool { return len(queryPrometheus(s.t, s.prometheus, expr)) > 0 })
}

func (s *routingSite) awaitHeartbeat() {
	s.t.Helper()
	s.awaitSeries("snowgauge_heartbeat_last_received_timestamp_seconds > 0")
}

func isOldestAlertmanager(t *testing.T) bool {
	return strings.Contains(runTool(t, tools.Alertmanager, "--version"), "version 0.25")
}

func raiseError(t *testing.T, receiver demo.Port, id int, group string) {
	client := sender.New(sender.Options{URL: receiver.URL(), Port: "S2SBulletin", Raw: true, Compress: true})
	defer client.Close()
	err := client.Send(t.Context(), sitetosite.FlowFile{Content: fmt.Appendf(nil, `[{"platform": "nifi", "bulletinId": %d, "bulletinLevel": "ERROR",
		"bulletinTimestamp": %q, "bulletinGroupPath": "NiFi Flow / %s / Ingest", "bulletinGroupName": "Ingest", "bulletinSourceType": "PROCESSOR",
		"bulletinSourceId": "p%[1]d", "bulletinSourceName": "Store of %[3]s", "bulletinMessage": "private words"}]`, id, time.Now().UTC().Format(time.RFC3339), group)})
	testkit.NoError(t, err)
}

// find returns the messages to a channel or address that hold a phrase.
func (r alertingRig) find(to, phrase string) (found []standin.Message) {
	for _, m := range r.inbox.Messages() {
		if m.To == to && strings.Contains(m.Title+m.Text, phrase) {
			found = append(found, m)
		}
	}
	return found
}

func (r alertingRig) awaitAt(to, phrase string) standin.Message {
	r.t.Helper()
	testkit.Await(r.t, phrase+" at "+to, func() bool { return r.find(to, phrase) != nil })
	return r.find(to, phrase)[0]
}

func (r alertingRig) expectNoneAt(to, phrase string) {
	r.t.Helper()
	if found := r.find(to, phrase); found != nil {
		r.t.Errorf("%s was sent:\n%v", to, found)
	}
}
