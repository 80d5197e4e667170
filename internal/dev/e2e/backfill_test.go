package e2e_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

const backfillDay = 24 * time.Hour

// backfillData has five warehouses, so that their oldest days get few samples. Nothing is spent in the hours that a
// backfill leaves out, so its last samples must equal the live ones. The account is as old as the backfill is long.
const backfillData = `
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY
  (WAREHOUSE_ID, WAREHOUSE_NAME, START_TIME, END_TIME, CREDITS_USED, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES, CREDITS_ATTRIBUTED_COMPUTE_QUERIES)
SELECT id, name, began, DATEADD(HOUR, 1, began), credits, credits, 0, 0 FROM (
  SELECT id, name, DATEADD(HOUR, -n - 1, DATE_TRUNC(HOUR, DATEADD(MINUTE, -185, CURRENT_TIMESTAMP()))) AS began, id * (1 + (n * 7 + id) % 11) / 8 AS credits
  FROM (SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 2200)))
  CROSS JOIN (SELECT * FROM (VALUES (1, 'FIN_A'), (2, 'FIN_B'), (3, 'ETL'), (4, 'BI'), (5, 'say "a\\b"')) AS w (id, name))
) WHERE began >= DATEADD(DAY, -89, CURRENT_DATE());
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_BILLED)
SELECT 'WAREHOUSE_METERING', TO_DATE(START_TIME), SUM(CREDITS_USED), SUM(CREDITS_USED) FROM SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY GROUP BY 2;
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_BILLED)
SELECT 'PIPE', DATEADD(DAY, -n - 2, CURRENT_DATE()), 3 + n % 5, 3 + n % 5 FROM (SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 88)))`

// backfillSpend is a row of Snowflake's views.
type backfillSpend struct {
	began, hours             int64
	service, warehouse, team string
	credits                  float64
}

// backfilled is a Prometheus that has imported a backfill, and scrapes the snowgauge that wrote it.
type backfilled struct {
	dashboardViewer
	from, until, firstScrape time.Time
	spends                   []backfillSpend
}

func backfillSpends(account *testkit.Sandbox) (spends []backfillSpend) {
	for _, row := range account.MustExec(`
		SELECT DATE_PART(EPOCH_SECOND, START_TIME) AS BEGAN, 1 AS HOURS, 'WAREHOUSE_METERING' AS SERVICE, WAREHOUSE_NAME AS NAME, CREDITS_USED AS CREDITS,
		  IFF(WAREHOUSE_NAME LIKE 'FIN%', 'finance', 'unassigned') AS TEAM
		FROM SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY
		UNION ALL SELECT DATE_PART(EPOCH_SECOND, USAGE_DATE::TIMESTAMP_NTZ), 24, SERVICE_TYPE, '', CREDITS_BILLED, 'unassigned'
		FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY WHERE SERVICE_TYPE = 'PIPE'`) {
		number := func(column string) float64 { return testkit.Must(strconv.ParseFloat(fmt.Sprint(row[column]), 64)) }
		spends = append(spends, backfillSpend{
			int64(number("BEGAN")), int64(number("HOURS")),
			fmt.Sprint(row["SERVICE"]), fmt.Sprint(row["NAME"]), fmt.Sprint(row["TEAM"]), number("CREDITS"),
		})
	}
	return spends
}

// spending returns what a series stands for between two times.
func (b backfilled) spending(series model.Metric) func(from, until time.Time) float64 {
	matches := func(label model.LabelName, value string) bool {
		return series[label] == "" || string(series[label]) == value
	}
	byHour := map[int64]float64{}
	for _, s := range b.spends {
		if matches("service_type", s.service) && matches("warehouse", s.warehouse) && matches("team", s.team) {
			for hour := range s.hours {
				byHour[s.began+3600*hour] += s.credits / float64(s.hours)
			}
		}
	}
	return func(from, until time.Time) (credits float64) {
		for hour := from.Unix(); hour < until.Unix(); hour += 3600 {
			credits += byHour[hour] * float64(min(until.Unix()-hour, 3600)) / 3600
		}
		return credits
	}
}

