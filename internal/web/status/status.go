// Package status is the page at /. It shows numbers and names, never a bulletin's text, SQL or a recipient.
package status

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job/clock"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle template.CSS
)

// Sources are what the page is drawn from. None of them reaches Snowflake.
type Sources struct {
	Accounts func() []cost.Account
	// Metrics gives bulletins and jobs, so the page can show no more of them than a scrape does.
	Metrics prometheus.Gatherer
	Clock   clock.Clock
	Version string
	Standby bool
}

type page struct {
	Style    template.CSS
	Now      time.Time
	Version  string
	Standby  bool
	Accounts []account
	// Receives is whether this instance takes NiFi's bulletins.
	Receives bool
	Teams    []teamBulletins
}

type account struct {
	cost.Account
	// Shown is the day whose credits are drawn.
	Shown     cost.Day
	Chart     chart
	Reports   []report
	Ingestion *ingestion
}

// Handler draws the page at each request.
func Handler(sources Sources) http.Handler {
	layout := template.Must(template.New("page").Funcs(formats()).Parse(pageSource))
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var body bytes.Buffer
		if err := layout.Execute(&body, sources.read()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = body.WriteTo(w) // fails only when the reader has left
	})
}

func (s Sources) read() page {
	metrics := gather(s.Metrics)
	p := page{
		Style: pageStyle, Now: s.Clock.Now(), Version: s.Version, Standby: s.Standby,
		Receives: len(metrics["snowgauge_nifi_records_total"]) > 0, Teams: bulletinsByTeam(metrics),
	}
	for _, a := range s.Accounts() {
		shown := a.Today
		if !shown.HasRows && a.Yesterday.HasRows {
			shown = a.Yesterday
		}
		p.Accounts = append(p.Accounts, account{
			Account: a, Shown: shown, Chart: newChart(a.History, a.Now),
			Reports: reportsOf(metrics, a.Name), Ingestion: ingestionOf(metrics, a.Name),
		})
	}
	return p
}
