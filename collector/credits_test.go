package collector_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type by = map[string]float64

func TestCreditsAreTheSumsOfTheRows(t *testing.T) {
	// In the account's own zone it is still the 14th.
	r := newRig(t, "2026-03-15 02:30")
	r.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY
		(SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES, CREDITS_USED, CREDITS_ADJUSTMENT_CLOUD_SERVICES, CREDITS_BILLED)
		VALUES ('WAREHOUSE_METERING', '2026-03-15', 50, 8, 58, -5, 53), ('WAREHOUSE_METERING', '2026-03-14', 50, 3, 53, -3, 50)`)
	r.bill(`('PIPE', '2026-03-15', 0.1), ('PIPE', '2026-03-15', 0.1), ('pipe ', '2026-03-15', 0.1), ('PIPE', '2026-03-15', NULL),
		('PIPE', '2026-03-01', 0.000000007), ('PIPE', '2026-02-28', 1000), ('PIPE', NULL, 1000),
		(NULL, '2026-03-15', 2), ('', '2026-03-15', 0.5), ('NEW_IN_2027', '2026-03-14', 4),
		('CLOUD_SERVICES', '2026-03-15', -1.25), ('BACKUP', '2026-03-02', NULL), ('ONLY_LAST_MONTH', '2026-02-27', 9)`)
	r.start("thresholds: {services: {REPLICATION: 1}}")

	r.expectCredits("today", by{"WAREHOUSE_METERING": 53, "PIPE": 0.3, "UNKNOWN": 2.5, "NEW_IN_2027": 0, "CLOUD_SERVICES": -1.25, "BACKUP": 0, "REPLICATION": 0})
	r.expectCredits("yesterday", by{"WAREHOUSE_METERING": 50, "PIPE": 0, "UNKNOWN": 0, "NEW_IN_2027": 4, "CLOUD_SERVICES": 0, "BACKUP": 0, "REPLICATION": 0})
	r.expectCredits("month_to_date", by{"WAREHOUSE_METERING": 103, "PIPE": 0.300000007, "UNKNOWN": 2.5, "NEW_IN_2027": 4, "CLOUD_SERVICES": -1.25, "BACKUP": 0, "REPLICATION": 0})
	r.expect("snowflake_up", 1)
}

func TestFirstOfTheMonthWithNoRowsYetAndLateUsage(t *testing.T) {
	r := newRig(t, "2027-01-01 00:00")
	r.bill(`('PIPE', '2026-12-31', 9), ('PIPE', '2026-12-30', 100)`)
	r.start()
	r.expectCredits("today", by{"PIPE": 0})
	r.expectCredits("yesterday", by{"PIPE": 9})
	r.expectCredits("month_to_date", by{"PIPE": 0})

	r.Run("UPDATE SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY SET CREDITS_BILLED = 11 WHERE USAGE_DATE = '2026-12-31'")
	r.bill(`('PIPE', '2027-01-01', 0.5)`)
	r.runUntil("2027-01-01 01:00")
	r.expectCredits("today", by{"PIPE": 0.5})
	r.expectCredits("yesterday", by{"PIPE": 11})
	r.expectCredits("month_to_date", by{"PIPE": 0.5})
}

func TestMidnightPassesWithoutARefresh(t *testing.T) {
	r := newRig(t, "2026-04-30 23:00")
	r.bill(`('PIPE', '2026-04-30', 7), ('PIPE', '2026-04-29', 5)`)
	r.start()
	r.Stop()
	for _, step := range []struct {
		now, today, yesterday                 string
		wantToday, wantYesterday, wantMonthly by
	}{
		{"2026-04-30 23:59", "2026-04-30", "2026-04-29", by{"PIPE": 7}, by{"PIPE": 5}, by{"PIPE": 12}},
		{"2026-05-01 00:00", "2026-05-01", "2026-04-30", by{"PIPE": 0}, by{"PIPE": 7}, by{"PIPE": 0}},
		{"2026-05-01 01:00", "2026-05-01", "2026-04-30", by{"PIPE": 0}, by{"PIPE": 7}, by{"PIPE": 0}},
		// More than two intervals after the last read, an unread day is unknown, not unused.
		{"2026-05-01 01:01", "2026-05-01", "2026-04-30", nil, by{"PIPE": 7}, nil},
		{"2026-05-02 00:00", "2026-05-02", "2026-05-01", nil, nil, nil},
	} {
		r.Clock.Set(at(step.now))
		r.expectCredits("today", step.wantToday)
		r.expectCredits("yesterday", step.wantYesterday)
		r.expectCredits("month_to_date", step.wantMonthly)
		r.scrape().Expect(t, "snowflake_day_info", samples{
			`snowflake_day_info{account="a", day="` + step.today + `", period="today"}`:         1,
			`snowflake_day_info{account="a", day="` + step.yesterday + `", period="yesterday"}`: 1,
		})
	}
}

func TestAnyRowsAddUp(t *testing.T) {
	r := newRig(t, "2026-01-01 00:00")
	rapid.Check(t, func(rt *rapid.T) {
		r.Stop()
		r.Clock.Advance(time.Duration(rapid.IntRange(60, 20*24*60).Draw(rt, "minutes later")) * time.Minute)
		now := r.Clock.Now()
		// Expected sums are kept in whole billionths, so they are exact.
		sums := map[string]map[string]int64{"today": {}, "yesterday": {}, "month_to_date": {}}
		var rows []string
		for range rapid.IntRange(1, 30).Draw(rt, "rows") {
			service := rapid.SampledFrom([]string{"PIPE", "BACKUP", "X"}).Draw(rt, "service")
			daysAgo := rapid.IntRange(0, 35).Draw(rt, "days ago")
			billionths := rapid.Int64Range(-1e10, 1e13).Draw(rt, "billionths")
			date := now.Add(-time.Duration(daysAgo) * 24 * time.Hour)
			rows = append(rows, fmt.Sprintf("('%s', '%s', %.9f)", service, date.Format(time.DateOnly), float64(billionths)/1e9))
			for period, counts := range map[string]bool{"today": daysAgo == 0, "yesterday": daysAgo == 1, "month_to_date": date.Month() == now.Month()} {
				if counts {
					sums[period][service] += billionths
				}
			}
		}
		r.Run("DELETE FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY")
		r.bill(strings.Join(rows, ", "))
		r.start("thresholds: {services: {PIPE: 1, BACKUP: 1, X: 1}}", "collectors: {qli: {enabled: false}}")

		got := r.scrape()
		for period, byService := range sums {
			for _, service := range []string{"PIPE", "BACKUP", "X"} {
				series := fmt.Sprintf(`snowflake_service_billed_credits_%s{account="a", service_type=%q}`, period, service)
				want, _ := strconv.ParseFloat(fmt.Sprintf("%de-9", byService[service]), 64)
				if value, present := got[series]; !present || value != want {
					rt.Fatalf("at %s: %s = %v (present: %v), want %v", now, series, value, present, want)
				}
			}
		}
	})
}