// backfillImport does what the command tells its user to, with a Prometheus that has begun to scrape.
func backfillImport(t *testing.T) (b backfilled) {
	dir, account, program := t.TempDir(), testkit.StartSandbox(t, sandbox.Options{}), plainSnowgaugeBinary(t)
	// The live poll would add snowgauge's own warehouse, which the views here do not meter.
	serveConfigure(t, dir, account, "monthly_budget_credits: 0.01, collectors: {warehouses: {enabled: false}}")
	config := string(testkit.Must(os.ReadFile(filepath.Join(dir, "snowgauge.yml"))))
	testkit.WriteFile(t, dir, "snowgauge.yml", config+"\nteams: [{name: finance, warehouses: ['FIN_*'], monthly_budget_credits: 0.01}]")
	account.Run(backfillData)
	b.spends = backfillSpends(account)
	runProgram(t, dir, nil, program, "history", "sync")
	b.instance, b.from = "replica-0", time.Now().UTC().Truncate(backfillDay).AddDate(0, 0, -89)

	var report struct {
		Until     time.Time
		Retention string
		Command   string `json:"import_command"`
	}
	testkit.NoError(t, json.Unmarshal([]byte(runProgram(t, dir, nil, program, "history", "backfill", "--json", "--from="+b.from.Format(time.DateOnly),
		"--instance="+b.instance, "--label=site=zürich", "--label=team=platform", "--out=the past.om")), &report))
	b.until = report.Until

	e := exporterStartProgram(t, program, dir, nil)
	e.awaitBurst()
	rig, port := alertingRig{t: t, workspace: demo.Workspace{Dir: t.TempDir()}}, unusedPorts(t, 1)[0]
	testkit.NoError(t, os.Mkdir(filepath.Join(rig.workspace.Dir, "examples"), 0o700))
	testkit.WriteFile(t, filepath.Join(rig.workspace.Dir, "examples"), "prometheus.yml", fmt.Sprintf(`
rule_files: [%q]
scrape_configs:
  - {job_name: snowgauge, scrape_interval: 1s, honor_labels: true, static_configs: [{targets: [%q], labels: {instance: %s, site: zürich, team: platform}}]}
`, testkit.Must(filepath.Abs(checkoutDir+"/mixin/dist/alerts.yml")), strings.TrimPrefix(e.url, "http://"), b.instance))
	prometheus := demo.Prometheus(toolPath(t, tools.Prometheus), port)
	b.prometheus, b.firstScrape = port.URL(), time.Now()
	running := rig.start(prometheus)
	runProgram(t, dir, []string{"PATH=" + filepath.Dir(toolPath(t, tools.Promtool))}, "/bin/sh", "-c", report.Command)
	testkit.Await(t, "a scrape", func() bool {
		b.at = time.Now()
		return len(b.instant(t, "snowflake_team_credits_month_to_date")) > 0
	})
	running.Stop()
	runProgram(t, dir, nil, "/bin/sh", "-c", `mv blocks/* "$0"`, filepath.Join(rig.workspace.Dir, "data", "prometheus"))
	prometheus.Args = append(prometheus.Args, "--storage.tsdb.retention.time="+report.Retention)
	rig.start(prometheus) // b.at stays, so what is live has outlasted the import.
	return b
}

func TestBackfillGivesTheDashboardsNinetyDays(t *testing.T) {
	t.Parallel()
	b := backfillImport(t)
	panels := map[string]dashboardPanel{}
	for _, file := range dashboardFiles(t) {
		for _, panel := range file.Panels {
			panels[strings.TrimPrefix(file.Title, "Snowflake / ")+": "+panel.Title] = panel
		}
	}
	sinceMidnight := func(at time.Time) time.Time { return at.Truncate(backfillDay) }
	sinceTheFirst := func(at time.Time) time.Time { return time.Date(at.Year(), at.Month(), 1, 0, 0, 0, 0, time.UTC) }

	t.Run("a bar has its day's credits", func(t *testing.T) {
		for title, series := range map[string]int{
			"Cost: Credits by day and service": 2, "Cost: Credits by day and warehouse": 5, "Warehouses and queries: Credits by day": 5,
		} {
			step := time.Duration(testkit.Must(model.ParseDuration(panels[title].Interval)))
			b.expectGraph(t, panels[title].Targets[0].Expr, series, step, func(at time.Time) (time.Time, time.Time) { return at, at.Add(backfillDay) })
		}
	})
	t.Run("a running total has no hole", func(t *testing.T) {
		for _, graph := range []struct {
			title  string
			series int
			since  func(time.Time) time.Time
			// step is one that Grafana takes for 90 days: 2 or 3 hours, by the panel's width.
			step time.Duration
		}{
			{"Cost: Credits through the day", 2, sinceMidnight, 2 * time.Hour},
			{"Cost: The month against its budget", 1, sinceTheFirst, 2 * time.Hour},
			{"Warehouses and queries: Credits through the day", 5, sinceMidnight, 3 * time.Hour},
		} {
			b.expectGraph(t, panels[graph.title].Targets[0].Expr, graph.series, graph.step, b.runningTotal(graph.since))
		}
		// A team's day is divided as a whole, so it is exact only at the day's end.
		atDaysEnd := b
		atDaysEnd.from = b.from.Add(backfillDay - time.Minute)
		atDaysEnd.expectGraph(t, panels["Cost: Teams through the month"].Targets[0].Expr, 2, backfillDay, b.runningTotal(sinceTheFirst))
	})
	t.Run("every graph of credits spans the import and the gap", func(t *testing.T) {
		for _, title := range []string{"Cost: The month against its budget", "Cost: Teams through the month", "Warehouses and queries: Credits through the day"} {
			for _, target := range panels[title].Targets {
				b.expectEveryPoint(t, target.Expr, b.from, 2*time.Hour)
				b.expectEveryPoint(t, target.Expr, b.at.Add(-6*time.Hour), 30*time.Second)
			}
		}
	})
	t.Run("a plain query has every point", func(t *testing.T) {
		b := b
		b.at = b.until.Add(-time.Second)
		b.expectEveryPoint(t, "sum(snowflake_service_billed_credits_today)", b.from, 17*time.Minute)
		b.expectEveryPoint(t, "snowflake_warehouse_used_credits_today", b.at.Add(-backfillDay), time.Minute)
		b.expectEveryPoint(t, "snowflake_warehouse_used_credits_today", b.from, 3*time.Hour)
	})
	t.Run("the live series go on from the imported ones", b.expectNoStep)
	t.Run("no alert is about the past", b.expectNoAlerts)
}

