package costs_test

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestWhatIsUnknownLeadsToTheNearest(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	gone := plainDay("2026-01-20")
	gone.Hours = append(gone.Hours, history.WarehouseHour{Warehouse: "GONE_WH", Compute: 1, Idle: 1})
	a.put(gone, plainDay("2026-02-28"), plainDay("2026-03-15"))
	const missing, bad = http.StatusNotFound, http.StatusBadRequest
	for _, c := range []struct {
		path                   string
		status                 int
		says, nearest, leadsTo string
	}{
		{"/cost?account=prd&warehouse=BI_WH", missing, `No account "prd" is known.`, "prod", "BI_WH Sun 15 Mar"},
		{"/cost?warehouse=ETL&day=2026-02-28", missing, `No warehouse "ETL" is known.`, "ETL_WH", "ETL_WH Sat 28 Feb"},
		{"/cost?service=snowpipe", missing, "No service", "PIPE", "PIPE Sun 15 Mar"},
		{"/cost/teams?team=finanse&month=2026-02", missing, `No team "finanse"`, "finance", "finance February"},
		{"/cost/savings?team=dta", missing, `No team "dta"`, "data", "Savings of prod data"},
		{"/cost?day=2026-01-25&service=PIPE", missing, "The history has nothing of 2026-01-25.", "2026-01-20", "PIPE Tue 20 Jan"},
		{"/cost?day=2027-01-01", missing, "2027-01-01 has not begun", "2026-03-15", "Sun 15 Mar"},
		{"/cost?day=2026-02-2b", bad, `"2026-02-2b" is not a day.`, "2026-02-28", "Sat 28 Feb"},
		{"/cost?day=yesterdy", bad, "is not a day.", "2026-03-14", "Sat 14 Mar"},
		{"/cost/teams?month=2025-06", missing, "The history has nothing of 2025-06.", "2026-01", "January 2026"},
		{"/cost?month=0001-01", missing, "The history has nothing", "2026-01", "January 2026"},
		{"/cost?month=9999-12", missing, "has not begun", "2026-03", "March 2026"},
		{"/cost?month=Febrary", bad, `"Febrary" is not a month.`, "2026-02", "February 2026"},
		{"/cost?csv=cause", missing, `no table "cause"`, "causes", "model.orders"},
	} {
		r.get(c.path).expect(c.status, c.says, "The nearest is "+c.nearest).follow(c.nearest).expect(ok, c.leadsTo)
	}
	r.get("/cost?team=Finance&month=last").expect(ok, "finance February 2026", "Its share of the bill 4.50")
	r.get("/cost?warehouse=etl_wh&month=feb+2026").expect(ok, "ETL_WH February 2026")
	r.get("/cost?warehouse=GONE_WH").expect(ok, "Cost 0.00", "Nothing has been reported.").follow("Previous: Sat 14 Mar 2026").follow("Previous: Sat 28 Feb 2026")

	r.accounts = nil
	r.get("/cost").expect(missing, "The config has no Snowflake account")
}

