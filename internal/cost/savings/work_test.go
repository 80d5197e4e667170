package savings_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/sheet"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// mixedWork has one of each kind beside its nearest miss.
func mixedWork(int) []history.Work {
	hourly := ranFor("model.hourly", 24, 12) // 4 runs fail, and the other 20 cost 10
	hourly.Failures, hourly.FailedCredits = 4, 2
	ofFinance := ranFor("model.hourly", 6, 3)
	ofFinance.User = "CFO"
	spills, accelerated := ranFor("model.finance_close", 1, 50), ranFor("model.accelerated", 1, 50)
	spills.RemoteSpillBytes, accelerated.RemoteSpillBytes = 1<<30, 1<<20
	refused := failedFor("model.refused", 9)
	refused.Queries, refused.Failures = 600, 600
	return []history.Work{
		hourly, ofFinance, spills, accelerated, refused,
		ranFor("model.nightly", 1, 90), ranFor("model.cheap", 10_000, 0.9), failedFor("model.trifle", 0.03),
	}
}

func TestEachKindIsFoundRankedAndGivenToItsTeam(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.fill(35, mixedWork)
	expectListed(t, b.advice(),
		"repeated model.hourly data 150 -", "failing model.hourly data 60 -", "repeated model.hourly finance 45 -", "spilling model.finance_close finance - -")

	b.price = &cost.Price{Currency: "EUR", PerCredit: 9, ByService: map[string]float64{cost.WarehouseService: 2}}
	advice := b.advice()
	expectListed(t, advice.Of("finance"), "repeated model.hourly finance 45 90", "spilling model.finance_close finance - -")
	testkit.ExpectPhrases(t, advice.Savings[0].Evidence, "ran 560 times on 28 of 28 days, for about 10 minutes each, and cost 280.00 credits", "at most")
	testkit.ExpectPhrases(t, advice.Savings[1].Evidence, "112 runs failed on 28 of 28 days, after about 10 minutes each, and cost 56.00 credits")
	testkit.ExpectPhrases(t, advice.Savings[3].Evidence, "28 GiB", "1,400.00 credits")
	if got := fmt.Sprint(advice.From, advice.To, advice.Weeks, advice.Days, advice.Currency); got != "2026-02-102026-03-094 28EUR" {
		t.Errorf("the advice is of %s", got)
	}
	if all := fmt.Sprint(advice); strings.Contains(all, "ANN") || strings.Contains(all, "CFO") {
		t.Errorf("a person is named in %s", all)
	}

	testkit.Scrape(t, savings.Metrics{b.Adviser}).Expect(t, "snowflake_savings", testkit.Samples{})
	testkit.NoError(t, b.Refresh(t.Context()))
	testkit.Scrape(t, savings.Metrics{b.Adviser}).Expect(t, "snowflake_savings", testkit.Samples{
		`snowflake_savings_credits_per_month{account="prod", kind="failing", team="data"}`:     60,
		`snowflake_savings_credits_per_month{account="prod", kind="repeated", team="data"}`:    150,
		`snowflake_savings_credits_per_month{account="prod", kind="repeated", team="finance"}`: 45,
	})
}

func TestManyCheapRunsThatAddUpAreARepeat(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.fill(7, func(int) []history.Work { return []history.Work{ranFor("dashboard", 1440, 4)} })
	expectListed(t, b.advice(), "repeated dashboard data 60 -")
}

func TestOnlyWhatGoesOnIsAMonthlySaving(t *testing.T) {
	t.Parallel()
	when := func(holds bool, credits float64) float64 { return map[bool]float64{true: credits}[holds] }
	for name, c := range map[string]struct {
		credits func(ago int) float64
		want    string
	}{
		"daily":             {func(int) float64 { return 7 }, "210"},
		"weekly":            {func(ago int) float64 { return when(ago%7 == 6, 7) }, "30"},
		"once":              {func(ago int) float64 { return when(ago == 1, 900) }, ""},
		"a bad week":        {func(ago int) float64 { return when(ago <= 5, 900) }, ""},
		"daily, and a peak": {func(ago int) float64 { return 7 + when(ago == 2, 900) }, "210"},
		"stopped":           {func(ago int) float64 { return when(ago > 3, 7) }, ""},
		"mostly mended":     {func(ago int) float64 { return 1 + when(ago > 7, 90) }, "30"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBooks(t)
			b.fill(28, func(ago int) []history.Work { return []history.Work{failedFor("m", c.credits(ago))} })
			if c.want == "" {
				expectListed(t, b.advice())
			} else {
				expectListed(t, b.advice(), "failing m data "+c.want+" -")
			}
		})
	}
}

