package webhook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/alertmanager/matcher/parse"
	"github.com/prometheus/alertmanager/template"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	receiver "github.com/snowgauge/snowgauge/receiver/webhook"
)

func TestAnyAlertShowsWhatHappenedHowBadAndWhatToDo(t *testing.T) {
	r := start(t)
	a := disk("db-1", "critical")
	a.Annotations["dashboard_url"] = "https://grafana.example.com/d/disk"
	m := r.send("hook", group(a))
	testkit.WantText(t, m, "🔴 Firing · critical · DiskFull", "A disk is nearly full.", "/var on db-1 has 3% left.",
		"Started <!date^1773140400^", "|2026-03-10 11:00 UTC>", "<https://runbooks.example.com/disk|Runbook>", "|Silence>",
		"<https://grafana.example.com/d/disk|Dashboard>", "<https://prometheus.example.com/graph?g0.expr=disk&amp;g0.tab=1|Source>", "instance: db-1")
	testkit.Golden(t, "firing", m)

	m = r.send("hook", group(ended(a)))
	testkit.WantText(t, m, "✅ Resolved · DiskFull", "Was: A disk is nearly full.", "resolved after 1h35m")
	testkit.Golden(t, "resolved", m)

	r.in.Fail("hook", standin.Fault{Error: "invalid_blocks"})
	m = r.send("hook", group(a))
	testkit.WantText(t, m, "🔴 Firing · critical · DiskFull", "/var on db-1 has 3% left.", "|Runbook>", "|Silence>")
	testkit.Golden(t, "plain", m)

	r.in.Recover("hook")
	m = r.send("hook", group(template.Alert{Annotations: template.KV{"info": "Something."}}))
	testkit.WantText(t, m, "🟠 Firing · Alert", "info: Something.")
}

func TestAGroupHasFiringAndCriticalFirstAndSaysSharedThingsOnce(t *testing.T) {
	r := start(t)
	m := r.send("hook", group(ended(disk("a", "critical")), disk("b", "info"), disk("c", "warning"), disk("d", " Critical")))
	testkit.WantText(t, m, "🔴 Firing · Critical · DiskFull (3 firing, 1 resolved)",
		"🔴 instance: d", "🟠 instance: c", "🔵 instance: b", "✅ instance: a", "|Silence all>")
	for _, shared := range []string{"A disk is nearly full.", "job: node", "|Runbook>", "|Source>"} {
		if n := strings.Count(m.Text, shared); n != 1 {
			t.Errorf("%q is there %d times", shared, n)
		}
	}
	testkit.Golden(t, "group", m)
}

// wantSilence reads a link as Alertmanager's page does: before 0.32 it takes a value as it stands, and since then as JSON.
func wantSilence(t *testing.T, link string, want template.KV) {
	t.Helper()
	_, encoded, _ := strings.Cut(link, "/#/silences/new?filter=")
	filter, _ := url.PathUnescape(encoded) // as the page does, it leaves a + alone
	older, newer := template.KV{}, template.KV{}
	for _, matcher := range regexp.MustCompile(`(\w+)=("((?:[^"\\]|\\.)*)")`).FindAllStringSubmatch(filter, -1) {
		var value string
		testkit.NoError(t, json.Unmarshal([]byte(matcher[2]), &value))
		older[matcher[1]], newer[matcher[1]] = matcher[3], value
	}
	if _, err := parse.Matchers(filter); err != nil || !maps.Equal(older, want) || !maps.Equal(newer, want) {
		t.Errorf("%s silences %v or %v (%v), want %v", link, older, newer, err, want)
	}
}

func TestTheSilenceLinkMatchesExactlyTheAlertOrIsTheListOfAlerts(t *testing.T) {
	r := start(t)
	link := func(name, value string) (string, template.KV) {
		n := group(disk("a", "critical"))
		n.ExternalURL, n.Alerts[0].Labels[name] = "https://example.com/am/", value
		return r.send("hook", n).Links()[1], n.Alerts[0].Labels
	}
	for _, value := range []string{"https://shop.example.com/?a=1&b=2", "<a> + 'c', {e}#é 100%\u2028😀"} {
		got, labels := link("instance", value)
		wantSilence(t, got, labels)
	}
	for _, label := range [][2]string{{"path", `C:\data`}, {"table", `"Orders"`}, {"error", "a\nb"}, {"service.name", "shop"}} {
		if got, _ := link(label[0], label[1]); got != "https://example.com/am/#/alerts?receiver=ops" {
			t.Errorf("%q has the link %s", label, got)
		}
	}
}

func TestAGroupThatAlertmanagerCutIsNeverCalledResolved(t *testing.T) {
	r := start(t)
	n := group(ended(disk("a", "critical")))
	n.TruncatedAlerts = 7
	m := r.send("hook", n)
	testkit.WantText(t, m, "🟠 Partly resolved", "7 more alerts left out", "7 cut by Alertmanager's max_alerts")
	testkit.Golden(t, "cut", m)
}

