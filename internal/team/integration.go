package team

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
)

// Integration is one entry of a team's `integrations`.
type Integration struct {
	MinSeverity Severity `yaml:"min_severity"`
	// Receiver names one in the Alertmanager config that a fragment is merged into.
	Receiver string `yaml:"receiver"`
	// Configs holds pagerduty_configs and the like, as a receiver of Alertmanager does.
	Configs config.Foreign `yaml:",inline"`
}

// Severity is the `severity` label of an alert, in rising order.
type Severity int

// The zero value is the lowest, so an integration gets every alert unless it says otherwise.
const (
	Info Severity = iota
	Warning
	Critical
)

var severities = []string{Info: "info", Warning: "warning", Critical: "critical"}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severities, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%.40q is not one of %s", text, strings.Join(severities, ", "))
	}
	*s = Severity(i)
	return nil
}

func (s Severity) String() string { return severities[s] }

// AndAbove returns the labels of this severity and the higher ones.
func (s Severity) AndAbove() []string { return slices.Clone(severities[s:]) }
