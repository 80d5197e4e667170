package chargeback

import (
	"cmp"
	"maps"
	"slices"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/workload"
	"github.com/snowgauge/snowgauge/internal/team"
)

const (
	creditDecimals = 9
	moneyDecimals  = 2
)

// exactLine is a Line before it is rounded.
type exactLine struct {
	Line
	amount
}

type exactTeam struct {
	name  string
	lines []*exactLine
	amount
}

// holders are in a fixed order, so that the same history always adds up and rounds in the same way.
func (l *ledger) holders() []holder {
	return slices.SortedFunc(maps.Keys(l.byHolder), func(a, b holder) int {
		return cmp.Or(cmp.Compare(a.team, b.team), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name), compareClaims(a.claim, b.claim))
	})
}

func compareClaims(a, b team.Claim) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// teams has the claimants and whoever else has anything to pay, the most first.
func (l *ledger) teams(claimants []string) (teams []*exactTeam) {
	lines := map[holder]*exactLine{}
	lineOf := func(owner, kind, name string) *exactLine {
		key := holder{team: owner, kind: kind, name: name}
		if lines[key] == nil {
			lines[key] = &exactLine{Line: Line{Kind: kind, Name: name}}
			if len(teams) == 0 || teams[len(teams)-1].name != owner {
				teams = append(teams, &exactTeam{name: owner})
			}
			teams[len(teams)-1].lines = append(teams[len(teams)-1].lines, lines[key])
		}
		return lines[key]
	}
	for _, h := range l.holders() {
		held, name := l.byHolder[h], h.name
		if h.kind == KindStorage && workload.IsPersonal(name) {
			name = workload.Personal
		} else if h.kind == KindStorage && name == "" {
			name = NoDatabase
		}
		use := lineOf(h.team, h.kind, name)
		use.add(held.use)
		use.TerabyteMonths, use.IsEstimated = use.TerabyteMonths+held.terabyteMonths, use.IsEstimated || held.isEstimated
		lineOf(h.team, KindIdle, name).add(held.idle)
		lineOf(h.team, KindCloudServices, "").add(held.cloud)
	}
	for _, t := range teams {
		t.lines = slices.DeleteFunc(t.lines, func(x *exactLine) bool {
			return cost.Round(x.credits) == 0 && cost.Round(x.money) == 0 && cost.Round(x.TerabyteMonths) == 0
		})
		slices.SortStableFunc(t.lines, func(a, b *exactLine) int { return largestFirst(a.amount, b.amount) })
		for _, line := range t.lines {
			t.add(line.amount)
		}
	}
	teams = slices.DeleteFunc(teams, func(t *exactTeam) bool { return len(t.lines) == 0 })
	for _, name := range claimants {
		if !slices.ContainsFunc(teams, func(t *exactTeam) bool { return t.name == name }) {
			teams = append(teams, &exactTeam{name: name})
		}
	}
	place := map[string]int{team.Unassigned: 1}
	slices.SortStableFunc(teams, func(a, b *exactTeam) int {
		return cmp.Or(place[a.name]-place[b.name], largestFirst(a.amount, b.amount))
	})
	return teams
}

// largestFirst goes by money, which without a price is 0.
func largestFirst(a, b amount) int {
	return cmp.Or(cmp.Compare(cost.Round(b.money), cost.Round(a.money)), cmp.Compare(cost.Round(b.credits), cost.Round(a.credits)))
}

// rounded returns amounts that add up to their rounded total.
func rounded[T any](items []T, amountOf func(T) amount, total amount) []amount {
	credits, money, all := make([]float64, len(items)), make([]float64, len(items)), make([]amount, len(items))
	for i, item := range items {
		credits[i], money[i] = amountOf(item).credits, amountOf(item).money
	}
	credits, money = cost.Apportion(credits, total.credits, creditDecimals), cost.Apportion(money, total.money, moneyDecimals)
	for i := range all {
		all[i] = amount{credits[i], money[i]}
	}
	return all
}

func (a amount) round() amount { return amount{cost.Round(a.credits), cost.Hundredths(a.money)} }

// money is nil without a price.
func (l *ledger) money(a amount) *float64 {
	if l.price == nil {
		return nil
	}
	return &a.money
}

// fill rounds the whole, then the teams to fit it, and then each team's lines to fit the team.
func (l *ledger) fill(s *Statement, claimants []string) {
	total, teams := l.billed.round(), l.teams(claimants)
	s.BilledCredits, s.Money, s.Teams = total.credits, l.money(total), []Team{}
	if l.price != nil {
		s.Currency = l.price.Currency
	}
	for i, sum := range rounded(teams, func(t *exactTeam) amount { return t.amount }, total) {
		t := Team{Name: teams[i].name, Credits: sum.credits, Money: l.money(sum), Lines: []Line{}}
		for j, share := range rounded(teams[i].lines, func(x *exactLine) amount { return x.amount }, sum) {
			line := teams[i].lines[j].Line
			line.Credits, line.Money, line.TerabyteMonths = share.credits, l.money(share), cost.Round(line.TerabyteMonths)
			if line.Kind == KindStorage && share.money == 0 && l.hasUnpricedStorage {
				line.Money = nil
			}
			t.Lines = append(t.Lines, line)
		}
		s.Teams = append(s.Teams, t)
	}
}
