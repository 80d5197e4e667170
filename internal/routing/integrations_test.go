package routing_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/routing"
)

func withFinance(integrations string) string {
	return site + "- name: finance\n  integrations:\n  - {receiver: on-call}\n  - " + integrations + "\n"
}

func TestAnAlertGoesToAllOfItsTeamsThatTakeItOrElseToTheDefaultTeam(t *testing.T) {
	severities := []string{"info", "warning", "critical"}
	rapid.Check(t, func(rt *rapid.T) {
		lowest := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 3).Draw(rt, "min_severity")
		mails := rapid.Bool().Draw(rt, "mails")
		text := site + "- name: finance\n"
		if mails {
			text += "  email: f@example.com\n"
		}
		text += "  integrations:\n"
		for i, severity := range lowest {
			text += fmt.Sprintf("  - {min_severity: %s, pagerduty_configs: [{routing_key_file: key%d}]}\n", severities[severity], i)
		}
		c := load(t, text, routing.Options{SecretsDir: "/run"})
		for name, end := range map[string]string{"SnowflakeTasksFailing": "", "SnowflakeWarehouseOverThreshold": unresolved} {
			for rank, severity := range severities {
				var want []string
				for i := range lowest {
					if rank >= lowest[i] {
						want = append(want, fmt.Sprint("/run/key", i)) // an incident is always closed
					}
				}
				if mails {
					want = append(want, "f@example.com"+end)
				}
				if want == nil {
					want = []string{"/run/ops.url" + end}
				}
				got, route := follow(c, alert(name, severity, "team", "finance"))
				_, byStep := route.GroupBy["step"]
				if slices.Sort(got); !slices.Equal(got, want) || byStep != (end != "") {
					rt.Fatalf("%s %s goes to %q by %s, want %q", severity, name, got, route, want)
				}
			}
		}
	})
}

func TestTheDefaultTeamsIntegrationsHearOfTheAccountAndTheMonitoringButNotTheHeartbeat(t *testing.T) {
	c := load(t, strings.Replace(site, "slack: ops}", "integrations: [{receiver: on-call}]}", 1), routing.Options{Fragment: true, SecretsDir: "/run"})
	for _, name := range []string{"SnowflakeSpendUnusual", "SnowgaugeSlackFailing", "NifiComponentErrors"} {
		expectPlaces(t, c, alert(name, "warning"), "on-call")
	}
	expectPlaces(t, c, alert("SnowgaugeHeartbeat", "info"), "https://gauge.example.com/api/v1/heartbeat /run/hook.token"+unresolved)
}