// Each person's name has zebedee in it.
func TestNoPageOrFileNamesAPersonAndOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	const warehouse, formula = `<img src=x>"'&a=#%/ é`, `=cmd|'/c calc'!A1`
	for prefix, period := range map[string]string{"": "month=2026-03", "/ops/gauge": "day=2026-03-15"} {
		r, a := newRig(t, prefix)
		day := plainDay("2026-03-15")
		day.Services[0].Compute, day.Services[0].Billed = 116, 116.5
		day.Hours[2].Compute += 90
		day.Hours = append(day.Hours, history.WarehouseHour{Warehouse: warehouse, Compute: 10})
		day.Work = append(day.Work, history.Work{Warehouse: warehouse, Runner: history.Runner{Workload: formula}, Credits: 10})
		for _, runner := range []history.Runner{
			{Workload: "role:(personal)", User: "ZEBEDEE", Role: "USER$ZEBEDEE"}, {Workload: "role:USER$ZEBEDEE", User: "zebedee@example.com"},
			{Workload: "owner:zebedee@example.com", User: "ZEBEDEE"},
		} {
			day.Work = append(day.Work, history.Work{Warehouse: "BI_WH", Runner: runner, Credits: 30, Queries: 1})
		}
		day.Consumers = append(day.Consumers, history.Consumer{Service: "PIPE", Kind: "pipe", Database: "USER$ZEBEDEE", Name: "USER$ZEBEDEE.S.P", Credits: 1})
		day.Storage = append(day.Storage, history.Storage{Database: "USER$ZEBEDEE", Bytes: 1 << 42})
		a.put(day)
		breach(a, warehouse, 10)
		a.advice = savings.Advice{Weeks: 1, Savings: []savings.Saving{
			{Kind: savings.KindUnusedTable, Subject: "USER$ZEBEDEE.S.T", Team: "unassigned", CreditsPerMonth: new(9.0), IsPersonal: true},
			{Kind: savings.KindFailing, Subject: formula, Warehouse: warehouse, Team: "data", Evidence: warehouse, Statement: warehouse},
		}}

		var all strings.Builder
		r.get("/cost?"+period).crawl(r.url, func(linked string) bool { return strings.HasSuffix(period, "="+linked) }, func(s seen) {
			s.expect(ok)
			all.WriteString(s.body)
			if name := s.Header.Get("Content-Disposition"); name != "" {
				if !regexp.MustCompile(`^attachment; filename="snowgauge-prod-[\w-]+\.csv"$`).MatchString(name) || strings.Contains(s.body, ","+formula) ||
					strings.Contains(s.body, "\n"+formula) {
					t.Errorf("%s gives %s:\n%s", s.Request.URL, name, s.body)
				}
			} else if _, err := s.totals(); err != nil || elements(s.root, "img") != nil || strings.Contains(s.body, "ZgotmplZ") {
				t.Errorf("%s has markup from outside, or %v", s.Request.URL, err)
			}
		})
		if prefix == "" {
			all.WriteString(refusals(r))
		}
		if before, _, isNamed := strings.Cut(strings.ToLower(all.String()), "zebedee"); isNamed {
			t.Errorf("a person is named after: %s", before[max(0, len(before)-200):])
		}
		testkit.ExpectPhrases(t, all.String(), "role:(personal)", "(personal).S.P", "'"+formula, "lists 1 more, which", "more, of people")
		r.get("/cost?service="+cost.WarehouseService).follow(warehouse).
			expect(ok, warehouse+" Sun 15 Mar", `ALTER WAREHOUSE "<img src=x>""'&a=#%/ é" SUSPEND`, `--warehouse='<img src=x>"'\''&a=#%/ é'`)
	}
}

// refusals returns the pages for names that are, or are nearest to, a person's, and for markup.
func refusals(r *rig) (pages string) {
	for _, key := range []string{"account", "day", "month", "service", "warehouse", "team", "csv"} {
		for _, typed := range []string{"USER$ZEBEDEE", "zebedee@example.com", "ZEBEDE", "<img src=x>\xff"} {
			refused := r.get("/cost?" + key + "=" + url.QueryEscape(typed))
			if pages += refused.body; refused.StatusCode/100 != 4 || elements(refused.root, "img") != nil {
				r.t.Errorf("%s gives %d, or markup from outside", refused.Request.URL, refused.StatusCode)
			}
		}
	}
	return pages
}

func TestAFloodOfRequestsIsBoundedAndEndsWithItsReaders(t *testing.T) {
	t.Parallel()
	r, a := newRig(t, "")
	var begun, refused, ended atomic.Int64
	held := make(chan struct{})
	a.sources.Usage = func() cost.Account {
		begun.Add(1)
		<-held
		return a.usage
	}
	const flood, admitted = 50, 32
	ctx, leave := context.WithCancel(t.Context())
	for range flood {
		go func() {
			defer ended.Add(1)
			answer, err := http.DefaultClient.Do(testkit.Must(http.NewRequestWithContext(ctx, http.MethodGet, r.url+"/cost", nil)))
			if err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusServiceUnavailable && answer.Header.Get("Retry-After") != "" {
				refused.Add(1)
			}
		}()
	}
	testkit.Await(t, "the refusals", func() bool { return refused.Load() == flood-admitted && begun.Load() > 0 })
	if begun.Load() > 4 {
		t.Errorf("%d requests are worked on at once", begun.Load())
	}

	t.Log("Those that wait give up their places when their readers leave.")
	leave()
	testkit.Await(t, "the readers to leave", func() bool { return ended.Load() == flood })
	testkit.Await(t, "a free place", func() bool {
		waiting, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		answer, err := http.DefaultClient.Do(testkit.Must(http.NewRequestWithContext(waiting, http.MethodGet, r.url+"/cost", nil)))
		return err != nil || answer.Body.Close() != nil
	})
	close(held)
	testkit.Await(t, "a page", func() bool { return r.get("/cost").StatusCode == ok })
	if begun.Load() >= admitted {
		t.Error("all requests were worked on after their readers had left")
	}
}
