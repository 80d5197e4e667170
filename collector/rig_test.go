package collector_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-kit/log"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/state"
	"github.com/snowgauge/snowgauge/internal/team"
)

func TestMain(m *testing.M) {
	if err := snowflake.SilenceDriver(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type samples = testkit.Samples

type settings struct {
	Accounts []collector.Account `yaml:"accounts"`
	Teams    team.List           `yaml:"teams"`
}

// Validate does what the binary's own does for the collector.
func (s *settings) Validate(report config.Report) {
	var accounts []*collector.Account
	for i := range s.Accounts {
		accounts = append(accounts, &s.Accounts[i])
	}
	collector.ValidateTogether(report.Under("accounts"), accounts)
}

const teams = `teams: [{name: etl, warehouses: ["etl_*"]}]` + "\n"

func liveCollectors() []string { return []string{"warehouses", "monitors"} }

func defaultCollectors() []string {
	return append(liveCollectors(), "thresholds", "credits", "warehouse_credits", "tasks", "loads", "logins", "metering", "warehouse_load",
		"storage", "database_storage", "clustering", "pipes", "replication", "queries", "qli")
}

// rig is a collector and a sandbox account on one clock. The account is in Los Angeles time.
type rig struct {
	*testkit.Sandbox
	t     testing.TB
	clock *testkit.Clock
	db    *state.DB

	// collectors are those of the default collectors that are left on, so that a test pays only for its own.
	collectors []string
	guests     []collector.Guest

	collector *collector.Collector
	registry  *prometheus.Registry
	// sleepers counts the collector's goroutines.
	sleepers int
	stop     func()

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

// newRig has the given collectors, or else thresholds, credits and qli.
func newRig(t testing.TB, now string, collectors ...string) *rig {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	if collectors == nil {
		collectors = []string{"thresholds", "credits", "qli"}
	}
	return newRigOn(t, sandbox.Options{}, now, collectors)
}

func newRigOn(t testing.TB, options sandbox.Options, now string, collectors []string) *rig {
	clock := testkit.NewClock(at(now))
	options.Now = clock.Now
	db, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Sandbox: testkit.StartSandbox(t, options), t: t, clock: clock, db: db, collectors: collectors, stop: func() {}}
	t.Cleanup(func() {
		r.stop()
		db.Close()
	})
	return r
}

// account returns one entry of `accounts`. Settings are "key: value", and replace the usual ones.
func account(name, endpoint string, settings ...string) string {
	usual := fmt.Sprintf("{identifier: acme-%s, endpoint: '%s', user: u, role: r, warehouse: wh, suspend_warehouse: true}", name, endpoint)
	if all := strings.Join(settings, " "); !strings.Contains(all, "password") && !strings.Contains(all, "token") && !strings.Contains(all, "private_key") {
		settings = append(settings, "password: sandbox")
	}
	return fmt.Sprintf("- {<<: %s, name: %s, %s}\n", usual, name, strings.Join(settings, ", "))
}

// open replaces the collector with a new one, as a restart does, but does not let it refresh.
func (r *rig) open(accounts ...string) *collector.Collector {
	r.t.Helper()
	r.stop()
	logger := log.LoggerFunc(func(keyvals ...any) error {
		r.logMu.Lock()
		defer r.logMu.Unlock()
		return log.NewLogfmtLogger(&r.log).Log(keyvals...)
	})
	loaded := testkit.MustLoadConfig[settings](r.t, teams+"accounts:\n"+strings.Join(accounts, ""))
	var targets []collector.Target
	for _, account := range loaded.Accounts {
		overrides := map[string]collector.Override{}
		for _, name := range defaultCollectors() {
			if !slices.Contains(r.collectors, name) {
				overrides[name] = collector.Override{Enabled: new(false)}
			}
		}
		maps.Copy(overrides, account.Collectors)
		account.Collectors = overrides
		targets = append(targets, collector.Target{Account: &account, Client: snowflake.NewClient(&account.Config, r.clock), Guests: r.guests})
	}
	c, err := collector.New(r.t.Context(), targets, loaded.Teams, r.db.DB, r.clock, logger)
	if err != nil {
		r.t.Fatal(err)
	}
	r.collector, r.registry, r.sleepers = c, prometheus.NewPedanticRegistry(), len(accounts)
	if slices.Contains(r.collectors, "warehouses") || slices.Contains(r.collectors, "monitors") {
		r.sleepers *= 2
	}
	r.registry.MustRegister(c)
	return c
}

// launch is open, and lets the collector run.
func (r *rig) launch(accounts ...string) {
	r.t.Helper()
	c := r.open(accounts...)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
}

// start launches the account "a" and waits for whatever burst is due.
func (r *rig) start(settings ...string) {
	r.t.Helper()
	r.launch(account("a", r.URL, settings...))
	r.clock.AwaitSleepers(r.sleepers)
}

func (r *rig) runUntil(end string) { r.clock.RunUntil(at(end), r.sleepers) }

func (r *rig) scrape() samples {
	r.t.Helper()
	response := httptest.NewRecorder()
	promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if response.Code != http.StatusOK {
		r.t.Fatal(response.Body)
	}
	return testkit.ParseMetrics(r.t, response.Body)
}

// expectBy compares all of a metric of account "a", by the value of its one other label.
func (r *rig) expectBy(metric, label string, want map[string]float64) {
	r.t.Helper()
	series := samples{}
	for value, number := range want {
		series[fmt.Sprintf(`%s{account="a", %s=%q}`, metric, label, value)] = number
	}
	r.scrape().Expect(r.t, metric+`{account="a"`, series)
}

func (r *rig) expectCredits(period string, want map[string]float64) {
	r.t.Helper()
	r.expectBy("snowflake_service_billed_credits_"+period, "service_type", want)
}

func (r *rig) expectSuccess(want map[string]float64) {
	r.t.Helper()
	r.expectBy("snowgauge_collector_success", "collector", want)
}

// expect compares a metric of account "a" that has no other label.
func (r *rig) expect(metric string, want float64) {
	r.t.Helper()
	series := metric + `{account="a"}`
	r.scrape().Expect(r.t, series, samples{series: want})
}

func (r *rig) expectLogged(text string, times int) {
	r.t.Helper()
	r.logMu.Lock()
	defer r.logMu.Unlock()
	if got := strings.Count(r.log.String(), text); got != times {
		r.t.Errorf("the log has %q %d times, want %d:\n%s", text, got, times, &r.log)
	}
}

func (r *rig) expectCount(what string, got, want int) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("at %s: %d %s, want %d", r.clock.Now().Format(time.DateTime), got, what, want)
	}
}

// bill inserts rows of (service, date, credits billed).
func (r *rig) bill(rows string) {
	r.t.Helper()
	r.Run("INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES " + rows)
}

const fromTable = "thresholds: {table: db.public.thresholds}"

func (r *rig) createThresholds(columns, rows string) {
	r.t.Helper()
	r.Run("CREATE DATABASE IF NOT EXISTS DB; CREATE OR REPLACE TABLE DB.PUBLIC.THRESHOLDS (" + columns + "); INSERT INTO DB.PUBLIC.THRESHOLDS VALUES " + rows)
}

const usersColumns = "SERVICE_TYPE STRING NOT NULL, CREDITS_BILLED DOUBLE NOT NULL"