// runningTotal gives the times that a point sums up: to the end of the 5 minutes of the latest sample.
func (b backfilled) runningTotal(since func(time.Time) time.Time) func(time.Time) (from, until time.Time) {
	return func(at time.Time) (time.Time, time.Time) {
		if !at.Before(b.until) && at.Before(b.firstScrape) {
			at = b.until.Add(-time.Second)
		}
		return since(at), at.Truncate(5 * time.Minute).Add(5 * time.Minute)
	}
}

// expectGraph takes a point that is missing as 0, as a stacked graph does.
func (b backfilled) expectGraph(t *testing.T, expr string, wantSeries int, step time.Duration, sums func(at time.Time) (from, until time.Time)) {
	t.Helper()
	graph := b.graphSince(t, expr, b.from, step)
	if len(graph) != wantSeries {
		t.Fatalf("%s has %d series, want %d", expr, len(graph), wantSeries)
	}
	for _, series := range graph {
		points, spent := map[int64]float64{}, b.spending(series.Metric)
		for _, point := range series.Values {
			points[point.Timestamp.Unix()] = float64(point.Value)
		}
		for at := b.from; at.Before(b.at); at = at.Add(step) {
			if got, want := points[at.Unix()], spent(sums(at)); math.Abs(got-want) > 1e-6 {
				t.Fatalf("%s of %s is %v at %s, want %v", series.Metric, expr, got, at, want)
			}
		}
	}
}

func (b backfilled) expectEveryPoint(t *testing.T, expr string, start time.Time, step time.Duration) {
	t.Helper()
	graph, want := b.graphSince(t, expr, start, step), int(b.at.Sub(start)/step)+1
	if len(graph) == 0 {
		t.Errorf("%s has no series", expr)
	}
	for _, series := range graph {
		if len(series.Values) != want {
			t.Errorf("%s of %s has %d of %d points", series.Metric, expr, len(series.Values), want)
		}
	}
}

func (b backfilled) expectNoStep(t *testing.T) {
	imported := b.dashboardViewer
	imported.at = b.until.Add(-time.Second)
	var names []string
	b.get(t, "label/__name__/values", url.Values{"end": {b.until.Add(-backfillDay).Format(time.RFC3339)}}, &names)
	if len(names) != 19 {
		t.Errorf("the import has the gauges %v", names)
	}
	for _, name := range names {
		liveName := name
		if imported.at.Day() != b.at.UTC().Day() { // Midnight is in the gap.
			if liveName = strings.Replace(name, "_today", "_yesterday", 1); liveName == name {
				continue
			}
		}
		last, live := imported.instant(t, name), b.instant(t, liveName)
		for _, got := range last {
			got.Metric[model.MetricNameLabel] = model.LabelValue(liveName)
			i := slices.IndexFunc(live, func(s *model.Sample) bool { return s.Metric.Equal(got.Metric) })
			if i < 0 && got.Metric["service_type"] == "PIPE" && b.at.UTC().Day() <= 2 {
				continue // It has spent nothing in the new month.
			}
			if i < 0 || math.Abs(float64(got.Value-live[i].Value)) > 1e-6 {
				t.Errorf("the import ends with %v, and live there is %v", got, live)
			}
		}
		if len(last) < len(live) || len(live) == 0 {
			t.Errorf("the import ends with %v, and live there is %v", last, live)
		}
	}
}

// expectNoAlerts asks just before the first scrape, when the import is all there is.
func (b backfilled) expectNoAlerts(t *testing.T) {
	firing := func(at time.Time) (names []string) {
		viewer := b.dashboardViewer
		viewer.at = at
		for _, rule := range b.rules(t) {
			if len(viewer.instant(t, rule.Query)) > 0 {
				names = append(names, rule.Name)
			}
		}
		return names
	}
	if got, without := firing(b.firstScrape), firing(b.from.Add(-backfillDay)); !slices.Equal(got, without) {
		t.Errorf("%v would fire, and without any samples %v", got, without)
	}
	if then := firing(b.until.Add(-2 * backfillDay)); !slices.Contains(then, "SnowflakeBudgetSpent") {
		t.Errorf("the past has no breach that could be told: %v", then)
	}
}
