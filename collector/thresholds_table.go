package collector

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// These are far above the numbers of services and of warehouses, and stop a wrong table from becoming series.
const (
	maxThresholdRows = 1000
	maxBurnRows      = 10_000
)

// thresholdTables is what was read from the user's tables.
type thresholdTables struct {
	Limits   limits   `json:"limits"`
	Burn     limits   `json:"burn,omitempty"`
	Rejected []string `json:"rejected"`
	// Empty names the tables that have no rows. Their limits are the last that they had.
	Empty []string `json:"empty,omitempty"`
}

func (s snapshot) thresholds() thresholdTables { return valuesOf[thresholdTables](s, "thresholds") }

// limitTable is a table of names and numbers.
type limitTable struct {
	name    snowflake.Name
	setting string
	// Of the value's columns, the last that the table has counts.
	keyColumn    string
	valueColumns []string
	maxRows      int
	add          func(into limits, key string, credits float64) error
}

func (c ThresholdsConfig) read(ctx context.Context, session *snowflake.Session, _ time.Time, before snapshot) (any, error) {
	last := before.thresholds()
	found := thresholdTables{Limits: last.Limits, Burn: last.Burn}
	for _, table := range []struct {
		limitTable
		kept *limits
	}{
		{limitTable{c.Table, "table", "SERVICE_TYPE", []string{"CREDITS_BILLED", "CREDITS_THRESHOLD"}, maxThresholdRows, limits.addService}, &found.Limits},
		{limitTable{c.BurnTable, "burn_table", "WAREHOUSE_NAME", []string{"CREDITS_PER_HOUR"}, maxBurnRows, limits.addWarehouse}, &found.Burn},
	} {
		if table.name == nil {
			continue
		}
		read, rejected, err := table.read(ctx, session)
		if err != nil {
			return nil, err
		}
		found.Rejected = append(found.Rejected, rejected...)
		// Dropping the last limits would resolve a breach that goes on.
		if len(read) > 0 {
			*table.kept = read
		} else if len(rejected) == 0 {
			found.Empty = append(found.Empty, table.name.String())
		}
	}
	slices.Sort(found.Rejected)
	return found, nil
}

// read also describes the rows that it cannot take.
func (t limitTable) read(ctx context.Context, session *snowflake.Session) (found limits, rejected []string, err error) {
	query := snowflake.Query{
		// The value's column may have several names, and asking which would be a second statement.
		SQL:   fmt.Sprintf("SELECT * FROM %s LIMIT %d", t.name.SQL(), t.maxRows+1),
		Needs: t.name.Needs("SELECT ON TABLE"),
	}
	found, rows := limits{}, 0
	err = session.Query(ctx, query, func(row snowflake.Row) error {
		columns := slices.DeleteFunc(slices.Clone(t.valueColumns), func(column string) bool { return !row.Has(column) })
		if !row.Has(t.keyColumn) || len(columns) == 0 {
			return t.wrongColumns()
		}
		if rows++; rows > t.maxRows {
			return fmt.Errorf("%s has more than the limit of %d rows; check thresholds.%s", t.name, t.maxRows, t.setting)
		}
		key, value := row.Text(t.keyColumn), row.Text(columns[len(columns)-1])
		credits, err := config.ParseNumber(value)
		if err == nil {
			err = t.add(found, key, credits)
		}
		if err != nil {
			rejected = append(rejected, fmt.Sprintf("row (%.60q, %.40q) of %s is ignored: %v", key, value, t.name, err))
		}
		return nil
	})
	return found, rejected, err
}

func (t limitTable) wrongColumns() error {
	value := t.valueColumns[0]
	if others := t.valueColumns[1:]; len(others) > 0 {
		value += " (or " + strings.Join(others, ", ") + ")"
	}
	return fmt.Errorf("%s needs the columns %s and %s; rename them, or set thresholds.%s to a view that does", t.name, t.keyColumn, value, t.setting)
}
