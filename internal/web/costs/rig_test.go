package costs_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/budget"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/explain"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/sheet"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/internal/web/costs"
)

// now is a Sunday.
func now() time.Time { return testkit.At("2026-03-15 12:30") }

// rig serves the pages of accounts whose histories a test fills.
type rig struct {
	t        *testing.T
	url      string
	teams    team.List
	accounts []*account
}

// account has what the collectors and the adviser would hold in memory as plain values.
type account struct {
	t       *testing.T
	sources costs.Account
	budgets *budget.Tracker
	usage   cost.Account
	advice  savings.Advice
	price   *cost.Price
}

func newRig(t *testing.T, prefix string) (*rig, *account) {
	r := &rig{t: t, teams: team.List{
		{Name: "data", Warehouses: []string{"ETL_*"}, Databases: []string{"SHOP"}, MonthlyBudget: new(300.0)},
		{Name: "finance", Roles: []string{"FIN"}, MonthlyBudget: new(500.0)},
	}}
	routes := http.NewServeMux()
	costs.Mount(routes, prefix, func() (all []costs.Account) {
		for _, a := range r.accounts {
			all = append(all, a.sources)
		}
		return all
	})
	server := httptest.NewServer(http.StripPrefix(prefix, routes))
	t.Cleanup(server.Close)
	r.url = server.URL + prefix
	return r, r.addAccount("prod")
}

func (r *rig) addAccount(name string) *account {
	a := &account{
		t: r.t, usage: cost.Account{Name: name, Now: now(), Collectors: []cost.Collector{{Name: "history", ReadAt: now()}}},
		price: &cost.Price{Currency: "USD", PerCredit: 3, PerAICredit: new(2.0), PerTerabyteMonth: new(28.0)},
	}
	past, usage := history.NewAccount(r.t.TempDir(), name, "acme-"+name), func() cost.Account { return a.usage }
	prices := func(*history.View) cost.PriceList { return func(time.Time) *cost.Price { return a.price } }
	explainer, charger := explain.New(past, name, r.teams, usage), chargeback.New(past, name, r.teams, prices, now)
	explainer.Prices = prices
	a.budgets = &budget.Tracker{
		Account: name, Teams: r.teams, History: past, Clock: testkit.NewClock(now()), Divide: charger.Days, Prices: prices, MaxAge: 2 * time.Hour,
	}
	a.sources = costs.Account{
		Name: name, Teams: r.teams.Labels(), Owners: r.teams.Warehouses(name), History: past, Prices: prices, Explainer: explainer,
		Chargeback: charger, Usage: usage, Budgets: a.budgets.Statuses, Savings: func() savings.Advice { return a.advice },
	}
	r.accounts = append(r.accounts, a)
	return a
}

func (a *account) put(days ...history.Day) {
	for _, day := range days {
		testkit.NoError(a.t, a.sources.History.Put(a.t.Context(), day))
	}
}

func emptyDay(date string) history.Day {
	day := history.Day{Coverage: history.Coverage{Date: testkit.At(date), ReadAt: now().Add(-20 * time.Minute)}}
	day.IsSettled = now().Sub(day.Date) > 84*time.Hour
	return day
}

// plainDay is billed 23.5 credits, or 66.50 USD:
//
//	ETL_WH  10 = model.orders 8 + idle 2, and 0.8 of cloud services
//	BI_WH    6 = role:FIN 3 + role:ANALYST 1 + idle 2
//	cloud services 0.5, PIPE 3, AI_FUNCTIONS 4
func plainDay(date string) history.Day {
	day := emptyDay(date)
	day.Services = []history.Service{
		{Name: cost.WarehouseService, Compute: 16, CloudServices: 0.8, Billed: 16.5}, {Name: "PIPE", Compute: 3, Billed: 3},
		{Name: "AI_FUNCTIONS", Compute: 4, Billed: 4},
	}
	day.Hours = []history.WarehouseHour{
		{Warehouse: "ETL_WH", Hour: 2, Compute: 7, Idle: 1, CloudServices: 0.8}, {Warehouse: "ETL_WH", Hour: 3, Compute: 3, Idle: 1},
		{Warehouse: "BI_WH", Hour: 9, Compute: 6, Idle: 2},
	}
	day.Work = []history.Work{
		{Warehouse: "ETL_WH", Runner: history.Runner{Workload: "model.orders", User: "ZEBEDEE", Role: "DBT"}, Credits: 8, Queries: 4, ExampleQueryID: "q-1"},
		{Warehouse: "BI_WH", Runner: history.Runner{Workload: "role:FIN", User: "ZEBEDEE", Role: "FIN"}, Credits: 3, Queries: 30, Failures: 2},
		{Warehouse: "BI_WH", Runner: history.Runner{Workload: "role:ANALYST", User: "ZEBEDEE", Role: "ANALYST"}, Credits: 1, Queries: 1},
	}
	day.Consumers = []history.Consumer{
		{Service: "PIPE", Kind: "pipe", Database: "SHOP", Name: "SHOP.RAW.ORDERS", Credits: 2},
		{Service: "AI_FUNCTIONS", Kind: "model", Name: "llama", Credits: 4},
		{Service: "AI_FUNCTIONS", Kind: history.KindUser, Name: "ZEBEDEE", Credits: 4},
	}
	day.Storage = []history.Storage{{Database: "SHOP", Bytes: 1 << 40}}
	return day
}

