package report_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-kit/log"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/report"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
	"github.com/snowgauge/snowgauge/internal/state"
)

func TestMain(m *testing.M) {
	if err := snowflake.SilenceDriver(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const (
	table = "MY_TEST_DB.PUBLIC.METADATA_EMAILNOTIFICATION"
	// withTable are the settings of the manual's first example, but for the zone.
	withTable      = "table: " + table + ", role: reporter, time_zone: UTC, allowed_recipients: '@example.com', stage: MY_TEST_DB.PUBLIC.REPORT_FILES/out"
	viaIntegration = ", integration: my_email"
)

// rig is a sandbox account that was set up as the manual says, a mail server and Slack, on one clock.
type rig struct {
	*testkit.Sandbox
	t         *testing.T
	clock     *testkit.Clock
	inbox     *standin.Server
	instances []*instance
	seen      int
}

// instance is what one snowgauge process runs of an account.
type instance struct {
	*report.Account
	db       *state.DB
	registry *prometheus.Registry
	// stop is nil unless it is running.
	stop func()

	logMu sync.Mutex
	log   bytes.Buffer
}

func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}

// manual returns the code blocks of docs/reports.md in one language.
func manual(t *testing.T, language string) (blocks []string) {
	page, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func newRig(t *testing.T, now string) *rig {
	t.Parallel()
	r := &rig{t: t, clock: testkit.NewClock(at(now))}
	r.Sandbox = testkit.StartSandbox(t, sandbox.Options{Now: r.clock.Now})
	var err error
	if r.inbox, err = standin.Start("127.0.0.1:0", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.inbox.Close)
	r.Run(`CREATE ROLE SNOWGAUGE; CREATE USER SNOWGAUGE PASSWORD = 'hunter2' DEFAULT_SECONDARY_ROLES = ('ALL'); GRANT ROLE SNOWGAUGE TO USER SNOWGAUGE;
		CREATE WAREHOUSE SNOWGAUGE_WH AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE; GRANT USAGE, OPERATE ON WAREHOUSE SNOWGAUGE_WH TO ROLE SNOWGAUGE;
		CREATE USER DBA EMAIL = 'dba@example.com'; CREATE DATABASE MY_TEST_DB; USE SCHEMA MY_TEST_DB.PUBLIC;
		CREATE TABLE ORDERS (ORDER_ID NUMBER, NOTE VARCHAR COLLATE 'en-ci'); INSERT INTO ORDERS VALUES (1, 'first')`)
	sql := manual(t, "sql")
	r.Run(regexp.MustCompile(`VARCHAR\(\d+\)`).ReplaceAllString(sql[0], "$0 COLLATE 'en-ci'") + sql[1])
	return r
}

// row is what a test sets of a row; the rest is like that of a working report.
type row map[string]any

func (r *rig) insert(rows ...row) {
	r.t.Helper()
	for _, given := range rows {
		values := row{"SQLQUERY": "SELECT * FROM ORDERS", "FREQUENCY": "Every_1", "EMAILTO": "dba@example.com", "SUBJECT": "s", "ISACTIVE": true}
		maps.Copy(values, given)
		var columns, literals []string
		for column, value := range values {
			if text, isText := value.(string); isText {
				value = sqltext.Quote(text)
			} else if value == nil {
				value = "NULL"
			}
			columns, literals = append(columns, column), append(literals, fmt.Sprint(value))
		}
		r.MustExec(fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, strings.Join(columns, ", "), strings.Join(literals, ", ")))
	}
}

func (r *rig) update(number int, change string) {
	r.t.Helper()
	r.MustExec(fmt.Sprintf("UPDATE %s SET %s WHERE ROWNUMBER = %d", table, change, number))
}

type settings struct {
	collector.Account
	Reports report.Config      `yaml:"reports"`
	SMTP    mail.Config        `yaml:"smtp"`
	Slack   slack.Destinations `yaml:"slack"`
}

func (r *rig) configure(reports string) (*report.Account, *collector.Account) {
	r.t.Helper()
	s := testkit.MustLoadConfig[settings](r.t, fmt.Sprintf(`
{name: a, identifier: acme-a, endpoint: '%s', user: snowgauge, password: hunter2, role: snowgauge, warehouse: snowgauge_wh, suspend_warehouse: true,
 smtp: {address: '%s', from: from@example.com, username: u, password: %s, ca_file: '%s'},
 slack: [{name: finops, webhook_url: '%s'}], reports: {%s}}`, r.URL, r.inbox.SMTPAddress(), standin.SMTPPassword,
		testkit.WriteFile(r.t, r.t.TempDir(), "ca.pem", string(r.inbox.SMTPCertificate())), r.inbox.WebhookURL("finops"), reports))
	// The read of the table is all that a burst has.
	s.Collectors = map[string]collector.SourceConfig{}
	for _, name := range strings.Fields("warehouses monitors credits warehouse_credits tasks loads logins metering warehouse_load storage database_storage clustering pipes replication queries qli") {
		s.Collectors[name] = collector.SourceConfig{Enabled: new(false)}
	}
	return &report.Account{
		Name: s.Name, Config: &s.Reports, Connection: &s.Config, Client: snowflake.NewClient(&s.Config, r.clock),
		SMTP: &s.SMTP, Slack: slack.NewClient(s.Slack, clock.System{}, nil), Clock: r.clock,
	}, &s.Account
}

func (r *rig) openState(dir string) *state.DB {
	db, err := state.Open(r.t.Context(), dir)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { db.Close() })
	return db
}