// The work costs 7 credits on each working day, which is 150 in 30 days, whichever days the history has.
func TestAYoungOrGappyHistoryGivesTheSameFigure(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		days, weeks int
		spoil       func(ago int, d *history.Day) (isMissing bool)
	}{
		"six days":       {6, 0, nil},
		"a week":         {7, 1, nil},
		"twelve days":    {12, 1, nil},
		"no Wednesday":   {35, 0, func(ago int, _ *history.Day) bool { return ago%7 == 6 }},
		"missing days":   {35, 3, func(ago int, _ *history.Day) bool { return slices.Contains([]int{2, 9, 10, 13, 19}, ago) }},
		"two months old": {70, 0, func(ago int, _ *history.Day) bool { return ago < 60 }},
		"a new account": {35, 2, func(ago int, d *history.Day) bool {
			if ago > 15 {
				d.Work, d.Hours = nil, nil
			}
			return false
		}},
		"a half-read day, and one without causes": {35, 4, func(ago int, d *history.Day) bool {
			switch ago {
			case 1:
				d.ReadAt, d.Work = d.Date.Add(25*time.Hour), nil
			case 4:
				d.Lacks, d.Work = "no grant", nil
			}
			return false
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBooks(t)
			for ago := 1; ago <= c.days; ago++ {
				d := dayOfWork(ago)
				if weekday := d.Date.Weekday(); weekday != time.Saturday && weekday != time.Sunday {
					d = dayOfWork(ago, failedFor("m", 7))
				}
				if c.spoil == nil || !c.spoil(ago, &d) {
					b.put(d)
				}
			}
			advice := b.advice()
			if advice.Weeks != c.weeks {
				t.Errorf("it took %d weeks, want %d", advice.Weeks, c.weeks)
			}
			if c.weeks > 0 {
				expectListed(t, advice, "failing m data 150 -")
			} else {
				expectListed(t, advice)
				testkit.ExpectPhrases(t, strings.Join(advice.Notes, ""), "a whole week")
			}
		})
	}
}

func TestOneTeamsManySavingsCrowdOutNoOthers(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.fill(7, func(int) []history.Work {
		work := []history.Work{failedFor("model.finance_small", 0.5)}
		for i := 1; i <= 25; i++ {
			work = append(work, failedFor(fmt.Sprint("m", i), float64(i)))
		}
		return work
	})
	advice := b.advice()
	testkit.ExpectPhrases(t, strings.Join(advice.Notes, ""), "largest 20")
	advice.Savings = advice.Savings[18:]
	expectListed(t, advice, "failing m7 data 210 -", "failing m6 data 180 -", "failing model.finance_small finance 15 -")
}

func TestStatementsFindTheQueriesAndNamesStayText(t *testing.T) {
	t.Parallel()
	const warehouse, hash = `o'\ "WH"; --`, `'); --`
	b := newBooks(t)
	b.fill(7, func(int) []history.Work {
		w := ranFor("=1+1", 24, 12)
		w.Warehouse, w.Pattern, w.Failures, w.FailedCredits, w.RemoteSpillBytes = warehouse, hash, 4, 2, 1<<31
		return []history.Work{w}
	})
	account := testkit.StartSandbox(t, sandbox.Options{})
	account.MustExec(fmt.Sprintf(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID, QUERY_TEXT, WAREHOUSE_NAME, QUERY_PARAMETERIZED_HASH,
		START_TIME, EXECUTION_STATUS, EXECUTION_TIME, BYTES_SPILLED_TO_REMOTE_STORAGE)
		SELECT id, id, warehouse, hash, CURRENT_TIMESTAMP(), 'FAIL', 600000, 9
		FROM (VALUES ('ours', %[1]s, %[2]s), ('theirs', 'WH', %[2]s), ('theirs', %[1]s, 'x')) AS q (id, warehouse, hash)`,
		sqltext.Quote(warehouse), sqltext.Quote(hash)))
	advice := b.advice()
	expectListed(t, advice, "repeated =1+1 unassigned 150 -", "failing =1+1 unassigned 60 -", "spilling =1+1 unassigned - -")
	for _, s := range advice.Savings {
		testkit.Must(sqltext.Query(s.Statement))
		if rows := fmt.Sprint(account.MustExec(s.Statement)); !strings.Contains(rows, "ours") || strings.Contains(rows, "theirs") {
			t.Errorf("%s\nreturns %s", s.Statement, rows)
		}
	}
	var csv bytes.Buffer
	testkit.NoError(t, sheet.WriteCSV(&csv, advice.Table()))
	testkit.ExpectPhrases(t, csv.String(), "kind,subject,warehouse,team,credits_per_month,money_per_month,", "\nrepeated,'=1+1,", ",unassigned,150,,,", ",unassigned,,,,")
}
