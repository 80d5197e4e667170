package collector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Credits are attributed to queries up to 6 hours after an hour's end, and until then all of it would look idle.
// They never are on an adaptive warehouse, where IDLE stays NULL.
const warehouseCreditsSQL = `SELECT WAREHOUSE_NAME, TO_DATE(START_TIME) AS USED_ON,
  SUM(CREDITS_USED) AS USED,
  SUM(CREDITS_USED_CLOUD_SERVICES) AS CLOUD_SERVICES,
  SUM(IFF(START_TIME <= {7h ago}, GREATEST(CREDITS_USED_COMPUTE - CREDITS_ATTRIBUTED_COMPUTE_QUERIES, 0), NULL)) AS IDLE,
  MAX(IFF(CREDITS_USED > 0, START_TIME, NULL)) AS LAST_HOUR
FROM SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY
WHERE START_TIME >= CAST(? AS TIMESTAMP_LTZ)
GROUP BY 1, 2`

const (
	// cloudServicesOnly is the pseudo warehouse of what ran on none.
	cloudServicesOnly = "CLOUD_SERVICES_ONLY"
	// recentUse is how long after its last credits a warehouse is looked for in SHOW.
	recentUse = 24 * time.Hour
)

var (
	warehouseUsed = periods{
		newWarehouseDesc("snowflake_warehouse_used_credits_today", "Credits used so far in the current UTC day."+cachedHelp),
		newWarehouseDesc("snowflake_warehouse_used_credits_yesterday", "Credits used in the previous UTC day."+cachedHelp),
		newWarehouseDesc("snowflake_warehouse_used_credits_month_to_date", "Credits used so far in the current UTC month."+cachedHelp),
	}
	warehouseIdle = periods{
		yesterday: newWarehouseDesc("snowflake_warehouse_idle_credits_yesterday", "Compute credits of the previous UTC day that no query used."+cachedHelp),
		month:     newWarehouseDesc("snowflake_warehouse_idle_credits_month_to_date", "Compute credits of the current UTC month that no query used."+cachedHelp),
	}
	warehouseCloud = periods{
		yesterday: newWarehouseDesc("snowflake_warehouse_cloud_services_credits_yesterday", "Cloud-services credits used in the previous UTC day."+cachedHelp),
		month:     newWarehouseDesc("snowflake_warehouse_cloud_services_credits_month_to_date", "Cloud-services credits used so far in the current UTC month."+cachedHelp),
	}
	ownCredits = periods{
		today:     newDesc("snowgauge_own_credits_today", "Credits of snowgauge's warehouse so far in the current UTC day."+cachedHelp, "warehouse", "dedicated"),
		yesterday: newDesc("snowgauge_own_credits_yesterday", "Credits of snowgauge's warehouse in the previous UTC day."+cachedHelp, "warehouse", "dedicated"),
	}
	warehouseThreshold = newWarehouseDesc("snowflake_warehouse_daily_threshold_credits", "Credits that a warehouse may use in one UTC day, from the config.")
)

// warehouseUse is the credits of every warehouse that has had one name.
type warehouseUse struct {
	Used  daily `json:"used"`
	Cloud daily `json:"cloud"`
	// Idle is empty where Snowflake has attributed nothing.
	Idle daily `json:"idle"`
	// LastHour is the start of the latest hour with credits.
	LastHour time.Time `json:"last_hour"`
}

func (s snapshot) warehouseCredits() map[string]warehouseUse {
	return valuesOf[map[string]warehouseUse](s, "warehouse_credits")
}

func warehouseCreditsCollector(a *Account) collector {
	return collector{
		name: "warehouse_credits",
		descs: []*prometheus.Desc{
			warehouseUsed.today, warehouseUsed.yesterday, warehouseUsed.month, warehouseIdle.yesterday, warehouseIdle.month,
			warehouseCloud.yesterday, warehouseCloud.month, ownCredits.today, ownCredits.yesterday, warehouseThreshold, warehouseDay,
		},
		decode:  decodeAs[map[string]warehouseUse],
		read:    readWarehouseCredits,
		collect: func(s scrape) { collectWarehouseCredits(s, a) },
		summary: func(s snapshot, _ time.Time) string {
			return fmt.Sprintf("%d with credits this month or yesterday", len(s.warehouseCredits()))
		},
	}
}

func readWarehouseCredits(ctx context.Context, session *snowflake.Session, now time.Time, _ snapshot) (any, error) {
	query := snowflake.Query{
		SQL:   withTimes(warehouseCreditsSQL, now),
		Args:  []any{firstExportedDay(now).midnight()},
		Needs: []string{usageViewer},
	}
	uses := map[string]warehouseUse{}
	return uses, session.Query(ctx, query, func(row snowflake.Row) error {
		name := labelOf(row, "WAREHOUSE_NAME")
		use, seen := uses[name]
		if !seen {
			use = warehouseUse{Used: daily{}, Cloud: daily{}, Idle: daily{}}
		}
		date, err := row.Time("USED_ON")
		for column, days := range map[string]daily{"USED": use.Used, "CLOUD_SERVICES": use.Cloud, "IDLE": use.Idle} {
			credits, numberErr := numberOf(row, column)
			if err = errors.Join(err, numberErr); credits != nil {
				days[dayAt(date, 0)] += *credits
			}
		}
		if hour, isNull := row.Time("LAST_HOUR"); isNull == nil {
			use.LastHour = clock.Later(use.LastHour, hour)
		}
		uses[name] = use
		return err
	})
}

// isRecent reports whether SHOW ought to know the warehouse. It never lists Snowflake's own.
func (u warehouseUse) isRecent(name string, now time.Time) bool {
	isSnowflakes := name == cloudServicesOnly || name == unknownName || strings.HasPrefix(name, "COMPUTE_SERVICE_WH") || strings.HasPrefix(name, "SYSTEM$")
	return !isSnowflakes && now.Sub(u.LastHour) <= recentUse
}

// meteredWarehouses returns those that have usage, or a threshold in their own name.
func meteredWarehouses(s snapshot, thresholds limits) []string {
	var names []string
	for name := range s.warehouseCredits() {
		names = append(names, name)
	}
	for key := range thresholds {
		isKey := func(name string) bool { return strings.ToUpper(name) == key }
		if !config.IsLiteral(key) || slices.ContainsFunc(names, isKey) {
			continue
		}
		name := key
		for listed := range s.warehouses().Listed {
			if isKey(listed) {
				name = max(name, listed) // Snowflake's own spelling, which its first credits will have
			}
		}
		names = append(names, name)
	}
	return names
}

func collectWarehouseCredits(s scrape, a *Account) {
	uses := s.snapshot.warehouseCredits()
	for _, name := range meteredWarehouses(s.snapshot, a.Thresholds.warehouseLimits) {
		use, team := uses[name], s.teams.of(name)
		s.gaugePeriods(warehouseUsed, use.Used, name, team)
		s.gaugePeriods(warehouseCloud, use.Cloud, name, team)
		if len(use.Idle) > 0 && name != cloudServicesOnly {
			s.gaugePeriods(warehouseIdle, use.Idle, name, team)
		}
		if threshold := thresholdFor(name, a.Thresholds.warehouseLimits); threshold != nil {
			s.gauge(warehouseThreshold, *threshold, name, team)
			s.gaugeDays(warehouseDay, use.Used, threshold, name, team)
		}
	}
	if a.Warehouse != nil {
		s.gaugePeriods(ownCredits, uses[a.Warehouse[0]].Used, a.Warehouse[0], strconv.FormatBool(a.SuspendWarehouse))
	}
}