func plainDays(from, to string) (days []history.Day) {
	for date := range (cost.Period{From: testkit.At(from), To: testkit.At(to)}).Dates() {
		days = append(days, plainDay(date.Format(time.DateOnly)))
	}
	return days
}

// seen is an answer, as a reader has it.
type seen struct {
	t *testing.T
	*http.Response
	body string
	root *html.Node
}

func (r *rig) get(path string) seen { return fetch(r.t, r.url+path) }

func fetch(t *testing.T, address string) seen {
	t.Helper()
	answer, err := http.Get(address)
	testkit.NoError(t, err)
	defer answer.Body.Close()
	body := string(testkit.Must(io.ReadAll(answer.Body)))
	return seen{t, answer, body, testkit.Must(html.Parse(strings.NewReader(body)))}
}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

func elements(below *html.Node, name string) (found []*html.Node) {
	for n := range below.Descendants() {
		if n.Type == html.ElementNode && n.Data == name {
			found = append(found, n)
		}
	}
	return found
}

// words has single spaces, and one between any two elements.
func words(below *html.Node) string {
	var text []string
	for n := range below.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "style" {
			text = append(text, strings.Fields(n.Data)...)
		}
	}
	return strings.ReplaceAll(strings.Join(text, " "), "~ ", "~")
}

// expect looks for phrases. One that starts with ! must be absent.
func (s seen) expect(status int, phrases ...string) seen {
	s.t.Helper()
	text := words(s.root)
	if s.StatusCode != status {
		s.t.Fatalf("%s gives %d, want %d:\n%s", s.Request.URL, s.StatusCode, status, text)
	}
	for _, phrase := range phrases {
		if absent, isNegated := strings.CutPrefix(phrase, "!"); strings.Contains(text, absent) == isNegated {
			s.t.Errorf("%s: want %q in:\n%s", s.Request.URL, phrase, text)
		}
	}
	return s
}

func (s seen) resolve(href string) string { return testkit.Must(s.Request.URL.Parse(href)).String() }

// follow opens the first link with these words or this label.
func (s seen) follow(name string) seen {
	s.t.Helper()
	for _, a := range elements(s.root, "a") {
		if words(a) == name || attribute(a, "aria-label") == name {
			return fetch(s.t, s.resolve(attribute(a, "href")))
		}
	}
	s.t.Fatalf("%s has no link %q:\n%s", s.Request.URL, name, words(s.root))
	return seen{}
}

// submit sends the form that has a field, with another value in it.
func (s seen) submit(field, value string) seen {
	s.t.Helper()
	for _, form := range elements(s.root, "form") {
		values, hasField := url.Values{field: {value}}, false
		for _, input := range append(elements(form, "input"), elements(form, "select")...) {
			if attribute(input, "type") == "hidden" {
				values.Set(attribute(input, "name"), attribute(input, "value"))
			} else if attribute(input, "name") == field {
				hasField = true
			}
		}
		if hasField {
			return fetch(s.t, s.resolve(attribute(form, "action")+"?"+values.Encode()))
		}
	}
	s.t.Fatalf("%s has no field %s", s.Request.URL, field)
	return seen{}
}

func (s seen) records() [][]string {
	return testkit.Must(csv.NewReader(strings.NewReader(strings.TrimPrefix(s.body, sheet.ByteOrderMark))).ReadAll())
}

// totals returns each table's total credits in hundredths, by its title, and fails where a column does not add up as it is shown.
func (s seen) totals() (map[string]int, error) {
	totals := map[string]int{}
	for _, table := range elements(s.root, "table") {
		title, left := attribute(table, "aria-label"), [2]int{}
		for _, row := range elements(table, "tr") {
			for i, cell := range elements(row, "td") {
				first, _, _ := strings.Cut(words(cell), " ")
				value, err := strconv.ParseFloat("0"+strings.NewReplacer(",", "", "~", "", "-", "").Replace(first), 64)
				if err != nil {
					return nil, err
				}
				hundredths := int(math.Round(100 * value))
				if strings.Contains(first, "-") {
					hundredths = -hundredths
				}
				if row.Parent.Data != "tfoot" {
					left[i] -= hundredths
				} else if left[i] += hundredths; i == 0 {
					totals[title] = hundredths
				}
			}
		}
		if left != [2]int{} {
			return nil, fmt.Errorf("%s: %s is off by %v: %s", s.Request.URL, title, left, words(table))
		}
	}
	return totals, nil
}

// crawl opens all that can be reached from a page, but the days and months that wanted refuses.
func (s seen) crawl(base string, wanted func(period string) bool, visit func(seen)) {
	visited := map[string]bool{}
	for queue := []seen{s}; len(queue) > 0; queue = queue[1:] {
		visit(queue[0])
		for _, a := range elements(queue[0].root, "a") {
			address, _, _ := strings.Cut(queue[0].resolve(attribute(a, "href")), "#")
			query := testkit.Must(url.Parse(address)).Query()
			switch period := query.Get("day") + query.Get("month"); {
			case !strings.HasPrefix(address, base+"/"):
				s.t.Errorf("%s links to %s", queue[0].Request.URL, address)
			case query.Get("csv") == "days": // these have no names, and every page has one
			case strings.HasPrefix(address, base+"/cost") && !visited[address] && (period == "" || wanted(period)):
				visited[address], queue = true, append(queue, fetch(s.t, address))
			}
		}
	}
}
