package routing

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/team"
)

// delivery is what Alertmanager calls a receiver.
type delivery struct {
	Name    string          `yaml:"name"`
	Slack   []slackConfig   `yaml:"slack_configs,omitempty"`
	Webhook []webhookConfig `yaml:"webhook_configs,omitempty"`
	Email   []emailConfig   `yaml:"email_configs,omitempty"`
}

type slackConfig struct {
	APIURL       string      `yaml:"api_url,omitempty"`
	APIURLFile   string      `yaml:"api_url_file,omitempty"`
	Channel      string      `yaml:"channel,omitempty"`
	HTTP         *httpConfig `yaml:"http_config,omitempty"`
	SendResolved bool        `yaml:"send_resolved"`
	Color        *yaml.Node  `yaml:"color"`
	Title        *yaml.Node  `yaml:"title"`
	Fallback     *yaml.Node  `yaml:"fallback"`
	Text         *yaml.Node  `yaml:"text"`
	MarkdownIn   []string    `yaml:"mrkdwn_in,flow"`
}

type webhookConfig struct {
	URL          string     `yaml:"url"`
	HTTP         httpConfig `yaml:"http_config"` // even an empty one keeps a global proxy or credential away
	SendResolved bool       `yaml:"send_resolved"`
}

type emailConfig struct {
	To           string                `yaml:"to"`
	From         string                `yaml:"from"`
	Smarthost    string                `yaml:"smarthost"`
	Username     string                `yaml:"auth_username,omitempty"`
	PasswordFile string                `yaml:"auth_password_file,omitempty"`
	RequireTLS   bool                  `yaml:"require_tls"`
	ImplicitTLS  *bool                 `yaml:"force_implicit_tls,omitempty"`
	TLS          tlsConfig             `yaml:"tls_config,omitempty"`
	SendResolved bool                  `yaml:"send_resolved"`
	Headers      map[string]*yaml.Node `yaml:"headers"`
	Text         *yaml.Node            `yaml:"text"`
	HTML         *yaml.Node            `yaml:"html"`
}

type httpConfig struct {
	Authorization struct {
		CredentialsFile string `yaml:"credentials_file"`
	} `yaml:"authorization,omitempty"`
	TLS tlsConfig `yaml:"tls_config,omitempty"`
}

type tlsConfig struct {
	CAFile string `yaml:"ca_file,omitempty"`
}

// purpose ends a receiver's name. A team's name has no slash, so no two names are the same.
type purpose string

const (
	usual  purpose = ""
	days   purpose = "/breaches"
	direct purpose = "/direct"
)

// builder collects the receivers that the routes name, and what is wrong with the settings.
type builder struct {
	Settings
	Options
	texts      *texts
	deliveries []*delivery
	files      map[string]string // the file that each written path stands for
	problems   []string
}

func newBuilder(settings Settings, options Options) *builder {
	texts := loadTexts(options.Templates == "")
	b := &builder{Settings: settings, Options: options, texts: texts, files: map[string]string{}}
	for _, name := range options.Plain {
		if settings.Slack.Find(name) == nil {
			b.problem("--plain: %q is not the name of a destination under slack", name)
		}
	}
	return b
}

func (b *builder) problem(format string, args ...any) {
	if found := fmt.Sprintf(format, args...); !slices.Contains(b.problems, found) {
		b.problems = append(b.problems, found)
	}
}

func (b *builder) usesBlockKit(t *team.Team) bool {
	destination := b.Slack.Find(t.Slack)
	return b.BlockKit && destination != nil && !slices.ContainsFunc(b.Plain, destination.Name.Is)
}

// delivery adds a receiver for a team, and returns its name.
func (b *builder) delivery(t *team.Team, p purpose) string {
	d := &delivery{Name: "snowgauge/" + string(t.Name) + string(p)}
	if slices.ContainsFunc(b.deliveries, func(other *delivery) bool { return other.Name == d.Name }) {
		return d.Name
	}
	// The end of a day's alert is no news, and is sent only where it edits a message.
	resolved := p != days
	switch destination := b.Slack.Find(t.Slack); {
	case destination == nil && len(t.Email) == 0:
		b.problem("team %q has neither slack nor email, so its alerts would reach nobody", t.Name)
	case destination == nil:
	case b.usesBlockKit(t) && p != direct:
		d.Webhook = b.webhook(destination, resolved || destination.Token.IsSet())
	default:
		d.Slack = b.slack(destination, resolved)
	}
	if len(t.Email) > 0 {
		d.Email = b.email(t, resolved)
	}
	b.deliveries = append(b.deliveries, d)
	return d.Name
}

