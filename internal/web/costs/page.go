package costs

import (
	"html/template"
	"slices"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/web"
	"github.com/snowgauge/snowgauge/internal/web/chart"
)

// The levels of a notice or a figure, which are its colours.
const (
	fine = "fine"
	near = "near"
	over = "over"
)

// page is all that the template shows, from the top down. Any part may be empty.
type page struct {
	frame
	Refusal *refusal
	Notices []notice
	Tiles   []tile
	Charts  []plot
	Tables  []*table
	// Steps say what to do.
	Steps   []step
	Savings *savingList
	// Age says how old it all is, and Notes how complete.
	Age   string
	Notes []string
}

// Style returns the style sheet.
func (*page) Style() template.CSS { return web.BaseStyle + web.CardStyle + chart.Style + pageStyle }

type notice struct{ Level, Title, Href, Detail, Command string }

// tile answers one question at a glance.
type tile struct {
	Title, Figure, Level, Href string
	// IsName is for a figure that is no number, and may be long.
	IsName bool
	Lines  []string
}

// plot is a chart, and maybe its values as a table.
type plot struct {
	chart.Chart
	Table *table
}

type step struct{ Title, Href, Text, Command string }

// isAlarming reports whether the page has said that too much is spent.
func (p *page) isAlarming() bool {
	return slices.ContainsFunc(p.Notices, func(n notice) bool { return n.Level == over }) ||
		slices.ContainsFunc(p.Tiles, func(t tile) bool { return t.Level == over })
}

// creditsAndMoney is the line under a figure of credits.
func creditsAndMoney(unit string, money float64, currency string) string {
	if currency == "" {
		return unit
	}
	return unit + ", about " + cost.Money(money, currency)
}
