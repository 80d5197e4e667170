package nifi

import (
	"fmt"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// Config is the `nifi` section. The zero value holds the defaults.
type Config struct {
	sitetosite.Config
	// UI is that of every platform that Platforms does not list.
	UI
	Platforms []Platform `yaml:"platforms"`
	// Token admits JSON posts.
	Token config.Secret `yaml:"token"`
	// ExposeMessages puts each component's latest message into a label.
	ExposeMessages bool `yaml:"expose_messages"`
}

// UI says where people open a NiFi, which no record tells.
type UI struct {
	URL     config.Link `yaml:"ui_url"`
	Version Version     `yaml:"ui_version"`
}

// Platform is one of several NiFi installations.
type Platform struct {
	// Name is the Platform setting of its reporting tasks.
	Name string `yaml:"name"`
	UI
}

// Version is NiFi's major version, which decides the form of its links. Unset, it stands for 2.
type Version string

// UnmarshalText implements encoding.TextUnmarshaler. It takes a whole version too, such as 1.28.1.
func (v *Version) UnmarshalText(text []byte) error {
	major, _, _ := strings.Cut(string(text), ".")
	if major != "1" && major != "2" {
		return fmt.Errorf("%.40q is neither 1 nor 2", text)
	}
	*v = Version(major)
	return nil
}

// Validate implements config.Validator.
func (c *Config) Validate(report config.Report) {
	c.Config.Validate(report)
	c.Token.Check(report, "token")
	config.CheckUnique(report.Under("platforms"), c.Platforms, func(p Platform) string { return p.Name })
}

// Validate implements config.Validator.
func (p *Platform) Validate(report config.Report) {
	if p.Name == "" || p.URL.URL == nil {
		report("", "needs name and ui_url")
	}
}

// Complete fills in and checks what depends on other sections. It reports keys from the top of the file.
func (c *Config) Complete(listener *receiver.Config, teams team.List, report config.Report) {
	c.Config.Complete(listener, report.Under("nifi"))
	if c.ExposeMessages && len(teams) > 1 {
		report("nifi.expose_messages", "would show each team's messages to all who can read the metrics, and %d teams are listed; remove it, and let each team read its feed", len(teams))
	}
	post, webhook := c.Token.Key("nifi.token"), listener.WebhookToken.Key("receiver.webhook_token")
	if listener.WebhookToken.Equal(c.Token) {
		report(webhook, "is the same as %s, so whoever posts bulletins could write to every Slack destination; give each its own", post)
	}
	for _, t := range teams {
		if c.Token.Equal(t.Token) {
			report(post, "is the same as that of team %q, so whoever posts could read that team's feed; give each its own", t.Name)
		}
		if listener.WebhookToken.Equal(t.Token) {
			report(webhook, "is the same as that of team %q, so that team could write to every Slack destination; give each its own", t.Name)
		}
	}
}
