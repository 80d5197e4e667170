package status_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/docs"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/heartbeat"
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
	status.Handler(func(context.Context) status.Page { return shown }).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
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
		Name: "<i>prod", Now: now(), ReadAt: now().Add(-time.Hour),
		Today: cost.Day{Date: "1970-01-12", IsKnown: true, HasRows: true, Total: 1234.5, Price: &cost.Price{PerCredit: 3, Currency: "USD"}, Services: []cost.Use{
			{Name: "OVER", Credits: 25, Threshold: new(10.0)}, {Name: "NEAR", Credits: 9.999, Threshold: new(10.0)},
			{Name: "BANNED", Credits: 1, Threshold: new(0.0)}, {Name: "UNUSED", Threshold: new(0.0)}, {Name: "FREE", Credits: -0.5},
			{Name: "ROUNDED", Credits: 13.66, Threshold: new(10.0)}, {Name: "BARELY", Credits: 10.01, Threshold: new(10.0)}, {Name: "TINY", Credits: 0.0012},
		}, Warehouses: []cost.Use{{Name: "<b>ETL", Team: "t1", Credits: 2, Threshold: new(8.0)}}},
		History: []cost.DayTotal{{Date: "1970-01-10", Credits: 50}, {Date: "1970-01-12", Credits: 200}},
		Month:   &cost.Month{ToDate: 2000, Forecast: new(5000.0), Budget: new(3000.0), Money: 6000, ForecastMoney: 15000},
		Running: []cost.Warehouse{
			{Name: "BIG", Team: "unassigned", Size: "4X-Large", Clusters: 2, Running: 3, Queued: 4, Burn: new(256.0), BurnLimit: new(32.0)},
			{Name: "ODD", Team: "t1", Size: "Huge", Clusters: 1, IsRateUnknown: true},
		},
		RunningAt: now().Add(-30 * time.Second),
		Own:       &cost.OwnCost{Warehouse: "GAUGE_WH", Today: 0.25, Yesterday: 0.4, IsDedicated: true},
		Collectors: []cost.Collector{
			{Name: "credits", ReadAt: now().Add(-time.Hour), Interval: time.Hour}, {Name: "qli", Interval: 24 * time.Hour, Problem: "<denied>", Hint: "GRANT it"},
			{Name: "warehouse_credits", ReadAt: now().Add(-10 * time.Minute)}, {Name: "warehouses", ReadAt: now().Add(-30 * time.Second)},
		},
	})
	expect(t, text, "<i>prod", "Today 1,234.50 credits, about 177.51 USD", "This month 2,000.00 credits, about 6,000.00 USD read 60 min ago",
		"2,000.00 over the budget of 3,000, about 6,000.00 USD", "NEAR is near its threshold today", "ODD is running at an unknown rate",
		"snowgauge itself 0.25 credits today on GAUGE_WH, 0.40 yesterday read 10 min ago",
		"OVER 25.00 of 10 over, at 250% NEAR 10.00 of 10 99% BANNED 1.00 of 0 over UNUSED 0.00 of 0 FREE -0.50 no threshold", "<b>ETL t1 2.00 of 8 25%",
		"ROUNDED 13.66 of 10 over, at 137% BARELY 10.01 of 10 over, at 101% TINY 0.0012 no threshold",
		"Running warehouses read 30 s ago", "BIG 4X-Large × 2 3 4 256, over 32 ODD t1 Huge 0 0 unknown",
		"qli is failing. <denied>. Runbook Fix: GRANT it", "credits 60 min ago · every 1h qli never read · every 1d", "!out of date", "!Bulletins", "!Reports")
	expect(t, page, `class="fill over" style="width: 100.0%"></span><span class="limit" style="left: 40.0%"`, `class="fill fine" style="width: 25.0%"`,
		`aria-label="Sat 10 Jan: 50.00 credits"`, `class="bar" style="height: 25%"`, `aria-label="Sun 11 Jan: unknown"`,
		`<a href="cost?account=%3Ci%3Eprod&amp;day=1970-01-10">Sat 10 Jan</a>`, `<a href="cost?account=%3Ci%3Eprod&amp;warehouse=BIG">BIG</a>`,
		`<a href="cost?account=%3Ci%3Eprod&amp;day=1970-01-12&amp;service=OVER">OVER</a>`, `href="cost/teams?account=%3Ci%3Eprod"`, "!<i>", "!<denied>", "!<b>ETL", "!NaN", "!ZgotmplZ")
	if columns := strings.Count(page, `type="radio"`); columns != 30 {
		t.Errorf("the chart has %d days", columns)
	}
}

