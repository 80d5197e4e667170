package collector

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Rows keep changing after they first appear, so whole days are read again each time.
// CREDITS_BILLED already includes the cloud-services adjustment.
const creditsSQL = `SELECT SERVICE_TYPE, USAGE_DATE, SUM(CREDITS_BILLED) AS CREDITS
FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY
WHERE USAGE_DATE >= CAST(? AS DATE)
GROUP BY SERVICE_TYPE, USAGE_DATE`

const usageViewer = "DATABASE ROLE SNOWFLAKE.USAGE_VIEWER"

var (
	creditsToday     = newDesc("snowflake_service_billed_credits_today", "Credits billed so far in the current UTC day."+cachedHelp, "service_type")
	creditsYesterday = newDesc("snowflake_service_billed_credits_yesterday", "Credits billed in the previous UTC day."+cachedHelp, "service_type")
	creditsMonth     = newDesc("snowflake_service_billed_credits_month_to_date", "Credits billed so far in the current UTC month."+cachedHelp, "service_type")
)

// creditDays holds billed credits by service and day.
type creditDays map[string]map[day]float64

func creditsSource(thresholds ThresholdsConfig) source {
	return source{
		name:    "credits",
		descs:   []*prometheus.Desc{creditsToday, creditsYesterday, creditsMonth},
		data:    func(s *snapshot) any { return &s.credits },
		read:    readCredits,
		collect: func(s scrape) { collectCredits(s, thresholds) },
		summary: func(s *snapshot, now time.Time) string {
			var today, month float64
			for service := range s.credits {
				today += s.credits.sum(service, dayAt(now, 0), dayAt(now, 0))
				month += s.credits.sum(service, monthStart(now), dayAt(now, 0))
			}
			return fmt.Sprintf("%.2f billed today and %.2f this month", today, month)
		},
	}
}

func readCredits(ctx context.Context, session *snowflake.Session, now time.Time, into *snapshot) error {
	from := min(monthStart(now), dayAt(now, -1))
	credits := creditDays{}
	into.credits = credits
	return session.Query(ctx, snowflake.Query{SQL: creditsSQL, Args: []any{string(from)}, Needs: []string{usageViewer}}, func(row snowflake.Row) error {
		date, err := row.Time("USAGE_DATE")
		if err != nil {
			return err
		}
		billed, err := row.Number("CREDITS")
		service := serviceLabel(row.Text("SERVICE_TYPE"))
		if credits[service] == nil {
			credits[service] = map[day]float64{}
		}
		credits[service][dayAt(date, 0)] += billed
		return err
	})
}

// sum includes both ends. It rounds to the view's nine decimals, so that
// floating-point error cannot lift a total over a threshold that it only equals.
func (c creditDays) sum(service string, from, to day) float64 {
	var billionths float64
	for d, credits := range c[service] {
		if from <= d && d <= to {
			billionths += math.Round(credits * 1e9)
		}
	}
	return billionths / 1e9
}

func collectCredits(s scrape, thresholds ThresholdsConfig) {
	today, yesterday := dayAt(s.now, 0), dayAt(s.now, -1)
	periods := []struct {
		desc     *prometheus.Desc
		from, to day
	}{{creditsToday, today, today}, {creditsYesterday, yesterday, yesterday}, {creditsMonth, monthStart(s.now), today}}

	for service := range thresholds.services(s.snapshot) {
		for _, period := range periods {
			if s.knows(period.from) {
				s.gauge(period.desc, s.snapshot.credits.sum(service, period.from, period.to), service)
			}
		}
	}
}