func (b *builder) slack(d *slack.Destination, resolved bool) []slackConfig {
	c := slackConfig{
		SendResolved: resolved, MarkdownIn: []string{"text"},
		Color: b.texts.use("snowgauge.slack.color"), Title: b.texts.use("snowgauge.slack.title"),
		Fallback: b.texts.use("snowgauge.slack.title"), Text: b.texts.use("snowgauge.slack.text"),
	}
	where := fmt.Sprintf("slack %q: ", d.Name)
	c.APIURLFile = b.secretFile(d.WebhookURL, where, "webhook_url")
	if d.Token.IsSet() {
		c.APIURL, c.Channel, c.HTTP = d.API()+"chat.postMessage", d.Channel, &httpConfig{}
		c.HTTP.Authorization.CredentialsFile = b.secretFile(d.Token, where, "token")
	}
	return []slackConfig{c}
}

func (b *builder) webhook(d *slack.Destination, resolved bool) []webhookConfig {
	if b.Receiver == nil {
		b.problem("--block-kit needs the receiver section, through which Alertmanager reaches snowgauge")
		return nil
	}
	c := webhookConfig{URL: b.Receiver.URL("api/v1/slack", string(d.Name)), SendResolved: resolved}
	c.HTTP.Authorization.CredentialsFile = b.secretFile(b.Receiver.WebhookToken, "receiver: ", "webhook_token")
	c.HTTP.TLS.CAFile = b.ReceiverCAFile
	if address, err := url.Parse(c.URL); err == nil && !config.IsLoopback(address.Hostname()) && !b.Receiver.WebhookToken.IsSet() {
		b.problem("--block-kit needs receiver.webhook_token_file, since without it the receiver refuses other machines")
	}
	return []webhookConfig{c}
}

func (b *builder) email(t *team.Team, resolved bool) []emailConfig {
	if b.SMTP == nil {
		b.problem("team %q has email, which needs the smtp section", t.Name)
		return nil
	}
	var to []string
	for _, address := range t.Email {
		to = append(to, string(address))
	}
	c := emailConfig{
		To: strings.Join(to, ", "), From: b.SMTP.From, Smarthost: string(b.SMTP.Address),
		Username: b.SMTP.Username, PasswordFile: b.secretFile(b.SMTP.Password, "smtp: ", "password"),
		// To Alertmanager this means STARTTLS, which a server does not offer on a connection that is TLS already.
		RequireTLS:   b.SMTP.RequireTLS && !b.SMTP.StartsWithTLS(),
		TLS:          tlsConfig{CAFile: b.file(string(b.SMTP.CAFile))},
		SendResolved: resolved,
		Headers:      map[string]*yaml.Node{"Subject": b.texts.use("snowgauge.title")},
		Text:         b.texts.use("snowgauge.email.text"), HTML: b.texts.use("snowgauge.email.html"),
	}
	// Older Alertmanagers lack the setting, and go by the port.
	if _, port := b.SMTP.Address.Split(); b.SMTP.StartsWithTLS() != (port == 465) {
		c.ImplicitTLS = b.SMTP.ImplicitTLS
	}
	return []emailConfig{c}
}

func (b *builder) secretFile(secret config.Secret, where, key string) string {
	if secret.IsSet() && secret.File() == "" {
		b.problem("%sput %s in a file and set %[2]s_file, since secrets are not printed", where, key)
	}
	if secret.HasByteOrderMark() {
		b.problem("%ssave %s_file as UTF-8 without a byte-order mark, which Alertmanager would take for a part of the secret", where, key)
	}
	return b.file(secret.File())
}

// file returns the path under which Alertmanager finds a file of ours.
func (b *builder) file(ours string) string {
	if ours == "" || b.SecretsDir == "" {
		return ours
	}
	theirs := path.Join(b.SecretsDir, filepath.Base(ours))
	if other, taken := b.files[theirs]; taken && other != ours {
		b.problem("--secrets-dir: %s and %s would both be %s; give them different names", other, ours, theirs)
	} else {
		b.files[theirs] = ours
	}
	return theirs
}
