package costs

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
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

type notice struct{ Level, Title, Detail, Command string }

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

// sayAge tells how old and how complete the history of a page's days is, and at the top what keeps it from growing.
func (r *request) sayAge(p *page, c history.Completeness) {
	i := slices.IndexFunc(r.usage.Collectors, func(c cost.Collector) bool { return c.Name == "history" })
	const sync = "snowgauge history sync"
	switch {
	case i < 0:
		p.Notices = append(p.Notices, notice{near, "The history is turned off.", "Enable the collector history, or fill it yourself:", sync})
	case len(r.days) == 0 && r.usage.Collectors[i].Problem == "":
		p.Notices = append(p.Notices, notice{near, "There is no history yet.", "snowgauge reads it after its next refresh. To fill it now, run:", sync})
	case r.usage.Collectors[i].Problem != "":
		failing := r.usage.Collectors[i]
		p.Notices = append(p.Notices, notice{near, "The history cannot be refreshed.", "The status page says why. It was last read " +
			web.Relative(r.usage.Now, failing.ReadAt) + ".", ""})
	}
	if p.Age = "The history has nothing of this yet."; c.Days > 0 {
		p.Age = fmt.Sprintf("Read from Snowflake %s, at %s UTC.", web.Relative(r.usage.Now, c.ReadAt), c.ReadAt.Format("2006-01-02 15:04"))
	}
}

// sayGaps is for pages whose figures bring no notes of their own.
func (p *page) sayGaps(c history.Completeness) {
	if c.Days == 0 {
		return
	}
	if c.MissingDays > 0 {
		p.Notices = append(p.Notices, notice{Level: near, Title: "Incomplete.", Detail: "The history lacks " + english.Plural(c.MissingDays, "day", "") + " of these."})
	}
	if c.UnsettledDays > 0 {
		p.Notes = append(p.Notes, "Snowflake may still report more for "+english.Plural(c.UnsettledDays, "day", "")+".")
	} else if c.MissingDays == 0 {
		p.Notes = append(p.Notes, "Snowflake will report no more.")
	}
	for _, lack := range c.Lacks {
		p.Notes = append(p.Notes, "Some causes are unknown: "+lack)
	}
}

// creditsAndMoney is the line under a figure of credits.
func creditsAndMoney(unit string, money float64, currency string) string {
	if currency == "" {
		return unit
	}
	return unit + ", about " + cost.Money(money, currency)
}
