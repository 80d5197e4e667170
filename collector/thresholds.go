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

// ThresholdsConfig says where an account's daily thresholds come from.
type ThresholdsConfig struct {
	Table    snowflake.Name     `yaml:"table"`
	Services map[string]float64 `yaml:"services"`

	limits limits // Services, once validated
}

// Validate implements config.Validator.
func (c *ThresholdsConfig) Validate(report config.Report) {
	if c.Table != nil && len(c.Table) != 3 {
		report("table", "must be written in full, as DATABASE.SCHEMA.TABLE")
	}
	c.limits = limits{}
	for _, service := range slices.Sorted(maps.Keys(c.Services)) {
		if err := c.limits.add(service, c.Services[service]); err != nil {
			report("services."+service, "%v", err)
		}
	}
}

// keys returns every service name and pattern that has a threshold, in order.
func (c ThresholdsConfig) keys(s *snapshot) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(c.limits)), maps.Keys(s.thresholds.Limits))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// services returns the set of services that have usage or a threshold in their own name.
func (c ThresholdsConfig) services(s *snapshot) map[string]bool {
	services := map[string]bool{}
	for service := range s.credits {
		services[service] = true
	}
	for _, key := range slices.DeleteFunc(c.keys(s), isPattern) {
		services[key] = true
	}
	return services
}

// thresholdTable is what was read from the user's table.
type thresholdTable struct {
	Limits   limits   `json:"limits"`
	Rejected []string `json:"rejected"`
}

func thresholdsSource(c ThresholdsConfig) source {
	s := source{
		name:     "thresholds",
		descs:    []*prometheus.Desc{serviceThreshold, rejectedRows},
		variant:  c.Table.SQL(),
		data:     func(s *snapshot) any { return &s.thresholds },
		collect:  c.collect,
		rejected: func(s *snapshot) []string { return s.thresholds.Rejected },
		summary: func(s *snapshot, _ time.Time) string {
			return fmt.Sprintf("%d from %s", len(s.thresholds.Limits), c.Table)
		},
	}
	if c.Table != nil {
		s.read = c.read
	}
	return s
}

func (c ThresholdsConfig) read(ctx context.Context, session *snowflake.Session, _ time.Time, into *snapshot) error {
	query := snowflake.Query{
		// The value column has two possible names, and asking which would be a second statement.
		SQL: fmt.Sprintf("SELECT * FROM %s LIMIT %d", c.Table.SQL(), maxThresholdRows+1),
		Needs: []string{
			"USAGE ON DATABASE " + c.Table[:1].String(),
			"USAGE ON SCHEMA " + c.Table[:2].String(),
			"SELECT ON TABLE " + c.Table.String(),
		},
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
	into.thresholds = table
	return err
}

func (t thresholdTable) addRow(service, value string) error {
	credits, err := config.ParseNumber(value)
	if err != nil {
		return err
	}
	return t.Limits.add(service, credits)
}

func (c ThresholdsConfig) collect(s scrape) {
	for service := range c.services(s.snapshot) {
		if credits, found := thresholdFor(service, c.limits, s.snapshot.thresholds.Limits); found {
			s.gauge(serviceThreshold, credits, service)
		}
	}
	if !s.readAt.IsZero() {
		s.gauge(rejectedRows, float64(len(s.snapshot.thresholds.Rejected)))
	}
}
