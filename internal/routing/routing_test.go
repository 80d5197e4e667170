package routing_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	amconfig "github.com/prometheus/alertmanager/config"
	"github.com/prometheus/alertmanager/dispatch"
	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/routing"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/receiver"
)

const (
	secret = "https://example.com/s3cret"
	site   = `
receiver: {external_url: 'https://gauge.example.com/', webhook_token_file: hook.token}
smtp: {address: 'mail.example.com:587', from: gauge@example.com, username: u, password_file: smtp.password}
slack:
- {name: ops, webhook_url_file: ops.url}
- {name: t1 alerts, token_file: bot.token, channel: C1}
teams:
- {name: t1, slack: T1 alerts, email: [a@example.com, b@example.com]}
- {name: t1.é, email: c@example.com}
- {name: ops, default: true, slack: ops}
`
)

func write(t testing.TB, text string, options routing.Options) (string, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "other"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"hook.token", "smtp.password", "ops.url", "bot.token", "other/ops.url"} {
		testkit.WriteFile(t, dir, name, secret)
	}
	testkit.WriteFile(t, dir, "marked.url", "\ufeff"+secret)
	var s struct {
		Teams    team.List          `yaml:"teams"`
		Slack    slack.Destinations `yaml:"slack"`
		SMTP     *mail.Config       `yaml:"smtp"`
		Receiver *receiver.Config   `yaml:"receiver"`
	}
	if err := config.Load(testkit.WriteFile(t, dir, "snowgauge.yml", text), &s); err != nil {
		t.Fatal(err)
	}
	written, err := routing.Write(routing.Settings(s), options)
	if strings.Contains(fmt.Sprint(string(written), err), "s3cret") {
		t.Errorf("a secret is shown: %s%v", written, err)
	}
	return string(written), err
}

// load merges a fragment into a config whose own receiver is "theirs".
func load(t testing.TB, text string, options routing.Options) *amconfig.Config {
	t.Helper()
	written, err := write(t, text, options)
	if err != nil {
		t.Fatal(err)
	}
	if options.Fragment {
		written = strings.Replace(written, "\nroute:\n", "\nroute:\n  receiver: theirs\n  repeat_interval: 1m\n", 1) + "  - name: theirs\n"
	}
	loaded, err := amconfig.Load(written)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, written)
	}
	return loaded
}

// follow returns everywhere that Alertmanager sends an alert, and the one route that takes it.
func follow(c *amconfig.Config, labels model.LabelSet) (places []string, resolved []bool, opts dispatch.RouteOpts) {
	for _, route := range dispatch.NewRoute(c.Route, nil).Match(labels) {
		opts = route.RouteOpts
		r := c.Receivers[slices.IndexFunc(c.Receivers, func(r amconfig.Receiver) bool { return r.Name == opts.Receiver })]
		for _, s := range r.SlackConfigs {
			place := s.APIURLFile
			if place == "" {
				place = fmt.Sprint(s.APIURL.URL, " ", s.Channel, " ", s.HTTPConfig.Authorization.CredentialsFile)
			}
			places, resolved = append(places, place), append(resolved, s.SendResolved())
		}
		for _, w := range r.WebhookConfigs {
			places, resolved = append(places, string(w.URL)+" "+w.HTTPConfig.Authorization.CredentialsFile), append(resolved, w.SendResolved())
		}
		for _, e := range r.EmailConfigs {
			places, resolved = append(places, e.To), append(resolved, e.SendResolved())
		}
	}
	return places, resolved, opts
}

func mixinAlerts(t *testing.T) (names []string) {
	rules, err := os.ReadFile("../../mixin/dist/alerts.yml")
	for _, match := range regexp.MustCompile(`alert"?: "?(\w+)`).FindAllSubmatch(rules, -1) {
		names = append(names, string(match[1]))
	}
	if err != nil || len(names) == 0 {
		t.Fatalf("no alerts: %v", err)
	}
	return names
}