func TestSettingsPassThroughWithOnlyFilesAndSendResolvedChanged(t *testing.T) {
	t.Setenv("CHAT", "-42")
	text := withFinance(`pagerduty_configs:
    - &pd
      routing_key_file: pd.key # s3cret
      client: ''
      description: '{{ .CommonAnnotations.description }}'
      details: {log_file: here.log, "On call": "007"}
      http_config: {tls_config: {ca_file: /etc/ca.pem}, http_headers: {X-Key: {files: [key]}}}
    - {<<: *pd, send_resolved: false}
    telegram_configs:
    - bot_token_file: bot.token
      chat_id: ${CHAT}
    email_configs: [{to: a@example.com, from: b@example.com, smarthost: 'mail.example.com:25'}]`)
	r := receiverNamed(load(t, text, routing.Options{Fragment: true, SecretsDir: "/run"}), "snowgauge/finance/integration-1")
	pd := r.PagerdutyConfigs[0]
	got := fmt.Sprintf("%s %q %s %v %v %s %v %d %v", pd.RoutingKeyFile, pd.Client, pd.Description, pd.Details["log_file"], pd.Details["On call"],
		pd.HTTPConfig.TLSConfig.CAFile, pd.HTTPConfig.HTTPHeaders.Headers["X-Key"].Files, r.TelegramConfigs[0].ChatID,
		[]bool{pd.SendResolved(), r.PagerdutyConfigs[1].SendResolved(), r.EmailConfigs[0].SendResolved()})
	if want := `/run/pd.key "" {{ .CommonAnnotations.description }} here.log 007 /run/ca.pem [/run/key] -42 [true false true]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	c := load(t, text, routing.Options{Fragment: true})
	beside := filepath.Join(filepath.Dir(receiverNamed(c, "snowgauge/ops").SlackConfigs[0].APIURLFile), "pd.key")
	if got := receiverNamed(c, r.Name).PagerdutyConfigs[1].RoutingKeyFile; got != beside {
		t.Errorf("without --secrets-dir the key is in %s, want %s", got, beside)
	}
}

const jira = "api_url: 'https://jira.example.com/rest/api/2/', project: OPS, issue_type: Bug"

func TestIntegrationsAsAlertmanagersManualWritesThemAreAccepted(t *testing.T) {
	for _, entry := range []string{
		"jira_configs: [{" + jira + ", resolve_transition: Done, fields: {customfield_1: {value: red}}, summary: {template: x}}]",
		"jira_configs: [{" + jira + ", send_resolved: no, http_config: {basic_auth: {username: u, password_file: k}}}]",
		`opsgenie_configs: [{api_key_file: k, responders: [{name: dba, type: team}], message: '{{ template "mine" . | toUpper }}'}]`,
		"sns_configs: [{topic_arn: 'arn:aws:sns:us-east-2:123456789012:alerts', sigv4: {region: us-east-2}, attributes: {a: b}}]",
		"msteamsv2_configs: [{webhook_url_file: k, text: '{{ range $i, $a := .Alerts }}{{ $a.Status }}{{ end }}'}]",
		"webhook_configs: [{url_file: k, http_config: {proxy_from_environment: true, oauth2: " +
			"{client_id: a, client_secret_file: k, token_url: 'https://example.com/', no_proxy: '', endpoint_params: {a: b}}}}]",
	} {
		if _, err := write(t, withFinance(entry), routing.Options{Fragment: true}); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestManyUnknownKeysGiveOneError(t *testing.T) {
	var keys strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&keys, "k%d: v, ", i)
	}
	_, err := write(t, withFinance("pagerduty_configs: [{"+keys.String()+"}]"), routing.Options{Fragment: true})
	if text := fmt.Sprint(err); strings.Count(text, "unknown key") != 1 || !strings.Contains(text, "pagerduty_configs[0].k0: ") {
		t.Errorf("got %.1000s", text)
	}
}

func TestABadIntegrationNamesItsTeamAndEntryAndNoSecret(t *testing.T) {
	const inFile, noFile = "put it in a file and set ", "holds a secret"
	for entry, want := range map[string]string{
		"pagerduty_configs: [{routing_key: s3cret}]":                                `.pagerduty_configs[0].routing_key: team "finance": ` + inFile + "routing_key_file",
		"webhook_configs: [{url: " + secret + "}]":                                  inFile + "url_file",
		"msteamsv2_configs: [{webhook_url: " + secret + "}]":                        inFile + "webhook_url_file",
		"opsgenie_configs: [{api_key: s3cret}]":                                     inFile + "api_key_file",
		"jira_configs: [{http_config: {basic_auth: {password: s3cret}}}]":           inFile + "password_file",
		"jira_configs: [{http_config: {tls_config: {key: s3cret}}}]":                inFile + "key_file",
		"jira_configs: [{http_config: {http_headers: {A: {secrets: [s3cret]}}}}]":   noFile,
		"jira_configs: [{http_config: {proxy_connect_header: {A: [s3cret]}}}]":      noFile,
		"jira_configs: [{http_config: {proxy_url: 'http://u:s3cret@example.com'}}]": noFile,
		"sns_configs: [{sigv4: {secret_key: s3cret}}]":                              noFile,
		"pagerduty_configs: [{routing_kee: s3cret}]":                                `.routing_kee: team "finance": unknown key; did you mean routing_key?`,
		"opsgenie_configs: [{api_key_file: k, responders: [{typ: team}]}]":          "did you mean type?",
		"pagerduty_configs: [{routing_key_file: k, min_severity: critical}]":        "belongs to the entry",
		"pagerduty_configs: [{routing_key_file: k, severity: '{{ .Status }'}]":      `.severity: team "finance": is a broken template`,
		"pagerduty_configs: [{routing_key_file: k, details: {a: '{{ if .X }}'}}]":   "is a broken template",
		"pagerduty_configs: [{routing_key_file: k, severity: {{ .Status }}}]":       "put quotes around text that starts with {",
		"webhook_configs: [{url_file: ''}]":                                         "names no file",
		"jira_configs: [{" + jira + "}]":                                            "would never close its tickets; set resolve_transition",
		"jira_configs: [{" + jira + ", send_resolved: true}]":                       "would never close its tickets",
		"pagerduty_configs: [{routing_key:s3cret}]":                                 "routing_key: has no value",
		"pagerduty_configs: [{routing_key=s3cret: 1}]":                              `.routing_key: team "finance": `,
		"pagerduty_configs: [s3cret]":                                               "Alertmanager refuses this: cannot unmarshal",
		"pagerduty_configs: [{}]":                                                   "Alertmanager refuses this: missing service or routing key",
		"pagerduty_configs: [~]":                                                    "has no value",
		"pagerduty_configs: {routing_key_file: pd.key}":                             "must be a list",
		"pagerduty_config: [{routing_key_file: pd.key}]":                            "did you mean pagerduty_configs?",
		"{name: x, pagerduty_configs: [{routing_key_file: pd.key}]}":                ".name: team \"finance\": unknown key",
		"{receiver: x, pagerduty_configs: [{routing_key_file: pd.key}]}":            "needs either",
		"min_severity: critical":                                                    "needs either",
		"{min_severity: page, receiver: x}":                                         `"page" is not one of info, warning, critical`,
	} {
		_, err := write(t, withFinance(entry), routing.Options{Fragment: true})
		testkit.ExpectPhrases(t, fmt.Sprint(err), "line 14: teams[3].integrations[1]", want)
	}
}