// start adds an instance with a state of its own, and waits until all are idle.
func (r *rig) start(reports string) *instance {
	r.t.Helper()
	in := &instance{db: r.openState(r.t.TempDir())}
	r.instances = append(r.instances, in)
	r.restart(in, reports)
	return in
}

func (r *rig) restart(in *instance, reports string) {
	r.t.Helper()
	r.launch(in, reports)
	r.clock.AwaitSleepers(r.sleepers())
}

// launch wires an instance as `serve` does.
func (r *rig) launch(in *instance, reports string) {
	r.t.Helper()
	in.halt()
	logger := log.LoggerFunc(func(keyvals ...any) error {
		in.logMu.Lock()
		defer in.logMu.Unlock()
		return log.NewLogfmtLogger(&in.log).Log(keyvals...)
	})
	var account *collector.Account
	in.Account, account = r.configure(reports)
	scheduler, err := report.NewScheduler(r.t.Context(), in.Account, in.db.DB, logger)
	if err != nil {
		r.t.Fatal(err)
	}
	target := collector.Target{Account: account, Client: in.Client}
	if in.Config.Table != nil {
		target.Guests = []collector.Guest{{Name: "reports", Variant: scheduler.TableVariant(), Read: scheduler.ReadTable}}
	}
	gauges, err := collector.New(r.t.Context(), []collector.Target{target}, nil, in.db.DB, r.clock, logger)
	if err != nil {
		r.t.Fatal(err)
	}
	in.registry = prometheus.NewPedanticRegistry()
	in.registry.MustRegister(gauges, report.Metrics{scheduler})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { gauges.Run(ctx) })
	running.Go(func() { scheduler.Run(ctx) })
	in.stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(in.halt)
}

func (in *instance) halt() {
	if in.stop != nil {
		in.stop()
		in.stop = nil
	}
}

func (in *instance) logged() string {
	in.logMu.Lock()
	defer in.logMu.Unlock()
	return in.log.String()
}

func (r *rig) sleepers() (n int) {
	for _, in := range r.instances {
		if in.stop != nil {
			n += 2
		}
	}
	return n
}

func (r *rig) runUntil(end string) { r.clock.RunUntil(at(end), r.sleepers()) }

// arrived returns the messages since the last call, by title.
func (r *rig) arrived() []standin.Message {
	messages := r.inbox.Messages()[r.seen:]
	r.seen += len(messages)
	slices.SortStableFunc(messages, func(a, b standin.Message) int { return strings.Compare(a.Title, b.Title) })
	return messages
}

