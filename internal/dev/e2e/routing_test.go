package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// routingSite is the example without its Snowflake account, on a config that `alertmanager-config` has just printed.
type routingSite struct {
	alertingRig
	snowgauge            *demo.Child
	receiver, prometheus demo.Port
}

func routingStart(t *testing.T, downFor string, flags ...string) routingSite {
	t.Parallel()
	ports := unusedPorts(t, 5)
	web, receiver, raw, alertmanager, prometheus := ports[0], ports[1], ports[2], ports[3], ports[4]
	rig := newAlertingRig(t, demo.Addresses{Snowgauge: []string{web.Address()}, Receiver: receiver.Address(), Raw: raw.Address(), Alertmanager: alertmanager.Address()})
	dir := rig.workspace.Examples()
	edit := func(file, pattern, replacement string) {
		text, old := cliRead(t, dir, file), regexp.MustCompile(pattern)
		if !old.MatchString(text) {
			t.Fatalf("%s has no %s", file, pattern)
		}
		testkit.WriteFile(t, dir, file, old.ReplaceAllString(text, replacement))
	}
	edit("snowgauge.yml", `(?ms)^accounts:.*^receiver:`, "receiver:")
	edit("prometheus.yml", `# list every replica`, "\n        labels: {team: t2}")
	testkit.NoError(t, os.RemoveAll(filepath.Join(dir, "templates")))
	testkit.WriteFile(t, dir, "alertmanager.yml", cliRun(t, dir, 0, append([]string{"alertmanager-config"}, flags...)...))
	// Nothing but waits differs from what users run.
	edit("alertmanager.yml", `group_wait: \w+`, "group_wait: 1s")
	edit("alertmanager.yml", `group_interval: \w+`, "group_interval: 10s")
	edit("prometheus.yml", `_interval: \w+`, "_interval: 2s")
	edit("../mixin/dist/alerts.yml", `(?s)(SnowgaugeDown.*?\bfor"?: )\S+`, "${1}"+downFor)

	site := routingSite{alertingRig: rig, receiver: receiver, prometheus: prometheus, snowgauge: rig.start(demo.Snowgauge("snowgauge", snowgaugeBinary(t), web))}
	rig.start(demo.Alertmanager(toolPath(t, tools.Alertmanager), alertmanager))
	rig.start(demo.Prometheus(toolPath(t, tools.Prometheus), prometheus))
	testkit.Await(t, "the first scrape", func() bool { return len(queryPrometheus(t, prometheus, `up{team="t2"} == 1`)) == 1 })
	return site
}

func (s routingSite) raiseError(id int, group string) {
	client := sender.New(sender.Options{URL: s.receiver.URL(), Port: "S2SBulletin", Raw: true, Compress: true})
	defer client.Close()
	err := client.Send(s.t.Context(), sitetosite.FlowFile{Content: fmt.Appendf(nil, `[{"platform": "nifi", "bulletinId": %d, "bulletinLevel": "ERROR",
		"bulletinTimestamp": %q, "bulletinGroupPath": "NiFi Flow / %s / Ingest", "bulletinGroupName": "Ingest", "bulletinSourceType": "PROCESSOR",
		"bulletinSourceId": "p%[1]d", "bulletinSourceName": "Store of %[3]s", "bulletinMessage": "private words"}]`, id, time.Now().UTC().Format(time.RFC3339), group)})
	testkit.NoError(s.t, err)
}

func (s routingSite) awaitAt(to, phrase string) (found standin.Message) {
	s.t.Helper()
	testkit.Await(s.t, phrase+" at "+to, func() bool {
		for _, found = range s.inbox.Messages() {
			if found.To == to && strings.Contains(found.Title+found.Text, phrase) {
				return true
			}
		}
		return false
	})
	return found
}

func TestRoutingOneBulletinReachesItsTeamAlone(t *testing.T) {
	site := routingStart(t, "5m")
	site.raiseError(1, "T1")
	for _, to := range []string{"#t1-alerts", "t1@example.com"} {
		testkit.ExpectPhrases(t, site.awaitAt(to, "NifiComponentErrors").Text, "Store of T1", "Ingest", site.receiver.URL()+"/api/v1/teams/t1/bulletins")
	}
	// By the time that a later alert has arrived, a stray copy of the first would have.
	site.raiseError(2, "unlisted")
	site.awaitAt("#snowflake-alerts", "Store of unlisted")
	site.awaitAt("finops@example.com", "Store of unlisted")
	if all := site.inbox.Messages(); len(all) != 4 || strings.Contains(fmt.Sprint(all), "private words") {
		t.Errorf("want those four messages alone, without the bulletin's text:\n%v", all)
	}
}

func TestRoutingWithBlockKitStillTellsThatSnowgaugeIsDown(t *testing.T) {
	site := routingStart(t, "15s", "--block-kit")
	site.raiseError(1, "t1")
	site.awaitAt("#t1-alerts", "private words")
	site.snowgauge.Stop()
	site.awaitAt("#snowflake-alerts", "Not answering: 127.0.0.1")
	for _, m := range site.inbox.Messages() {
		if strings.Contains(m.To, "t2") {
			t.Errorf("the target's own team label misled this:\n%v", m)
		}
	}
}
