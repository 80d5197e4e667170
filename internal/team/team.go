// Package team says who owns a NiFi group or a warehouse, and where each owner is told.
package team

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
)

// Unassigned is the `team` label of what has no known owner.
const Unassigned = "unassigned"

// Team is one entry of `teams`.
type Team struct {
	Name config.Name `yaml:"name"`
	// Default marks the team that is alerted of whatever no listed team owns.
	Default bool `yaml:"default"`
	// NifiGroups holds names of root-level groups, and ids of any. Validate fills in the team's own name.
	NifiGroups []string `yaml:"nifi_groups"`
	// NifiPlatforms limits NifiGroups to these NiFi installations. Empty means any.
	NifiPlatforms []string `yaml:"nifi_platforms"`
	// Warehouses holds names and patterns.
	Warehouses []string       `yaml:"warehouses"`
	Slack      string         `yaml:"slack"`
	Email      []mail.Address `yaml:"email"`
	// Integrations are passed through to Alertmanager's config.
	Integrations []Integration `yaml:"integrations"`
	// Token opens the team's feed.
	Token config.Secret `yaml:"token"`
	// SlackUnownedText lets the default team's Slack show the text of bulletins that may be any team's.
	SlackUnownedText bool `yaml:"slack_unowned_text"`
}

// Validate implements config.Validator.
func (t *Team) Validate(report config.Report) {
	if t.Name == "" {
		report("name", "is required")
	}
	if t.Name.Is(Unassigned) {
		report("name", "%q is the label of what has no owner; choose another name, and set default: true to be alerted of that", Unassigned)
	}
	if t.SlackUnownedText && !t.Default {
		report("slack_unowned_text", "is only for the team with default: true")
	}
	if t.NifiGroups == nil {
		t.NifiGroups = []string{string(t.Name)}
	}
	for i, claim := range t.Warehouses {
		t.Warehouses[i] = config.UnquotePattern(claim)
	}
	t.Token.Check(report, "token")
}

func (t *Team) isOn(platform string) bool {
	return len(t.NifiPlatforms) == 0 || containsFold(t.NifiPlatforms, platform)
}

func containsFold(list []string, text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, text) })
}

// List is the `teams` section. Its methods ignore letter case and surrounding spaces, and return nil for no team.
type List []Team

func (l List) first(accept func(*Team) bool) *Team {
	for i := range l {
		if accept(&l[i]) {
			return &l[i]
		}
	}
	return nil
}

// Find returns the team of that name.
func (l List) Find(name string) *Team {
	return l.first(func(t *Team) bool { return t.Name.Is(name) })
}

// Default returns the team that is alerted of whatever no listed team owns.
func (l List) Default() *Team {
	return l.first(func(t *Team) bool { return t.Default })
}

// OfNifiGroup returns the team that lists a group, by its name or its id, on that platform.
func (l List) OfNifiGroup(platform, nameOrID string) *Team {
	return l.first(func(t *Team) bool { return containsFold(t.NifiGroups, nameOrID) && t.isOn(platform) })
}

// WarehouseLabel returns the `team` label of a warehouse. Of several claims, the one that spells out most of the name wins.
func (l List) WarehouseLabel(warehouse string) string {
	label, highest := Unassigned, -1
	for _, t := range l {
		for _, claim := range t.Warehouses {
			if rank := config.RankPattern(claim); rank > highest && config.MatchPattern(claim, warehouse) {
				label, highest = string(t.Name), rank
			}
		}
	}
	return label
}

// Validate implements config.Validator.
func (l List) Validate(report config.Report) {
	config.CheckUnique(report, l, func(t Team) string { return string(t.Name) })
	for i := range l {
		for j := range i {
			l[i].checkAgainst(&l[j], report.Under(fmt.Sprintf("[%d]", i)))
		}
	}
}

// checkAgainst reports what two teams both claim.
func (t *Team) checkAgainst(earlier *Team, report config.Report) {
	if t.Default && earlier.Default {
		report("default", "team %q is the default already", earlier.Name)
	}
	if len(t.NifiPlatforms) == 0 || slices.ContainsFunc(t.NifiPlatforms, earlier.isOn) {
		for _, group := range t.NifiGroups {
			if containsFold(earlier.NifiGroups, group) {
				report("nifi_groups", "team %q claims %q too; list it once, or give the two different nifi_platforms", earlier.Name, group)
			}
		}
	}
	for _, claim := range t.Warehouses {
		for _, other := range earlier.Warehouses {
			if config.RankPattern(claim) == config.RankPattern(other) && config.PatternsOverlap(claim, other) {
				report("warehouses", "%q and %q of team %q can be the same warehouse; make one of them more exact", claim, other, earlier.Name)
			}
		}
	}
	if t.Token.Equal(earlier.Token) {
		report(t.Token.Key("token"), "is the same as that of team %q; each team's feed needs its own", earlier.Name)
	}
}
