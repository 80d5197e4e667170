// Package status is the page at /. It shows numbers and names, never a bulletin's text, SQL or a recipient.
package status

import (
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/qli"
	"github.com/snowgauge/snowgauge/internal/report"
	"github.com/snowgauge/snowgauge/internal/web"
	"github.com/snowgauge/snowgauge/receiver/nifi"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle template.CSS
)

// Page is what the features say of themselves. Only what its template names is shown.
type Page struct {
	Now     time.Time
	Version string
	Standby bool
	// Root starts the links to other pages. If it is empty, they are relative.
	Root string
	// LoadedAt is when the config in force was loaded.
	LoadedAt     time.Time
	ReloadFailed bool
	Accounts     []Account
	// Receives is whether this instance takes NiFi's bulletins.
	Receives bool
	Teams    []nifi.TeamStatus
}

// Account is one Snowflake account.
type Account struct {
	cost.Account
	Reports []report.Status
	// Ingestion is nil for an account that ingests nothing.
	Ingestion *qli.Summary
}

// Style returns the style sheet.
func (Page) Style() template.CSS { return web.BaseStyle + pageStyle }

// Shown returns the day whose credits are drawn.
func (a Account) Shown() cost.Day {
	if !a.Today.HasRows && a.Yesterday.HasRows {
		return a.Yesterday
	}
	return a.Today
}

// ReportsByUrgency has the failed ones first, and those that have not run last.
func (a Account) ReportsByUrgency() []report.Status {
	rank := map[report.Result]int{report.Succeeded: 1, report.NotRun: 2}
	return slices.SortedStableFunc(slices.Values(a.Reports), func(x, y report.Status) int { return rank[x.Result] - rank[y.Result] })
}

// Handler draws the page at each request. read must not reach Snowflake or the disk.
func Handler(read func() Page) http.Handler {
	layout := template.Must(template.New("page").Funcs(formats()).Parse(pageSource))
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { web.WritePage(w, layout, read()) })
}

func formats() template.FuncMap {
	english := message.NewPrinter(language.English)
	return template.FuncMap{
		"credits": cost.Credits,
		"money":   cost.Money,
		"share":   cost.Share,
		"number": func(n any) string {
			return english.Sprint(number.Decimal(reflect.Indirect(reflect.ValueOf(n)).Interface()))
		},
		"percent":  percent,
		"chart":    newChart,
		"bar":      newBar,
		"relative": relative,
		"interval": func(d time.Duration) string { return model.Duration(d).String() },
	}
}

// relative says how far t is from now, in its largest unit.
func relative(now, t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	distance := now.Sub(t).Abs()
	text := fmt.Sprintf("%d s", distance/time.Second)
	switch {
	case distance >= 48*time.Hour:
		text = fmt.Sprintf("%d days", distance/(24*time.Hour))
	case distance >= 2*time.Hour:
		text = fmt.Sprintf("%d h", distance/time.Hour)
	case distance >= 2*time.Minute:
		text = fmt.Sprintf("%d min", distance/time.Minute)
	}
	if t.After(now) {
		return "in " + text
	}
	return text + " ago"
}
