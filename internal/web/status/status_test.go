package status_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/qli"
	"github.com/snowgauge/snowgauge/internal/report"
	"github.com/snowgauge/snowgauge/internal/web/status"
	"github.com/snowgauge/snowgauge/receiver/nifi"
)

func now() time.Time { return time.Unix(1_000_000, 0).UTC() } // 12 January 1970, 13:46

// draw returns the page, and what can be read on it with single spaces.
func draw(t *testing.T, account cost.Account) (page, text string) {
	t.Helper()
	return drawPage(t, status.Page{Now: now(), Accounts: []status.Account{{Account: account}}})
}

func drawPage(t *testing.T, shown status.Page) (page, text string) {
	t.Helper()
	reply := httptest.NewRecorder()
	status.Handler(func() status.Page { return shown }).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
	if page = reply.Body.String(); reply.Code != http.StatusOK {
		t.Fatal(page)
	}
	bare := regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`).ReplaceAllString(page, " ")
	return page, html.UnescapeString(strings.Join(strings.Fields(bare), " "))
}

func expect(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if absent, negated := strings.CutPrefix(phrase, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func TestAnAccount(t *testing.T) {
	page, text := draw(t, cost.Account{
		Name: "<i>prod", Now: now(), ReadAt: now().Add(-time.Hour), Price: &cost.Price{PerCredit: 3, Currency: "USD"},
		Today: cost.Day{Date: "1970-01-12", IsKnown: true, HasRows: true, Total: 1234.5, Services: []cost.Use{
			{Name: "OVER", Credits: 25, Threshold: new(10.0)}, {Name: "NEAR", Credits: 9.999, Threshold: new(10.0)},
			{Name: "BANNED", Credits: 1, Threshold: new(0.0)}, {Name: "UNUSED", Threshold: new(0.0)}, {Name: "FREE", Credits: -0.5},
			{Name: "ROUNDED", Credits: 13.66, Threshold: new(10.0)}, {Name: "BARELY", Credits: 10.01, Threshold: new(10.0)}, {Name: "TINY", Credits: 0.0012},
		}, Warehouses: []cost.Use{{Name: "<b>ETL", Team: "t1", Credits: 2, Threshold: new(8.0)}}},
		History: []cost.DayTotal{{Date: "1970-01-10", Credits: 50}, {Date: "1970-01-12", Credits: 200}},
		Month:   &cost.Month{ToDate: 2000, Forecast: new(5000.0), Budget: new(3000.0)},
		Running: []cost.Warehouse{
			{Name: "BIG", Team: "unassigned", Size: "4X-Large", Clusters: 2, Running: 3, Queued: 4, Burn: new(256.0), BurnLimit: new(32.0)},
			{Name: "ODD", Team: "t1", Size: "Huge", Clusters: 1},
		},
		RunningAt:  now().Add(-30 * time.Second),
		Own:        &cost.OwnCost{Warehouse: "GAUGE_WH", Today: 0.25, Yesterday: 0.4, IsDedicated: true},
		Collectors: []cost.Collector{{Name: "credits", ReadAt: now().Add(-time.Hour), Interval: time.Hour}, {Name: "qli", Interval: 24 * time.Hour, Problem: "<denied>", Hint: "GRANT it"}},
	})
	expect(t, text, "<i>prod", "Today 1,234.50 credits, about 3,703.50 USD", "This month 2,000.00", "5,000.00 credits, against a budget of 3,000",
		"snowgauge itself 0.25 credits today on GAUGE_WH, 0.40 yesterday",
		"OVER 25.00 of 10 over, at 250% NEAR 10.00 of 10 99% BANNED 1.00 of 0 over UNUSED 0.00 of 0 FREE -0.50 no threshold", "<b>ETL t1 2.00 of 8 25%",
		"ROUNDED 13.66 of 10 over, at 137% BARELY 10.01 of 10 over, at 101% TINY 0.0012 no threshold",
		"seen 30 s ago", "BIG 4X-Large × 2 3 4 256, over 32 ODD t1 Huge 0 0 unknown",
		"qli is failing. <denied> Fix: GRANT it", "credits 60 min ago · every 1h qli never · every 1d", "!out of date", "!Bulletins", "!Reports")
	expect(t, page, `class="fill over" style="width: 100.0%"></span><span class="limit" style="left: 40.0%"`, `class="fill fine" style="width: 25.0%"`,
		`title="Sat 10 Jan: 50.00"><span style="height: 25.0%"`, `title="Sun 11 Jan: unknown"`, "!<i>", "!<b>ETL", "!NaN", "!ZgotmplZ")
	if columns := strings.Count(page, `<li title=`); columns != 30 {
		t.Errorf("the chart has %d days", columns)
	}
}

func TestUnknownIsNeverShownAsZero(t *testing.T) {
	_, text := draw(t, cost.Account{Name: "a", Now: now()})
	expect(t, text, "No credits have been read yet", "Today unknown", "Unknown: the warehouses collector", "!0.00")

	yesterday := cost.Day{Date: "1970-01-11", IsKnown: true, HasRows: true, Services: []cost.Use{{Name: "PIPE", Credits: 7}}}
	_, text = draw(t, cost.Account{Name: "a", Now: now(), ReadAt: now().Add(-20 * time.Hour), IsStale: true, Today: cost.Day{Date: "1970-01-12"}, Yesterday: yesterday,
		Running: []cost.Warehouse{{Name: "OLD"}}, RunningAt: now().Add(-time.Hour), IsRunningStale: true})
	expect(t, text, "read 20 h ago and are out of date", "Yesterday's credits against thresholds Nothing is known of today. PIPE 7.00", "collector is out of date", "!OLD")
}

func TestBulletinsAndJobs(t *testing.T) {
	_, text := drawPage(t, status.Page{
		Now: now(), Receives: true, ReloadFailed: true, LoadedAt: now().Add(-time.Hour),
		Teams: []nifi.TeamStatus{{Team: "t2", Errors: 1002, Others: 5, LastError: time.Unix(999700, 0)}, {Team: "t1", Warnings: 1}},
		Accounts: []status.Account{{
			Account: cost.Account{Name: "a", Now: now()},
			Reports: []report.Status{
				{Name: "new", Result: report.NotRun, NextRun: time.Unix(1007200, 0)},
				{Name: "row-2", Result: report.Failed, Rows: new(12), LastSuccess: time.Unix(740800, 0), Error: "private"},
				{Name: "row-3", Result: report.Failed, NextRun: time.Unix(999900, 0), RetryAt: time.Unix(1000600, 0)},
				{Name: "row-4", Result: report.Failed, NextRun: time.Unix(1000600, 0), IsSlowed: true},
			},
			Ingestion: &qli.Summary{
				Last: qli.Job{Status: qli.Partial, Problems: []qli.Problem{{Message: "private"}}}, Added: 5_000_000, Reached: time.Unix(989200, 0),
			},
		}},
	})
	expect(t, text, "t2 1,002 0 5 5 min ago t1 0 1 0 none lately", "row-2 failed 12 3 days ago never row-3 failed never retry in 10 min row-4 failed never in 10 min, slowed new none yet never in 2 h",
		"the one that was loaded 60 min ago stays in force", "partial 5,000,000 3 h ago no schedule", "!private")
}
