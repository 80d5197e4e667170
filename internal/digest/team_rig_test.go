package digest_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/budget"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/explain"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/team"
)

// teamRig is the digests of finance and sales, on real histories. Finance owns BI_WH, on which sales works too.
type teamRig struct {
	*testkit.Rig
	in    *standin.Server
	Teams team.List   `yaml:"teams"`
	SMTP  mail.Config `yaml:"smtp"`
	// prices has each account's, which may be nil.
	prices map[string]*cost.Price
}

func newTeamRig(t *testing.T, now, finance string) *teamRig {
	in := testkit.StartStandIn(t)
	r := testkit.MustLoadConfig[teamRig](t, fmt.Sprintf(`
teams:
- {name: finance, warehouses: [BI_WH], slack: finance, email: finance@example.com, %s}
- {name: sales, roles: [SALES_ROLE], slack: sales, email: sales@example.com, digest: {}}
smtp: {address: '%s', from: from@example.com, username: u, password: %s, ca_file: '%s'}`,
		finance, in.SMTPAddress(), standin.SMTPPassword, testkit.WriteFile(t, t.TempDir(), "ca.pem", string(in.SMTPCertificate()))))
	r.Rig, r.in = testkit.NewRig(t, testkit.NewClock(testkit.At(now))), in
	r.prices = map[string]*cost.Price{"prod": {PerCredit: 3, Currency: "USD"}}
	return &r
}

func (r *teamRig) history(account string) *history.Account {
	return history.NewAccount(r.Storage, account, account)
}

// store gives each day that many credits of finance's model, 2 of idle time, and 5 of sales' workbook. Both keep failing.
func (r *teamRig) store(account, from, to string, model float64) {
	work := func(workload, user, role, query string, credits float64) history.Work {
		return history.Work{
			Warehouse: "BI_WH", Runner: history.Runner{Workload: workload, User: user, Role: role}, ExampleQueryID: query,
			Credits: credits, FailedCredits: 1, Queries: 2, Failures: 1, ExecutionMS: int64(credits * 600_000),
		}
	}
	for date := range (cost.Period{From: testkit.At(from), To: testkit.At(to)}).Dates() {
		testkit.NoError(r.T, r.history(account).Put(r.T.Context(), history.Day{
			Coverage: history.Coverage{Date: date, ReadAt: r.Clock.Now()},
			Services: []history.Service{{Name: cost.WarehouseService, Compute: model + 7, Billed: model + 7}},
			Hours:    []history.WarehouseHour{{Warehouse: "BI_WH", Compute: model + 7, Idle: 2}},
			Work:     []history.Work{work("model.shop.ledger", "ANN", "FIN_ROLE", "01-fin", model), work("tableau:Leads", "BOB", "SALES_ROLE", "01-sal", 5)},
		}))
	}
}

func (r *teamRig) source(account string) digest.Source {
	past := r.history(account)
	prices := func(*history.View) cost.PriceList { return func(time.Time) *cost.Price { return r.prices[account] } }
	explainer := explain.New(past, account, r.Teams, func() cost.Account { return cost.Account{Now: r.Clock.Now()} })
	explainer.Prices = prices
	adviser := &savings.Adviser{Account: account, History: past, Teams: r.Teams, Prices: prices, Now: r.Clock.Now}
	_ = adviser.Refresh(r.T.Context()) // the history may be broken on purpose
	return digest.Source{Explain: explainer.Explain, Savings: adviser.Latest, Budgets: &budget.Tracker{
		Account: account, Teams: r.Teams, History: past, Clock: r.Clock, Prices: prices, MaxAge: 2 * time.Hour,
		Divide: chargeback.New(past, account, r.Teams, prices, r.Clock.Now).Days,
	}}
}

func (r *teamRig) start(accounts ...string) {
	client := testkit.NewSlackClient(testkit.SlackDestinations(r.T, testkit.SlackSection(r.in, "finance", "sales")))
	var sources []digest.Source
	for _, account := range accounts {
		sources = append(sources, r.source(account))
	}
	var jobs []job.Job
	var reading sync.Mutex
	for i, t := range r.Teams {
		d := digest.TeamDigest{Team: &r.Teams[i], Sources: sources, PagesURL: "https://gauge.example.com", Now: r.Clock.Now, Reading: &reading}
		jobs = append(jobs, d.Job(notify.Medium{Name: "slack", Send: client.To(t.Slack)}, ""), d.Job(notify.Medium{Name: "mail", Send: r.SMTP.To(t.Email)}, ""))
	}
	runner := r.NewRunner("prod", &snowflake.Config{})
	r.Go(func(ctx context.Context) { runner.Run(ctx, func() []job.Job { return jobs }) })
	r.Clock.AwaitSleepers(1)
}

func (r *teamRig) runUntil(now string) { r.Clock.RunUntil(testkit.At(now), 1) }

func (r *teamRig) sentTo(address string) []standin.Message {
	return slices.DeleteFunc(r.in.Messages(), func(m standin.Message) bool { return m.To != address })
}

// only returns the one message that an address has had.
func (r *teamRig) only(address string) standin.Message {
	r.T.Helper()
	sent := r.sentTo(address)
	if len(sent) != 1 {
		r.T.Fatalf("%s has had %d messages: %v\n%s", address, len(sent), r.in.Messages(), r.Logged())
	}
	return sent[0]
}