func TestUnknownIsNeverShownAsZero(t *testing.T) {
	_, text := draw(t, cost.Account{Name: "a", Now: now(), Collectors: []cost.Collector{{Name: "credits"}, {Name: "warehouse_credits"}, {Name: "warehouses"}}})
	expect(t, text, "3 collectors have not been read yet", "Today unknown", "Services today never read Unknown. Warehouses today never read Unknown.",
		"Running warehouses never read Unknown.", "!0.00", "!needs attention")

	yesterday := cost.Day{Date: "1970-01-11", IsKnown: true, HasRows: true, Services: []cost.Use{{Name: "PIPE", Credits: 7, Threshold: new(70.0)}}}
	page, text := draw(t, cost.Account{
		Name: "a", Now: now(), Today: cost.Day{Date: "1970-01-12"}, Yesterday: yesterday,
		Running: []cost.Warehouse{{Name: "OLD"}}, RunningAt: now().Add(-time.Hour), IsRunningStale: true,
		Collectors: []cost.Collector{
			{Name: "credits", ReadAt: now().Add(-20 * time.Hour), IsStale: true}, {Name: "warehouses", ReadAt: now().Add(-time.Hour), IsStale: true},
		},
	})
	expect(t, text, "2 collectors are out of date", "Services today stale, read 20 h ago Unknown.", "PIPE 7.00 stale of 70", "!10%", "!OLD")
	expect(t, page, `class="fill doubt"`, `!class="fill fine"`)
}

func TestWhatIsSwitchedOffIsLeftOut(t *testing.T) {
	_, text := draw(t, cost.Account{Name: "a", Now: now()})
	expect(t, text, "Nothing on this page needs attention", "!Today", "!nknown", "!Running", "!Collectors")
}

func TestNoticesComeByUrgencyAndAStormIsSummedUp(t *testing.T) {
	read := []cost.Collector{{Name: "credits", ReadAt: now()}, {Name: "warehouse_credits", ReadAt: now()}, {Name: "monitors", ReadAt: now()}}
	busy := status.Account{Account: cost.Account{Name: "busy", Now: now(), Collectors: read}}
	for i := range 2000 {
		busy.Today.Warehouses = append(busy.Today.Warehouses, cost.Use{Name: fmt.Sprint("W", i), Credits: float64(11 + i), Threshold: new(10.0)})
	}
	busy.Yesterday.Services = []cost.Use{
		{Name: "SURGE", Credits: 21, Usual: new(10.0)}, {Name: "DOUBLE", Credits: 20, Usual: new(10.0)}, {Name: "SMALL", Credits: 9, Usual: new(0.0)},
	}
	busy.Monitors = []cost.Monitor{{Name: "FULL", Used: 100, SuspendsAt: 100}, {Name: "LOW", Used: 89, SuspendsAt: 100}, {Name: "NEAR", Used: 90, SuspendsAt: 100}}
	busy.Unseen, busy.RejectedThresholds = []string{"HIDDEN"}, 2
	down := status.Account{Account: cost.Account{Name: "down", Now: now()}, Concerns: cost.Concerns{Outage: &cost.Outage{NextTry: now()}}}
	page, _ := drawPage(t, status.Page{Now: now(), Accounts: []status.Account{busy, down}, ReloadFailed: true})

	var got []string
	for _, title := range regexp.MustCompile(`<span class="tag">(\w+)</span> <b class="\w+">(.*?)</b>|<p><b class="\w+">(.*?)</b>`).FindAllStringSubmatch(page, -1) {
		got = append(got, title[1]+": "+title[2]+title[3])
	}
	want := []string{
		"down: Snowflake cannot be reached.",
		"busy: The resource monitor FULL has suspended its warehouses.",
		"busy: W1999 is over its threshold today.", "busy: W1998 is over its threshold today.", "busy: W1997 is over its threshold today.",
		"busy: 1,997 more warehouses are over their thresholds today.",
		": The config could not be reloaded.",
		"busy: 2 rows of the thresholds table are ignored.",
		"busy: 1 warehouse spends credits but is hidden from snowgauge.",
		"busy: The resource monitor NEAR will soon suspend its warehouses.",
		"busy: SURGE spent far more than usual yesterday.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	expect(t, page, "<title>(11) snowgauge", `href="runbooks#snowflakeunreachable"`, "It is being tried again now.")
}

// The names are read from the source, so that no notice needs a case here.
func TestEveryNoticeLinksToARunbook(t *testing.T) {
	runbooks := string(testkit.Must(docs.Files.ReadFile("runbooks.md")))
	for _, file := range testkit.Must(filepath.Glob("notices_*.go")) {
		for _, alert := range regexp.MustCompile(`"((?:Snowflake|Snowgauge|Nifi)[A-Z]\w+)"`).FindAllStringSubmatch(string(testkit.Must(os.ReadFile(file))), -1) {
			if !strings.Contains(runbooks, "\n## "+alert[1]+"\n") {
				t.Errorf("%s names %s, which docs/runbooks.md lacks", file, alert[1])
			}
		}
	}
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
		"3 reports are failing. row-2, row-3, row-4.", "NiFi reports errors for t2. The latest came 5 min ago.", "!errors for t1",
		"ingestion left something out", "The one that was loaded 60 min ago stays in force", "partial 5,000,000 3 h ago no schedule", "!private")
}

func TestABrokenPathComesFirst(t *testing.T) {
	for phrase, beat := range map[string]heartbeat.Status{
		"Alerts may not be reaching anybody. Alertmanager's last heartbeat came 9 min ago. Runbook The config": {LastReceived: now().Add(-9 * time.Minute), IsMissing: true},
		"It is not known whether alerts are delivered.":                                                        {},
		"No heartbeat has come from Alertmanager since snowgauge started.":                                     {LastReceived: now().Add(-time.Hour)},
		"!eartbeat": {LastReceived: now()},
	} {
		_, text := drawPage(t, status.Page{Now: now(), ReloadFailed: true, Heartbeat: &beat})
		expect(t, text, phrase)
	}
}
