package nifi

import (
	"slices"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/team"
)

// Caps on label values, beyond those that the config names.
const (
	maxUnlistedTeams = 50
	maxPlatforms     = 20
	maxUnusualLevels = 4

	otherPlatform = "other"
	otherLevel    = "OTHER"
)

const (
	levelError   = "ERROR"
	levelWarning = "WARNING"
)

func isAlertedOn(level string) bool { return level == levelError || level == levelWarning }

// claim is the part of a team's config that decides what it owns.
type claim struct {
	Team              string
	Groups, Platforms []string
}

func claimsOf(teams team.List) []claim {
	var claims []claim
	for _, t := range teams {
		claims = append(claims, claim{string(t.Name), t.NifiGroups, t.NifiPlatforms})
	}
	return claims
}

func (c claim) equal(other claim) bool {
	return c.Team == other.Team && slices.Equal(c.Groups, other.Groups) && slices.Equal(c.Platforms, other.Platforms)
}

func teamsOf(claims []claim) team.List {
	var teams team.List
	for _, c := range claims {
		teams = append(teams, team.Team{Name: config.Name(c.Team), NifiGroups: c.Groups, NifiPlatforms: c.Platforms})
	}
	return teams
}

// place is where a component was. It holds facts about NiFi only, so that another config can assign its owner anew.
type place struct {
	Platform string
	// Lineage has the ids of the groups around the component, innermost first, and the
	// name of the root-level one after its id.
	Lineage []string
	// Top is the root-level group's name, if there is one and it is known.
	Top string
}

// owner returns the listed team with the innermost claim, or "".
func (p place) owner(teams team.List) string {
	for _, nameOrID := range p.Lineage {
		if t := teams.OfNifiGroup(p.Platform, nameOrID); t != nil {
			return string(t.Name)
		}
	}
	return ""
}

// place finds a record's group by its path, or else by its id. A group's name alone says nothing.
func (d *directory) place(platform string, ref groupRef, teams team.List) place {
	p, key := place{Platform: platform}, groupKey(platform, ref.ID)
	switch known := d.Groups[key]; {
	case ref.Path != "":
		return d.addAncestors(p, key, d.exactPath(key, ref), teams)
	case known != nil:
		return d.addAncestors(p, key, known.Path, teams)
	case key.Text != "":
		p.Lineage = []string{key.Text}
	}
	return p
}

// addAncestors adds to p the group at path and those above it. It follows ids where status records
// gave them, and otherwise takes the one known group that has each path.
func (d *directory) addAncestors(p place, key scoped, path string, teams team.List) place {
	at, inner := scoped{key.Platform, path}, len(p.Lineage)
	if ids := d.idsByPath[at]; key.Text == "" && len(ids) == 1 {
		key.Text = ids[0]
	}
	if key.Text != "" {
		p.Lineage = append(p.Lineage, key.Text)
	}
	if path != "" {
		parent := scoped{Platform: key.Platform}
		if known := d.Groups[key]; known != nil && known.Path == path {
			parent.Text = known.Parent
		}
		if parentPath(path) == "" {
			p.Top = topName(path)
			p.Lineage = append(p.Lineage, p.Top)
		}
		p = d.addAncestors(p, parent, parentPath(path), teams)
	}
	if key.Text == "" && len(d.idsByPath[at]) > 1 && d.isAmbiguous(at, place{Platform: p.Platform, Lineage: p.Lineage[inner:]}, teams) {
		return place{Platform: p.Platform, Lineage: p.Lineage[:inner]}
	}
	return p
}

// isAmbiguous reports whether one of several groups with the same path is claimed by its id,
// and by another team than the one that owns what surrounds them.
func (d *directory) isAmbiguous(at scoped, around place, teams team.List) bool {
	for _, t := range teams {
		for _, id := range t.NifiGroups {
			if known := d.Groups[groupKey(at.Platform, id)]; known != nil && known.Path == at.Text {
				if rival := teams.OfNifiGroup(around.Platform, id); rival != nil && string(rival.Name) != around.owner(teams) {
					return true
				}
			}
		}
	}
	return false
}

// labelValues holds the values of a label that have been admitted, each as it was first spelt.
type labelValues map[string]string

func (s labelValues) admit(value string, limit int, otherwise string) string {
	if first, admitted := s[fold(value)]; admitted {
		return first
	}
	if len(s) >= limit {
		return otherwise
	}
	s[fold(value)] = value
	return value
}

// teamLabel never gives a listed team's name to what that team does not own.
func (m *model) teamLabel(p place, owner string) string {
	if owner != "" {
		return owner
	}
	name := tidy(p.Top)
	if name == "" || config.Name(team.Unassigned).Is(name) || m.teams.Find(name) != nil {
		return team.Unassigned
	}
	return m.UnlistedTeams.admit(name, maxUnlistedTeams, team.Unassigned)
}

func (m *model) platformLabel(platform string) string {
	for _, t := range m.teams {
		if slices.ContainsFunc(t.NifiPlatforms, func(listed string) bool { return config.Name(listed).Is(platform) }) {
			return m.Platforms.admit(platform, len(m.Platforms)+1, "")
		}
	}
	return m.Platforms.admit(platform, maxPlatforms, otherPlatform)
}

func (m *model) levelLabel(level string) string {
	if isAlertedOn(level) || level == "INFO" || level == "DEBUG" {
		return level
	}
	return m.UnusualLevels.admit(level, maxUnusualLevels, otherLevel)
}
