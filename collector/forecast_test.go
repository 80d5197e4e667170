package collector_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// billDaily bills a service on each day from first to last.
func (r *rig) billDaily(service, first, last string, credits func(time.Time) float64) {
	var rows []string
	for date := at(first + " 00:00"); !date.After(at(last + " 00:00")); date = date.AddDate(0, 0, 1) {
		rows = append(rows, fmt.Sprintf("('%s', '%s', %v)", service, date.Format(time.DateOnly), credits(date)))
	}
	r.bill(strings.Join(rows, ", "))
}

func always(credits float64) func(time.Time) float64 {
	return func(time.Time) float64 { return credits }
}

func TestUsualCreditsAreTheMedianOfTheWeekdayFromTheFirstBurst(t *testing.T) {
	r := newRig(t, "2026-03-02 23:00", "credits") // a Monday
	r.bill(`('PIPE', '2026-01-26', 1000), ('PIPE', '2026-02-02', 10), ('PIPE', '2026-02-09', 500), ('PIPE', '2026-02-16', 12), ('PIPE', '2026-02-23', 9), ('PIPE', '2026-02-23', 9),
		('PIPE', '2026-03-02', 70),
		('PIPE', '2026-02-01', 1), ('PIPE', '2026-02-08', 3), ('PIPE', '2026-02-22', 5), ('PIPE', '2026-03-01', 90),
		('PIPE', '2026-02-10', 6), ('PIPE', '2026-02-17', 6), ('PIPE', '2026-02-24', 6),
		('NEW', '2026-03-02', 8), ('ENDED', '2026-02-23', 8)`)
	r.start()
	r.expectSeries("snowflake_service_usual_credits_today", "service_type", by{"PIPE": (12 + 18) / 2, "NEW": 0})
	r.expectSeries("snowflake_service_usual_credits_yesterday", "service_type", by{"PIPE": (1 + 3) / 2, "NEW": 0})

	r.Stop()
	r.Clock.Set(at("2026-03-03 00:30"))
	r.expectSeries("snowflake_service_usual_credits_today", "service_type", by{"PIPE": 6, "NEW": 0})
	r.expectSeries("snowflake_service_usual_credits_yesterday", "service_type", by{"PIPE": 15, "NEW": 0})
	r.Clock.Set(at("2026-03-03 02:00"))
	r.expectSeries("snowflake_service_usual_credits_today", "service_type", nil)
	r.expectSeries("snowflake_month_forecast_credits", "", nil)
}

func TestForecastRepeatsTheLastWeek(t *testing.T) {
	r := newRig(t, "2026-03-18 09:00", "credits") // a Wednesday
	r.billDaily("WAREHOUSE_METERING", "2026-02-01", "2026-03-17", func(date time.Time) float64 {
		if weekday := date.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			return 20
		}
		return 100
	})
	r.billDaily("PIPE", "2026-03-11", "2026-03-17", always(10))
	r.bill(`('WAREHOUSE_METERING', '2026-03-18', 30), ('BACKUP', '2026-03-03', 500)`)
	r.start("monthly_budget_credits: 3000", "price_per_credit: 2.5", "currency: eur")

	// March 2026 has 22 weekdays and 9 days of weekend. The pipe runs from the 11th, and the backup was once.
	const forecast = 22*100 + 9*20 + 21*10 + 500
	r.expect("snowflake_month_forecast_credits", forecast)
	r.expect("snowflake_monthly_budget_credits", 3000)
	r.expectSeries("snowflake_credit_price", "currency", by{"EUR": 2.5})

	// Today has passed the 110 that were expected of it.
	r.bill(`('WAREHOUSE_METERING', '2026-03-18', 100)`)
	r.runUntil("2026-03-18 10:00")
	r.expect("snowflake_month_forecast_credits", forecast+20)
}

func TestForecastAtTheEndsOfAMonth(t *testing.T) {
	r := newRig(t, "2026-03-31 23:00", "credits")
	r.billDaily("PIPE", "2026-03-01", "2026-03-31", always(10))
	r.start()
	r.expect("snowflake_month_forecast_credits", 310)
	r.runUntil("2026-04-01 00:00")
	r.expect("snowflake_month_forecast_credits", 300)
	r.expectSeries("snowflake_monthly_budget_credits", "", nil)
	r.expectSeries("snowflake_credit_price", "", nil)
}

func TestANewAccountHasAForecastButNoHabits(t *testing.T) {
	r := newRig(t, "2026-03-10 12:00", "credits")
	r.bill(`('PIPE', '2026-03-10', 4)`)
	r.start()
	r.expect("snowflake_month_forecast_credits", 22*4)

	r.bill(`('PIPE', '2026-03-09', 8)`)
	r.runUntil("2026-03-10 13:00")
	r.expect("snowflake_month_forecast_credits", 23*8)
	r.expectSeries("snowflake_service_usual_credits_today", "service_type", nil)
}
