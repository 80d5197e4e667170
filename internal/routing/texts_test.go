package routing_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	amconfig "github.com/prometheus/alertmanager/config"
	"github.com/prometheus/alertmanager/template"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/routing"
)

func TestTheExampleTemplatesAreTheEmbeddedOnes(t *testing.T) {
	read := func(dir string) map[string]string {
		files := map[string]string{}
		for _, path := range testkit.Must(filepath.Glob(dir + "/*.tmpl")) {
			files[filepath.Base(path)] = string(testkit.Must(os.ReadFile(path)))
		}
		return files
	}
	embedded := read("templates")
	if diff := cmp.Diff(embedded, read("../../examples/templates")); diff != "" || len(embedded) == 0 {
		t.Errorf("examples/templates is out of date: run `make examples`\n%s", diff)
	}
}

func TestTemplatesWrittenInRenderAsTheFilesDo(t *testing.T) {
	fields := func(c *amconfig.Config) (all []string) {
		for _, r := range c.Receivers {
			for _, s := range r.SlackConfigs {
				all = append(all, s.Color, s.Title, s.Fallback, s.Text)
			}
			for _, e := range r.EmailConfigs {
				all = append(all, e.Headers["Subject"], e.Text, "html"+e.HTML)
			}
		}
		return all
	}
	inline, byFile := fields(load(t, site, routing.Options{})), fields(load(t, site, routing.Options{Templates: "x"}))
	bare, errBare := template.FromGlobs(nil)
	withFiles, errFiles := template.FromGlobs([]string{"../../examples/templates/*.tmpl"})
	if errBare != nil || errFiles != nil {
		t.Fatal(errBare, errFiles)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a<>&" \n]{1,8}`).Draw(t, "text")
		status := rapid.SampledFrom([]string{"firing", "resolved"}).Draw(t, "status")
		link := "https://example.com/" + url.PathEscape(text)
		data := &template.Data{Status: status, GroupLabels: template.KV{"alertname": text, "team": text}, Alerts: template.Alerts{
			{Status: status, Annotations: template.KV{"description": text, "causes": text, "runbook_url": link, "feed_url": link + "/feed", "cost_url": link + "/cost"}},
		}}
		i := rapid.IntRange(0, len(inline)-1).Draw(t, "field")
		render := func(with *template.Template, field string) string {
			execute := with.ExecuteTextString
			if rest, isHTML := strings.CutPrefix(field, "html"); isHTML {
				execute, field = with.ExecuteHTMLString, rest
			}
			out, err := execute(field, data)
			if err != nil {
				t.Fatal(err)
			}
			return out
		}
		got, want := render(bare, inline[i]), render(withFiles, byFile[i])
		if hasLinks := strings.Contains(got, "Runbook"); got != want || hasLinks != strings.Contains(got, "/feed") || hasLinks != strings.Contains(got, "/cost") {
			t.Fatalf("got %q, want %q with all links or none", got, want)
		}
	})
}

func TestALargeGroupStaysShortInSlackWithTheFiringFirst(t *testing.T) {
	text := receiverNamed(load(t, site, routing.Options{}), "snowgauge/ops").SlackConfigs[0].Text
	templates, err := template.FromGlobs(nil)
	if err != nil {
		t.Fatal(err)
	}
	alerts := func(n int, status string) template.Alerts {
		return slices.Repeat(template.Alerts{{Status: status, Annotations: template.KV{"description": status + "!"}}}, n)
	}
	for _, c := range []struct {
		firing, resolved int
		note             string
	}{{10, 5, ""}, {0, 2, ""}, {11, 0, "*11 firing and 0 resolved.*"}, {1, 100, "*1 firing and 100 resolved.*"}} {
		want := slices.Concat(slices.Repeat([]string{"firing!"}, min(c.firing, 10)), slices.Repeat([]string{"Resolved. It was: resolved!"}, min(c.resolved, 5)))
		if c.note != "" {
			want = slices.Insert(want, 0, c.note+" Some are left out; the title opens all that fire.")
		}
		got, err := templates.ExecuteTextString(text, &template.Data{Alerts: append(alerts(c.resolved, "resolved"), alerts(c.firing, "firing")...)})
		if err != nil || got != strings.Join(want, "\n\n") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestTheWholeDescriptionIsShownAndAnEmptyRunbookIsNoLink(t *testing.T) {
	description := strings.Repeat("It is a long story. ", 100) + "Then do this."
	r := receiverNamed(load(t, site, routing.Options{}), "snowgauge/t1/breaches")
	data := &template.Data{
		Status: "firing", CommonLabels: template.KV{"severity": "critical"},
		GroupLabels: template.KV{"alertname": "Over", "warehouse": "W", "severity": "critical", "step": "20", "threshold": "10"},
		Alerts:      template.Alerts{{Status: "firing", Annotations: template.KV{"description": description, "runbook_url": ""}}},
	}
	templates := testkit.Must(template.FromGlobs(nil))
	for _, text := range []string{
		testkit.Must(templates.ExecuteTextString(r.SlackConfigs[0].Text, data)),
		testkit.Must(templates.ExecuteTextString(r.EmailConfigs[0].Text, data)),
		testkit.Must(templates.ExecuteHTMLString(r.EmailConfigs[0].HTML, data)),
	} {
		if !strings.Contains(text, description) || strings.Contains(text, "Runbook") {
			t.Errorf("got %s", text)
		}
	}
	for threshold, step := range map[string]string{"10": "20 times its threshold", "0": "20 credits or more"} {
		data.GroupLabels["threshold"] = threshold
		for _, title := range []string{r.SlackConfigs[0].Title, r.EmailConfigs[0].Headers["Subject"]} {
			if got := testkit.Must(templates.ExecuteTextString(title, data)); got != "[critical] Over: W ("+step+")" {
				t.Errorf("the title is %q", got)
			}
		}
	}
}

func TestEveryTextShowsTheCausesAsText(t *testing.T) {
	c := load(t, withFinance(`slack_configs: [{api_url_file: f.url}, {api_url_file: f.url, text: mine}]
    rocketchat_configs: [{token_file: f.token, token_id_file: f.id}]
    opsgenie_configs: [{api_key_file: f.key}]
    msteamsv2_configs: [{webhook_url_file: f.url}]`), routing.Options{Fragment: true})
	own, passed := receiverNamed(c, "snowgauge/t1/breaches"), receiverNamed(c, "snowgauge/finance/integration-1")
	const causes, escaped = "Top causes:\n1. R&D <b>: 7.00 credits", "Top causes:\n1. R&amp;D &lt;b&gt;: 7.00 credits"
	data := &template.Data{Alerts: template.Alerts{{Status: "firing", Annotations: template.KV{"description": "Over.", "causes": causes}}}}
	templates := testkit.Must(template.FromGlobs(nil))
	testkit.ExpectPhrases(t, testkit.Must(templates.ExecuteHTMLString(own.EmailConfigs[0].HTML, data)), escaped)
	for _, field := range [][2]string{
		{own.SlackConfigs[0].Text, "Over.\n" + escaped}, {own.EmailConfigs[0].Text, "Over.\n" + causes},
		{passed.SlackConfigs[0].Text, "Over.\n" + escaped}, {passed.SlackConfigs[1].Text, "mine"},
		{passed.RocketchatConfigs[0].Text, causes}, {passed.OpsGenieConfigs[0].Description, causes}, {passed.MSTeamsV2Configs[0].Text, causes},
	} {
		testkit.ExpectPhrases(t, testkit.Must(templates.ExecuteTextString(field[0], data)), field[1])
	}
}
