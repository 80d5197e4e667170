package backfill_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cli"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const oneDay = 24 * time.Hour

// march returns a day of that month, which began on a Sunday. Days below 1 are in February.
func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

// site is a config and a history, on which the command runs.
type site struct {
	t    *testing.T
	dir  string
	past *history.Account
}

func newSite(t *testing.T, settings, teams string) site {
	snowflake := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("Snowflake was contacted") }))
	t.Cleanup(snowflake.Close)
	s := site{t: t, dir: t.TempDir()}
	testkit.WriteFile(t, s.dir, "snowgauge.yml", fmt.Sprintf(`teams: [%s]
accounts: [{name: a, identifier: acme-prod, endpoint: '%s', user: u, password: p, role: r, warehouse: wh, suspend_warehouse: true, %s}]`,
		teams, snowflake.URL, settings))
	s.past = history.NewAccount(filepath.Join(s.dir, "data"), "a", "acme-prod.snowflakecomputing.com")
	return s
}

// wholeDay bills some credits of PIPE, and the compute of the hours.
func wholeDay(date time.Time, pipe float64, hours ...history.WarehouseHour) history.Day {
	metering := history.Service{Name: "WAREHOUSE_METERING"}
	for _, h := range hours {
		metering.Compute, metering.Billed = metering.Compute+h.Compute, metering.Billed+h.Compute
	}
	return history.Day{
		Coverage: history.Coverage{Date: date, ReadAt: date.Add(4 * oneDay), IsSettled: true},
		Services: []history.Service{{Name: "PIPE", Compute: pipe, Billed: pipe}, metering}, Hours: hours,
	}
}

func idle(warehouse string, hour int, credits float64) history.WarehouseHour {
	return history.WarehouseHour{Warehouse: warehouse, Hour: hour, Compute: credits, Idle: credits}
}

func (s site) put(days ...history.Day) {
	for _, d := range days {
		testkit.NoError(s.t, s.past.Put(s.t.Context(), d))
	}
}

func (s site) run(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, notes strings.Builder
	common := []string{"--config.file=" + filepath.Join(s.dir, "snowgauge.yml"), "--storage.path=" + filepath.Join(s.dir, "data"), "history", "backfill"}
	status = cli.Run(ctx, append(common, args...), &out, &notes)
	return status, out.String(), notes.String()
}

// samples holds values by series, without the labels that all have, and by time.
type samples map[string]map[time.Time]float64

// backfill also checks what promtool needs: that each series rises in time, and the last line.
func (s site) backfill(from time.Time, args ...string) (all samples, notes string) {
	s.t.Helper()
	status, text, notes := s.run(s.t.Context(), append(args, "--from="+from.Format(time.DateOnly), "--instance=i", "--out=-")...)
	text, isWhole := strings.CutSuffix(text, "# EOF\n")
	if status != 0 || !isWhole {
		s.t.Fatalf("status %d: %s", status, notes)
	}
	all, latest := samples{}, map[string]time.Time{}
	for line := range strings.Lines(text) {
		cut := strings.LastIndex(line, "} ")
		series, fields := strings.Replace(line[:cut+1], `account="a",instance="i",job="snowgauge"`, "", 1), strings.Fields(line[cut+1:])
		series = strings.TrimPrefix(strings.Replace(series, "{,", "{", 1), "snowflake_")
		at := time.Unix(testkit.Must(strconv.ParseInt(fields[1], 10, 64)), 0).UTC()
		if !at.After(latest[series]) {
			s.t.Fatalf("out of order: %s", line)
		} else if all[series] == nil {
			all[series] = map[time.Time]float64{}
		}
		all[series][at], latest[series] = testkit.Must(strconv.ParseFloat(fields[0], 64)), at
	}
	return all, notes
}

// daysOf lists the days of March on which a series has samples.
func (s samples) daysOf(series string) (days []int) {
	for day := 1; day <= 31; day++ {
		if _, has := s[series][march(day)]; has {
			days = append(days, day)
		}
	}
	return days
}
