package chargeback

import (
	"slices"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/team"
)

// Only narrows a statement to a team, named as a person typed it. The totals become the team's, and nothing of another is left.
func (c *Charger) Only(s Statement, typed string) (_ Statement, err error) {
	if s.Team, err = cost.Choose("team", typed, c.teams.Labels()); err != nil {
		return s, err
	}
	own := Team{Name: s.Team, Lines: []Line{}}
	if i := slices.IndexFunc(s.Teams, func(t Team) bool { return t.Name == s.Team }); i >= 0 {
		own = s.Teams[i]
	} else if s.Money != nil {
		own.Money = new(0.0)
	}
	s.Teams, s.BilledCredits, s.Money, s.ByDay = []Team{own}, own.Credits, own.Money, nil
	if s.Team != team.Unassigned {
		s.Unclaimed = []Unclaimed{}
	}
	return s, nil
}

// Hundredths returns a copy whose credits have the two decimals that people are shown, and still add up.
func (s Statement) Hundredths() Statement {
	s.BilledCredits, s.Teams = cost.Hundredths(s.BilledCredits), slices.Clone(s.Teams)
	inHundredths(s.Teams, s.BilledCredits, func(t *Team) *float64 { return &t.Credits })
	for i, t := range s.Teams {
		s.Teams[i].Lines = slices.Clone(t.Lines)
		inHundredths(s.Teams[i].Lines, t.Credits, func(l *Line) *float64 { return &l.Credits })
	}
	return s
}

func inHundredths[T any](items []T, total float64, creditsOf func(*T) *float64) {
	exact := make([]float64, len(items))
	for i := range items {
		exact[i] = *creditsOf(&items[i])
	}
	for i, credits := range cost.Apportion(exact, total, 2) {
		*creditsOf(&items[i]) = credits
	}
}
