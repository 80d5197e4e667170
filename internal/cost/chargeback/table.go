package chargeback

import "github.com/snowgauge/snowgauge/internal/sheet"

// Table has a row for each line and no totals, so that a column's sum is the bill. It names no person.
func (s Statement) Table() sheet.Table {
	t := sheet.Table{Name: "Lines", Header: []string{
		"account", "from", "to", "team", "kind", "name", "credits", "money", "currency", "terabyte_months", "estimated", "complete",
	}}
	yesOrNo := map[bool]string{true: "yes", false: "no"}
	for _, owner := range s.Teams {
		for _, l := range owner.Lines {
			var stored any
			if l.Kind == KindStorage {
				stored = l.TerabyteMonths
			}
			t.Rows = append(t.Rows, []any{
				s.Account, s.From, s.To, owner.Name, l.Kind, l.Name, l.Credits, sheet.OptionalMoney(l.Money), s.Currency, stored,
				yesOrNo[l.IsEstimated], yesOrNo[s.IsComplete],
			})
		}
	}
	return t
}

// Workbook has the teams' totals, the notes, the lines, and whatever is unassigned.
func (s Statement) Workbook() []sheet.Table {
	teams := sheet.Table{Name: "Teams", Header: []string{"team", "credits", "money", "currency"}}
	for _, t := range s.Teams {
		teams.Rows = append(teams.Rows, []any{t.Name, t.Credits, sheet.OptionalMoney(t.Money), s.Currency})
	}
	teams.Total = []any{"Total", s.BilledCredits, sheet.OptionalMoney(s.Money), s.Currency}
	teams.Notes = append([]string{
		"Account " + s.Account + ", " + s.From + " to " + s.To + " (UTC). Read from Snowflake at " + s.ReadAt.Format("2006-01-02 15:04") + " UTC.",
	}, s.Notes...)
	if len(s.Unclaimed) == 0 {
		return []sheet.Table{teams, s.Table()}
	}
	unclaimed := sheet.Table{Name: "Unassigned", Header: []string{"kind", "name", "credits", "money", "line that claims it"}}
	for _, u := range s.Unclaimed {
		unclaimed.Rows = append(unclaimed.Rows, []any{u.Kind, u.Name, u.Credits, sheet.OptionalMoney(u.Money), u.Claim})
	}
	return []sheet.Table{teams, s.Table(), unclaimed}
}
