package digest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const (
	beforeMonday, monday = "2026-03-16 08:30", "2026-03-16 09:00"
	weekly               = "monthly_budget_credits: 500, digest: {}"
)

// storeARise has finance spend 10 credits a day, then 20 in the week that the digest is about, and 3 on its Monday.
func (r *teamRig) storeARise(account string) {
	r.store(account, "2026-02-05", "2026-03-08", 8)
	r.store(account, "2026-03-09", "2026-03-15", 18)
	r.store(account, "2026-03-16", "2026-03-16", 1)
}

func wantNone(t *testing.T, m standin.Message, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(m.Title+m.Text+m.Fallback+m.Payload+m.HTML, word) {
			t.Errorf("%s is shown %q:\n%s", m.To, word, m)
		}
	}
}

func TestATeamIsSentItsOwnWeekAndNothingOfAnotherTeams(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, beforeMonday, weekly)
	r.storeARise("prod")
	r.start("prod")
	r.runUntil(monday)
	for _, address := range []string{"#finance", "finance@example.com"} {
		m := r.only(address)
		// The month has 8 days of 10, 7 of 20 and 3 of today, and its last 16 days are forecast at 20.
		testkit.WantText(t, m, "⚠️ Snowflake credits · team finance", "heading over its budget by 40.00 credits",
			"Mon Mar 9 to Sun Mar 15", "140.00 credits, about 420.00 USD", "100% more than 70.00 credits",
			"223.00 credits, about 669.00 USD", "████░░░░░░ 45% of 500.00", "540.00 credits, about 1,620.00 USD",
			"1. model.shop.ledger: 126.00 credits  ·  usually 56.00  ·  example query 01-fin", "2. (idle): 14.00 credits",
			"Keeps failing  ·  model.shop.ledger on BI_WH: about 30.00 credits or 90.00 USD a month", "https://gauge.example.com/cost/savings?account=prod",
			"https://gauge.example.com/cost/teams?account=prod", "month=2026-03", "team=finance", "without storage")
		wantNone(t, m, "Leads", "BOB", "SALES", "sales", "01-sal", "other teams", "ANN", "stale", "incomplete", "not whole")
	}
	for _, address := range []string{"#sales", "sales@example.com"} {
		m := r.only(address)
		testkit.WantText(t, m, "📊 Snowflake credits · team sales", "35.00 credits", "the same", "1. tableau:Leads: 35.00", "Keeps failing  ·  tableau:Leads")
		wantNone(t, m, "ledger", "ANN", "FIN_", "finance", "01-fin", "idle", "other teams", "BOB", "budget")
	}
}

func TestATeamInSeveralAccountsGetsOneDigestAgainstOneBudget(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, beforeMonday, "monthly_budget_credits: 400, digest: {}")
	r.prices["dev"] = &cost.Price{PerCredit: 2, Currency: "EUR"}
	r.storeARise("prod")
	r.storeARise("dev")
	r.start("prod", "dev")
	r.runUntil(monday)
	testkit.WantText(t, r.only("#finance"), "🔴", "This month's budget is spent.", "280.00 credits\n", "446.00 credits\n", "112% of 400.00",
		"prod: 140.00 credits, about 420.00 USD", "Top causes", "Top savings", "dev: 140.00 credits, about 280.00 EUR", "Top causes",
		"Your team's page in prod", "Your team's page in dev")
}

func TestATeamsDigestSaysWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prepare func(*teamRig)
		want    []string
	}{
		"stale": {func(r *teamRig) {
			r.Clock.Set(testkit.At("2026-03-14 12:00"))
			r.store("prod", "2026-03-01", "2026-03-14", 8)
			r.Clock.Set(testkit.At(beforeMonday))
		}, []string{"has stale data: it was last read 2026-03-14 12:00 UTC", "at least 60.00 credits", "at least 140.00 credits"}},
		"a day is missing": {func(r *teamRig) {
			r.store("prod", "2026-03-01", "2026-03-10", 8)
			r.store("prod", "2026-03-12", "2026-03-16", 8)
		}, []string{"has incomplete data", "at least 60.00 credits", "at least 150.00 credits"}},
		"no history": {func(*teamRig) {}, []string{"has no history", "(UTC)\nnot known", "so far\nnot known"}},
		"a broken history": {func(r *teamRig) {
			testkit.NoError(r.T, os.Mkdir(filepath.Join(r.Storage, history.FileName), 0o700))
		}, []string{"or it cannot be read", "(UTC)\nnot known"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTeamRig(t, beforeMonday, weekly)
			c.prepare(r)
			r.start("prod")
			r.runUntil(monday)
			m := r.only("finance@example.com")
			testkit.WantText(t, m, append(append([]string{"⚠️", "It is not known whether"}, c.want...), "forecast\nnot known")...)
			wantNone(t, m, "within", "░", "Against the usual")
			testkit.WantText(t, r.only("#sales"), "⚠️ Snowflake credits")
		})
	}
}

func TestATeamsDigestCoversTheDaysSinceItsLastSlot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		schedule, now string
		want          []string
	}{
		{"{schedule: Daily_09:00}", "2026-03-10 09:00", []string{"on course to stay within", "Mon Mar 9 (UTC)\n10.00 credits"}},
		{"{schedule: Every_6}", "2026-03-10 12:00", []string{"Today so far (UTC)\n10.00", "Usual for the whole day\n10.00", "not whole yet"}},
		{"{time_zone: Asia/Tokyo}", "2026-03-09 00:00", []string{"Mon Mar 2 to Sun Mar 8 (UTC)\n70.00", "the last day is not whole yet"}},
		{"{schedule: '0 9 1 * *'}", "2026-03-01 09:00", []string{
			"Sun Feb 1 to Sat Feb 28 (UTC)\n280.00", "All of February\n280.00", "56% of 500.00", "so far\n10.00", "month=2026-02",
		}},
	} {
		r := newTeamRig(t, c.now, "monthly_budget_credits: 500, digest: "+c.schedule)
		r.Clock.Advance(-1)
		r.store("prod", "2026-02-01", c.now[:10], 8)
		r.start("prod")
		r.runUntil(c.now)
		testkit.WantText(t, r.only("finance@example.com"), c.want...)
	}
}

func TestEachMediumOfATeamsDigestIsRetriedAloneAndAMissedOneIsMadeUpOnce(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, beforeMonday, weekly)
	wantSent := func(slack, mail int) {
		t.Helper()
		r.Expect("posts and mails", []int{len(r.sentTo("#finance")), len(r.sentTo("finance@example.com"))}, []int{slack, mail})
	}
	r.in.Fail("finance", standin.Fault{Status: 503})
	r.start("prod")
	r.runUntil("2026-03-16 09:10")
	wantSent(0, 1)
	r.Stop()
	r.in.Recover("finance")
	r.start("prod")
	r.runUntil("2026-03-17 09:10")
	wantSent(1, 1)

	r.Stop()
	r.Clock.Set(testkit.At("2026-04-01 15:00"))
	r.start("prod")
	r.runUntil("2026-04-02 15:00")
	wantSent(2, 2)
	mails := r.sentTo("finance@example.com")
	testkit.WantText(t, mails[1], "Mon Mar 23 to Sun Mar 29")
	if mails[0].MailID == mails[1].MailID || mails[0].MailID == r.sentTo("sales@example.com")[0].MailID {
		t.Errorf("a mailbox would take another digest for a repeat of %s", mails[0].MailID)
	}
}