// expectSent compares the titles of the messages since the last call, and returns those.
func (r *rig) expectSent(want ...string) []standin.Message {
	r.t.Helper()
	messages := r.arrived()
	var got []string
	for _, m := range messages {
		got = append(got, m.Title)
	}
	if !slices.Equal(got, want) {
		for _, in := range r.instances {
			r.t.Log(in.logged())
		}
		r.t.Fatalf("by %s, %q arrived, want %q; the rows: %v", r.clock.Now().Format(time.DateTime), got, want, r.MustExec("SELECT LASTRUNERROR FROM "+table))
	}
	return messages
}

// expectStatus compares the start of "running status error" for the rows with that number.
func (r *rig) expectStatus(number any, want string) {
	r.t.Helper()
	rows := r.MustExec(fmt.Sprintf("SELECT ISRUNNING, LASTRUNSTATUS, LASTRUNERROR FROM %s WHERE ROWNUMBER IS NOT DISTINCT FROM %v", table, number))
	if len(rows) == 0 {
		r.t.Errorf("there is no row %v", number)
	}
	for _, values := range rows {
		got := fmt.Sprintf("%v %v %v", values["ISRUNNING"], values["LASTRUNSTATUS"], values["LASTRUNERROR"])
		if !regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")).MatchString(got) {
			r.t.Errorf("row %v has the status %q, want %q", number, got, want)
		}
	}
}

const (
	succeeded = "false true <nil>"
	untouched = "<nil> <nil> <nil>"
)

// expectMetric compares all series of snowgauge_report_<name>, by report.
func (r *rig) expectMetric(in *instance, name string, want map[string]float64) {
	r.t.Helper()
	series := testkit.Samples{}
	for report, value := range want {
		series[fmt.Sprintf(`snowgauge_report_%s{account="a", report=%q}`, name, report)] = value
	}
	r.scrape(in).Expect(r.t, "snowgauge_report_"+name+"{", series)
}

func (r *rig) scrape(in *instance) testkit.Samples {
	response := httptest.NewRecorder()
	promhttp.HandlerFor(in.registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return testkit.ParseMetrics(r.t, response.Body)
}

// sent counts the statements that begin with prefix.
func (r *rig) sent(prefix string) (n int) {
	for _, statement := range r.Statements() {
		if strings.HasPrefix(statement.SQL, prefix) {
			n++
		}
	}
	return n
}

func (r *rig) expectEqual(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Errorf("%s at %s (-want +got):\n%.3000s", what, r.clock.Now().Format(time.DateTime), diff)
	}
}

func (r *rig) expectIn(text string, phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			r.t.Errorf("%q is not in:\n%.3000s", phrase, text)
		}
	}
}

var (
	htmlRow  = regexp.MustCompile(`(?s)<tr.*?</tr>`)
	htmlCell = regexp.MustCompile(`<t[dh](?: [^>]*)?>((?:[^<]|<br>|</?i>)*)</t[dh]>`)
)

// cellsOf reads a mail's table, with its headings. A cell with markup of its own is not found.
func cellsOf(page string) (rows [][]string) {
	for _, tr := range htmlRow.FindAllString(page, -1) {
		var cells []string
		for _, match := range htmlCell.FindAllStringSubmatch(tr, -1) {
			cells = append(cells, html.UnescapeString(strings.ReplaceAll(match[1], "<br>", "\n")))
		}
		rows = append(rows, cells)
	}
	return rows
}

func (r *rig) parseCSV(content []byte) [][]string {
	r.t.Helper()
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF")))).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	return records
}

// download follows the link in a mail.
func (r *rig) download(page string) []byte {
	r.t.Helper()
	response, err := http.Get(html.UnescapeString(regexp.MustCompile(`href="([^"]*)"`).FindStringSubmatch(page)[1]))
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		r.t.Fatalf("the link gives %s, %v", response.Status, err)
	}
	return content
}
