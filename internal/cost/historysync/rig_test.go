package historysync_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	toolkit "github.com/prometheus/exporter-toolkit/web"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// rig is the whole of `serve` on a simulated clock, with a sandbox.
type rig struct {
	*testkit.Rig
	*testkit.Sandbox
	server *app.Server
	// sleepers are the runner and, with a live collector, the poller.
	sleepers int
	history  *history.Account
	counted  sandbox.Stats
}

func newRig(t testing.TB, start string, options sandbox.Options) *rig {
	clock := testkit.NewClock(testkit.At(start))
	if options.Now == nil {
		options.Now = clock.Now
	}
	r := &rig{Rig: testkit.NewRig(t, clock), Sandbox: testkit.StartSandbox(t, options), sleepers: 1}
	r.Run("CREATE WAREHOUSE WH WAREHOUSE_SIZE = XSMALL GENERATION = '1' AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE")
	r.history = history.NewAccount(r.Storage, "prod", "acme-prod.snowflakecomputing.com")
	return r
}

// only turns off all collectors but the credits and those that are given, as in "warehouses: {}".
func only(collectors ...string) string {
	for name := range strings.FieldsSeq(`warehouses monitors warehouse_credits tasks loads metering logins warehouse_load storage
		database_storage clustering pipes replication queries qli running_queries dynamic_tables`) {
		if !strings.Contains(" "+strings.Join(collectors, " "), " "+name+":") {
			collectors = append(collectors, name+": {enabled: false}")
		}
	}
	return "collectors: {" + strings.Join(collectors, ", ") + "}"
}

// configure writes a config whose account has the given settings, each of which replaces a default.
func (r *rig) configure(settings ...string) string {
	byKey := map[string]string{}
	defaults := []string{"name: prod", "identifier: acme-prod", "endpoint: " + r.URL, "user: u", "password: sandbox", "role: r", "warehouse: wh", "suspend_warehouse: true", only()}
	for _, setting := range append(defaults, settings...) {
		key, _, _ := strings.Cut(setting, ":")
		byKey[key] = setting
	}
	text := "accounts:\n-\n"
	for _, setting := range byKey {
		text += "  " + setting + "\n"
	}
	return testkit.WriteFile(r.T, r.Storage, "snowgauge.yml", text)
}

// start starts or restarts `serve`, and waits until it has nothing to do.
func (r *rig) start(settings ...string) {
	r.Stop()
	file := r.configure(settings...)
	r.server = testkit.Must(app.NewServer(r.T.Context(), app.Options{
		Env: app.Env{DB: r.DB.DB, StoragePath: r.Storage, Clock: r.Clock, Logger: r.Logger}, Slogger: slog.New(slog.DiscardHandler), ConfigFile: file,
		Web: &toolkit.FlagConfig{WebListenAddresses: &[]string{"127.0.0.1:0"}, WebConfigFile: new("")},
	}, testkit.Must(app.LoadConfig(file))))
	r.Go(func(ctx context.Context) {
		if err := r.server.Run(ctx, nil); err != nil {
			r.T.Error(err)
		}
	})
	r.Clock.AwaitSleepers(r.sleepers)
}

func (r *rig) runUntil(end string) { r.Clock.RunUntil(testkit.At(end), r.sleepers) }

// skipTo leaves out the bursts before a time, as if the machine had slept.
func (r *rig) skipTo(end string) {
	r.Clock.Set(testkit.At(end))
	r.runUntil(end)
}

func (r *rig) scrape() testkit.Samples {
	reply := httptest.NewRecorder()
	promhttp.HandlerFor(r.server, promhttp.HandlerOpts{}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
	return testkit.ParseMetrics(r.T, reply.Body)
}

func (r *rig) expectHealthy(want bool) {
	r.T.Helper()
	success, exists := r.scrape()[`snowgauge_collector_success{account="prod", collector="history"}`]
	if !exists || (success == 1) != want {
		r.T.Errorf("at %s the collector's success is %v (exported: %v):\n%s", r.Clock.Now(), success, exists, r.Logged())
	}
}

var ofAnExtra = regexp.MustCompile(`QUERY_LOAD_PERCENT|ACCESS_HISTORY|TABLE_STORAGE_METRICS|ORGANIZATION_USAGE`)

// Stats leaves the statements of the extra reads out of those on the warehouse.
func (r *rig) Stats() sandbox.Stats {
	stats := r.Sandbox.Stats()
	for _, s := range r.Statements() {
		if s.ErrorCode == 0 && ofAnExtra.MatchString(s.SQL) {
			stats.WarehouseStatements--
		}
	}
	return stats
}

// expectPaid compares the resumes and the statements on the warehouse since the last call.
func (r *rig) expectPaid(resumes, statements int) {
	r.T.Helper()
	before := r.counted
	r.counted = r.Stats()
	r.Expect("resumes and statements", []int{r.counted.Resumes - before.Resumes, r.counted.WarehouseStatements - before.WarehouseStatements}, []int{resumes, statements})
}

// bill gives each of the days up to today one credit of PIPE.
func (r *rig) bill(days int) {
	r.Run(fmt.Sprintf(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_BILLED)
		SELECT 'PIPE', DATEADD(DAY, -SEQ4(), CURRENT_DATE()), 1, 1 FROM TABLE(GENERATOR(ROWCOUNT => %d))`, days))
}

func (r *rig) file() string { return filepath.Join(r.Storage, history.FileName) }

func (r *rig) read(read func(*history.View)) {
	testkit.NoError(r.T, r.history.Read(r.T.Context(), read))
}

// daysWhere returns stored days as spans, such as "03-01..03-05 03-09".
func (r *rig) daysWhere(holds func(history.Coverage) bool) string {
	var spans []string
	var last time.Time
	r.read(func(v *history.View) {
		for _, c := range v.Days() {
			if !holds(c) {
				continue
			}
			if date := c.Date.Format("01-02"); c.Date.Equal(last.AddDate(0, 0, 1)) {
				spans[len(spans)-1] = spans[len(spans)-1][:5] + ".." + date
			} else {
				spans = append(spans, date)
			}
			last = c.Date
		}
	})
	return strings.Join(spans, " ")
}

func (r *rig) expectDays(want string) {
	r.T.Helper()
	r.Expect("stored days", r.daysWhere(func(history.Coverage) bool { return true }), want)
}

func (r *rig) expectJustRead(want string) {
	r.T.Helper()
	r.Expect("days just read", r.daysWhere(func(c history.Coverage) bool { return c.ReadAt.Equal(r.Clock.Now()) }), want)
}

func (r *rig) billed() (credits float64) {
	r.read(func(v *history.View) {
		for _, c := range v.Days() {
			for _, s := range v.Services(c.Date) {
				credits += s.Billed
			}
		}
	})
	return credits
}
