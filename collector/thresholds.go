package collector

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// maxThresholdRows is far above the number of services, and stops a wrong table from becoming series.
const maxThresholdRows = 1000

var (
	serviceThreshold = newDesc("snowflake_service_daily_threshold_credits", "Credits that a service may be billed in one UTC day, from the config or the thresholds table.", "service_type")
	rejectedRows     = newDesc("snowgauge_threshold_rows_rejected", "Rows of the thresholds table that are ignored; the log and `snowgauge check` name them.")
)

// defaultBurnLimit is what a 2X-Large of generation 1 burns in an hour.
const defaultBurnLimit = 32

// ThresholdsConfig says where an account's thresholds come from.
type ThresholdsConfig struct {
	Table      snowflake.Name     `yaml:"table"`
	Services   map[string]float64 `yaml:"services"`
	Warehouses warehouseNumbers   `yaml:"warehouses"`
	Burn       warehouseNumbers   `yaml:"burn_credits_per_hour"`

	// Services, Warehouses and Burn, once validated.
	limits, warehouseLimits, burnLimits limits
}

// Validate implements config.Validator.
func (c *ThresholdsConfig) Validate(report config.Report) {
	if c.Table != nil && len(c.Table) != 3 {
		report("table", "must be written in full, as DATABASE.SCHEMA.TABLE")
	}
	c.limits = limits{}
	for _, service := range slices.Sorted(maps.Keys(c.Services)) {
		if err := c.limits.addService(service, c.Services[service]); err != nil {
			report("services."+service, "%v", err)
		}
	}
	c.warehouseLimits = c.Warehouses.validate(report.Under("warehouses"))
	c.burnLimits = c.Burn.validate(report.Under("burn_credits_per_hour"))
}

// burnLimit leaves no warehouse without a limit, so that raising one's cannot unguard the others.
func (c ThresholdsConfig) burnLimit(warehouse string) float64 {
	return valueOr(thresholdFor(warehouse, c.burnLimits), defaultBurnLimit)
}

func (c ThresholdsConfig) ofService(service string, s snapshot) *float64 {
	return thresholdFor(service, c.limits, s.thresholds().Limits)
}

// keys returns every service name and pattern that has a threshold, in order.
func (c ThresholdsConfig) keys(s snapshot) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(c.limits)), maps.Keys(s.thresholds().Limits))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// services returns the set of services that have usage, this month or yesterday, or a threshold in their own name.
func (c ThresholdsConfig) services(s snapshot) map[string]bool {
	services, from := map[string]bool{}, firstExportedDay(s["credits"].LastSuccess)
	for service, days := range s.credits() {
		for d := range days {
			if d >= from {
				services[service] = true
			}
		}
	}
	for _, key := range c.keys(s) {
		if config.IsLiteral(key) {
			services[key] = true
		}
	}
	return services
}

// thresholdTable is what was read from the user's table.
type thresholdTable struct {
	Limits   limits   `json:"limits"`
	Rejected []string `json:"rejected"`
}

func (s snapshot) thresholds() thresholdTable { return valuesOf[thresholdTable](s, "thresholds") }

func thresholdsCollector(c ThresholdsConfig) collector {
	s := collector{
		name:     "thresholds",
		descs:    []*prometheus.Desc{serviceThreshold, rejectedRows},
		variant:  c.Table.SQL(),
		decode:   decodeAs[thresholdTable],
		collect:  c.collect,
		rejected: func(s snapshot) []string { return s.thresholds().Rejected },
		summary: func(s snapshot, _ time.Time) string {
			return fmt.Sprintf("%d from %s", len(s.thresholds().Limits), c.Table)
		},
	}
	if c.Table != nil {
		s.read = c.read
	}
	return s
}

func (c ThresholdsConfig) read(ctx context.Context, session *snowflake.Session, _ time.Time, _ snapshot) (any, error) {
	query := snowflake.Query{
		// The value column has two possible names, and asking which would be a second statement.
		SQL:   fmt.Sprintf("SELECT * FROM %s LIMIT %d", c.Table.SQL(), maxThresholdRows+1),
		Needs: c.Table.Needs("SELECT ON TABLE"),
	}
	table, rows := thresholdTable{Limits: limits{}}, 0
	err := session.Query(ctx, query, func(row snowflake.Row) error {
		column := "CREDITS_THRESHOLD"
		if !row.Has(column) {
			column = "CREDITS_BILLED"
		}
		if !row.Has("SERVICE_TYPE") || !row.Has(column) {
			return fmt.Errorf("%s needs the columns SERVICE_TYPE and CREDITS_BILLED (or CREDITS_THRESHOLD); rename them, or set thresholds.table to a view that does", c.Table)
		}
		if rows++; rows > maxThresholdRows {
			return fmt.Errorf("%s has more than the limit of %d rows; check thresholds.table", c.Table, maxThresholdRows)
		}
		service, value := row.Text("SERVICE_TYPE"), row.Text(column)
		if err := table.addRow(service, value); err != nil {
			table.Rejected = append(table.Rejected, fmt.Sprintf("row (%.60q, %.40q) of %s is ignored: %v", service, value, c.Table, err))
		}
		return nil
	})
	slices.Sort(table.Rejected)
	return table, err
}

func (t thresholdTable) addRow(service, value string) error {
	credits, err := config.ParseNumber(value)
	if err != nil {
		return err
	}
	return t.Limits.addService(service, credits)
}

func (c ThresholdsConfig) collect(s scrape) {
	for service := range c.services(s.snapshot) {
		s.gaugeIf(serviceThreshold, c.ofService(service, s.snapshot), service)
	}
	if !s.readAt.IsZero() {
		s.gauge(rejectedRows, float64(len(s.snapshot.thresholds().Rejected)))
	}
}
