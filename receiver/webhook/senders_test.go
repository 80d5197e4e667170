package webhook_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/alertmanager/template"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestNoAnnotationIsLost(t *testing.T) {
	r := start(t)
	for _, c := range []struct {
		annotations template.KV
		want        []string
	}{
		{template.KV{"summary": "Down.", "runbook": "https://wiki.example.com/down"}, []string{"Down.", "<https://wiki.example.com/down|Runbook>"}},
		{template.KV{"summary": "Down.", "runbook": "Restart it."}, []string{"Down.", "runbook: Restart it."}},
		{template.KV{"description": "Down.", "message": "Since noon.", "impact": "No sales."}, []string{"Down.", "impact: No sales.", "message: Since noon."}},
		{template.KV{"message": "Mimir's ingester is down.", "playbook": "https://wiki.example.com/a and b"}, []string{"ingester is down.", "playbook: https://wiki.example.com/a and b"}},
		{template.KV{"summary": "vmalert", "dashboard": "https://grafana.example.com/d/x?viewPanel=1"}, []string{"<https://grafana.example.com/d/x?viewPanel=1|Dashboard>"}},
		{template.KV{"dashboard_url": "/d/x", "logs_url": "https://u:hunter2@logs.example.com/"}, []string{"dashboard_url: /d/x", "logs_url: https://u:xxxxx@logs.example.com/"}},
	} {
		a, other := disk("a", "warning"), disk("b", "info")
		a.Annotations = c.annotations
		testkit.WantText(t, r.sendLater("hook", group(a)), c.want...)
		testkit.WantText(t, r.sendLater("hook", group(a, other)), c.want...)
	}
}

func TestASenderWithoutAnAddressGetsNoDeadLink(t *testing.T) {
	r := start(t)
	a := disk("a", "warning")
	a.GeneratorURL, a.Annotations["runbook_url"] = "/graph?g0.expr=up&g0.tab=1", ""
	n := group(a)
	n.ExternalURL = "/alertmanager" // as Mimir has both by default
	m := r.send("hook", n)
	if wantNoText(t, m, "unbook"); m.Links() != nil {
		t.Errorf("the links are %q", m.Links())
	}
}

func TestGrafanasAlertsKeepTheirOwnLinksAndValues(t *testing.T) {
	r := start(t)
	alert := func(zone, values string) string {
		return `{"status":"firing","labels":{"alertname":"High memory","grafana_folder":"Hosts","zone":"` + zone + `"},
			"annotations":{"summary":"Memory is short.","__dashboardUid__":"abc","__panelId__":"2"},
			"generatorURL":"https://g.example.com/alerting/grafana/r1/view","fingerprint":"1","imageURL":"",
			"silenceURL":"https://g.example.com/alerting/silence/new?matcher=zone%3D` + zone + `",
			"dashboardURL":"https://g.example.com/d/abc","panelURL":"https://g.example.com/d/abc?viewPanel=2",` + values + `}`
	}
	send := func(alerts ...string) standin.Message {
		body := `{"receiver":"ops","status":"firing","alerts":[` + strings.Join(alerts, ",") + `],"groupLabels":{},
			"externalURL":"https://g.example.com/","version":"1","orgId":1,"title":"[FIRING]","state":"alerting","message":"**Firing**"}`
		r.Expect("the answer", r.request(t.Context(), "hook", token, strings.NewReader(body)).Code, http.StatusOK)
		m := testkit.LastMessage(t, r.in)
		wantNoText(t, m, "/#/", "__")
		return m
	}
	us, eu := alert("us", `"values":{"B":44.25,"C":1},"valueString":"[ var='B' ]"`), alert("eu", `"values":null,"valueString":"[ value=7 ]"`)
	testkit.WantText(t, send(us), "High memory", "Memory is short.", "values: B=44.25, C=1",
		"<https://g.example.com/alerting/silence/new?matcher=zone%3Dus|Silence>", "/d/abc|Dashboard>", "viewPanel=2|Panel>", "/view|Source>")
	testkit.WantText(t, send(us, eu), "zone%3Dus|Silence>", "values: [ value=7 ]", "zone%3Deu|Silence>",
		"<https://g.example.com/alerting/groups|List of alerts>", "|Dashboard>")
}

func TestTheNextStepIsNeverCut(t *testing.T) {
	r := start(t)
	const step = `To stop it: ALTER WAREHOUSE "ETL" SUSPEND`
	for _, isPlain := range []bool{false, true} {
		for _, repeats := range []int{17, 500} { // 636 bytes in all, and far more than a message takes
			description := strings.Repeat(`See "Admin > Cost" for the causes. `, repeats) + step
			a, b := disk(strings.Repeat("a", 110), "warning"), disk("b", "info")
			a.Annotations["summary"], a.Annotations["description"] = strings.Repeat("Long. ", 15), description
			want := step
			if repeats == 17 {
				want = strings.ReplaceAll(description, ">", "&gt;")
			}
			for _, alerts := range [][]template.Alert{{a}, {a, b}} {
				if isPlain {
					r.in.Fail("hook", standin.Fault{Error: "invalid_blocks", Times: 1})
				}
				testkit.WantText(t, r.sendLater("hook", group(alerts...)), want)
			}
		}
	}
}