func TestOutsideTextStaysText(t *testing.T) {
	r := start(t)
	r.restart(testkit.SlackSection(r.in, "bot") + "teams: [{name: t1, slack: bot}]")
	r.bulletin = &receiver.Bulletin{Message: "bulletin " + testkit.Hostile, Owner: &r.teams[0], Link: "javascript:alert(1)"}
	hostile := func(id string) template.Alert {
		text := testkit.Hostile
		return template.Alert{
			Status: "firing", GeneratorURL: "!channel",
			Labels:      template.KV{"alertname": text, "severity": "<!here>", "source_id": id + text, text: text},
			Annotations: template.KV{"summary": "summary " + text, "description": id + text, "runbook_url": "mailto:a@evil.test", "x_url": text},
		}
	}
	for range 2 {
		r.sendLater("bot", group(hostile("a")))
		r.sendLater("bot", group(hostile("a"), hostile("b")))
		r.sendLater("bot", group(ended(hostile("a")), ended(hostile("b"))))
		r.in.Fail("bot", standin.Fault{Error: "invalid_blocks"})
	}
	r.wantHistory("post edit broadcast edit post edit broadcast edit")
	const shown = "&lt;!channel&gt; @here &lt;http://evil.test|click&gt; http://evil.test/bare &lt;@U123&gt; &amp;lt;"
	for _, m := range r.in.Messages() {
		testkit.WantText(t, m, "summary "+shown, "bulletin "+shown)
		if live := liveIn(m); live != nil {
			t.Errorf("live are %q in:\n%s", live, m.Payload)
		}
	}
}

// liveIn returns the mentions, and the links that lead elsewhere than to example.com.
func liveIn(m standin.Message) []string {
	foreign := slices.DeleteFunc(m.Links(), regexp.MustCompile(`^https://\w+\.example\.com/`).MatchString)
	return append(m.Mentions(), foreign...)
}

func drawAlerts(t *rapid.T) []template.Alert {
	text := testkit.AnyText()
	link := rapid.Map(rapid.SampledFrom([]int{0, 900, 2700, 5000}), func(n int) string { return "https://links.example.com/" + strings.Repeat("x", n) })
	kinds := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) template.Alert {
		return template.Alert{
			Status: rapid.SampledFrom([]string{"firing", "resolved"}).Draw(t, "status"), GeneratorURL: link.Draw(t, "source"),
			StartsAt: time.Unix(rapid.Int64Range(-1e10, 1e11).Draw(t, "start"), 0), EndsAt: noon(),
			Labels: template.KV{
				"alertname": text.Draw(t, "name"), "severity": text.Draw(t, "severity"), "source_id": text.Draw(t, "id"),
				"z" + text.Draw(t, "label"): text.Draw(t, "value"),
			},
			Annotations: template.KV{"summary": text.Draw(t, "summary"), "description": text.Draw(t, "description"), "runbook_url": link.Draw(t, "runbook")},
		}
	}), 1, 3).Draw(t, "kinds")
	// Past the first few, alerts are small, so that the body stays within its limit.
	alerts := make([]template.Alert, rapid.OneOf(rapid.IntRange(0, 4), rapid.IntRange(0, 1000), rapid.Just(1000)).Draw(t, "alerts"))
	for i := range alerts {
		alerts[i] = template.Alert{Status: kinds[0].Status, Labels: template.KV{}}
		if i < len(kinds) {
			alerts[i] = kinds[i]
		}
		alerts[i].Labels["a"] = fmt.Sprintf("nr%d.", i)
	}
	return alerts
}

func TestAnyPayloadGivesAValidMessageThatCountsWhatIsLeftOut(t *testing.T) {
	r := start(t)
	r.restart(testkit.SlackSection(r.in, "bot") + "teams: [{name: t1, slack: bot}]")
	leftOut, shown := regexp.MustCompile(`\*([\d,]+) more alerts? left out\*`), regexp.MustCompile(`\ba: nr\d+\.`)
	groups := 0
	rapid.Check(t, func(rt *rapid.T) {
		r.bulletin = &receiver.Bulletin{Message: testkit.AnyText().Draw(rt, "bulletin"), Owner: &r.teams[0]}
		n := group(drawAlerts(rt)...)
		groups++
		n.GroupKey, n.TruncatedAlerts = strconv.Itoa(groups), rapid.SampledFrom([]uint64{0, 0, 5}).Draw(rt, "cut")
		isPlain := rapid.Bool().Draw(rt, "plain")
		if isPlain {
			r.in.Fail("bot", standin.Fault{Error: "invalid_blocks", Times: 1})
		}
		if reply := r.try("bot", n); reply.Code != 200 {
			rt.Fatalf("the answer is %d %s", reply.Code, reply.Body)
		}

		m, missing := testkit.LastMessage(t, r.in), 0
		if match := leftOut.FindStringSubmatch(m.Text); match != nil {
			missing, _ = strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		}
		count := len(shown.FindAllString(m.Text, -1))
		switch {
		case isPlain == strings.Contains(m.Payload, `"blocks"`):
			rt.Fatalf("Slack rejected the blocks: %s", m.Payload)
		case isPlain && len(m.Text) > 4000:
			rt.Fatalf("%d bytes are too many for an edit", len(m.Text))
		case count+missing != len(n.Alerts)+int(n.TruncatedAlerts), count == 0 && len(n.Alerts) > 0:
			rt.Fatalf("of %d alerts, %d are shown and %d said to be left out:\n%s", len(n.Alerts), count, missing, m.Text)
		case liveIn(m) != nil:
			rt.Fatalf("live are %q", liveIn(m))
		}
	})
}