func TestEveryAlertReachesItsTeamAndNobodyElse(t *testing.T) {
	const hook = "https://gauge.example.com/api/v1/slack/"
	for _, options := range []routing.Options{{}, {Fragment: true}, {BlockKit: true}, {BlockKit: true, Fragment: true}, {BlockKit: true, Plain: []string{"OPS"}}} {
		options.SecretsDir = "/run"
		c := load(t, site, options)
		for _, name := range mixinAlerts(t) {
			for _, label := range []string{"t1", "t1.é", "ops", "", "unassigned", "t1xé", "t11"} {
				isOwnTrouble := strings.HasPrefix(name, "Snowgauge")
				if isOwnTrouble && label != "" {
					continue // the mixin gives these no team
				}
				want := []string{"/run/ops.url"}
				switch {
				case label == "t1" && options.BlockKit:
					want = []string{hook + "t1%20alerts /run/hook.token", "a@example.com, b@example.com"}
				case label == "t1":
					want = []string{"https://slack.com/api/chat.postMessage C1 /run/bot.token", "a@example.com, b@example.com"}
				case label == "t1.é":
					want = []string{"c@example.com"}
				case options.BlockKit && options.Plain == nil && !isOwnTrouble:
					want = []string{hook + "ops /run/hook.token"}
				}
				for _, severity := range []model.LabelValue{"critical", "warning", "info"} {
					got, resolved, route := follow(c, model.LabelSet{"alertname": model.LabelValue(name), "team": model.LabelValue(label), "severity": severity})
					isBreach := strings.HasSuffix(name, "Threshold") || name == "SnowflakeSpendUnusual"
					_, byDay := route.GroupBy["day"]
					// A breach lasts 49 hours at most, and Alertmanager forgets what it sent after 120.
					neverRepeats := route.RepeatInterval > 49*time.Hour && route.RepeatInterval < 120*time.Hour
					if !slices.Equal(got, want) || slices.Contains(resolved, isBreach) || byDay != isBreach || (isBreach && !neverRepeats) || route.RepeatInterval < time.Hour {
						t.Fatalf("%+v: %s %s of %q goes to %q (resolved %v) by %s; want %q", options, severity, name, label, got, resolved, &route, want)
					}
				}
			}
		}
	}
}

func TestAFragmentLeavesOtherAlertsAlone(t *testing.T) {
	c := load(t, site, routing.Options{Fragment: true})
	for _, name := range []model.LabelValue{"SnowflakeDown", "NifiHeapHigh", "NodeDown", "MySnowgaugeDown"} {
		if _, _, route := follow(c, model.LabelSet{"alertname": name, "team": "t1", "severity": "info"}); route.Receiver != "theirs" {
			t.Errorf("%s goes to %s", name, route.Receiver)
		}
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
			{Status: status, Annotations: template.KV{"description": text, "runbook_url": link, "feed_url": link + "/feed"}},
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
		if got != want || strings.Contains(got, "Runbook") != strings.Contains(got, "/feed") {
			t.Fatalf("got %q, want %q with both links or neither", got, want)
		}
	})
}

func TestALargeGroupStaysShortInSlackWithTheFiringFirst(t *testing.T) {
	text := load(t, site, routing.Options{}).Receivers[0].SlackConfigs[0].Text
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

func TestMailSecurity(t *testing.T) {
	for port, want := range map[string]string{
		"587'": "true <nil>", "465'": "false <nil>", "25', require_tls: false": "false <nil>", "2465', implicit_tls: true": "false true",
	} {
		c := load(t, strings.Replace(site, "587'", port, 1), routing.Options{})
		e := c.Receivers[len(c.Receivers)-1].EmailConfigs[0]
		got := fmt.Sprint(*e.RequireTLS, " <nil>")
		if e.ForceImplicitTLS != nil {
			got = fmt.Sprint(*e.RequireTLS, *e.ForceImplicitTLS)
		}
		if got != want || !filepath.IsAbs(e.AuthPasswordFile) {
			t.Errorf("%s: STARTTLS and forced TLS are %s, want %s; the password is in %q", port, got, want, e.AuthPasswordFile)
		}
	}
}

func TestSettingsThatWouldLoseOrLeakAnAlertAreRefused(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"default: true, ", "", "none has default: true"},
		{", email: c@example.com", "", `team "t1.é" has neither slack nor email`},
		{"smtp:", "#", `team "t1" has email, which needs the smtp section`},
		{"receiver:", "#", "--block-kit needs the receiver section"},
		{", webhook_token_file: hook.token", "", "--block-kit needs receiver.webhook_token_file"},
		{"webhook_url_file: ops.url", "webhook_url: " + secret, `slack "ops": put webhook_url in a file and set webhook_url_file`},
		{"password_file: smtp.password", "password: s3cret", "smtp: put password in a file"},
		{"ops.url", "marked.url", `slack "ops": save webhook_url_file as UTF-8 without a byte-order mark`},
		{"smtp.password", "other/ops.url", "would both be /run/ops.url"},
	} {
		_, err := write(t, strings.Replace(site, c.old, c.replacement, 1), routing.Options{BlockKit: true, SecretsDir: "/run"})
		if strings.Count(fmt.Sprint(err), c.want) != 1 {
			t.Errorf("%q for %q: got %v, want %q once", c.replacement, c.old, err, c.want)
		}
	}
}
