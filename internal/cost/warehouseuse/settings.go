package warehouseuse

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/historysync"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// SettingsName is that of the read of Settings.
const SettingsName = "the settings of warehouses"

// sizes are spelled as by SHOW WAREHOUSES and QUERY_HISTORY. Each costs twice the one before.
var sizes = []string{"", "X-Small", "Small", "Medium", "Large", "X-Large", "2X-Large", "3X-Large", "4X-Large", "5X-Large", "6X-Large"}

// SizeName spells a size of the history for people.
func SizeName(size int) string { return sizes[size] }

// PriceFactor says what a warehouse costs beside a standard one of generation 1, from these columns of SHOW WAREHOUSES.
type PriceFactor func(kind, generation, resourceConstraint string) float64

// Settings needs no warehouse, and so is read each time: advice that has been followed soon vanishes.
func Settings(factor PriceFactor) historysync.Extra {
	return historysync.Extra{Name: SettingsName, Read: func(ctx context.Context, turn historysync.Turn) error {
		listed := map[string]history.WarehouseSettings{}
		query := snowflake.Query{SQL: "SHOW WAREHOUSES", NoWarehouse: true, Needs: []string{"MONITOR USAGE ON ACCOUNT"}}
		err := turn.Query(ctx, query, func(row snowflake.Row) error {
			if !row.Has("NAME") || !row.Has("AUTO_SUSPEND") { // or each would seem never to suspend
				return fmt.Errorf("%s lacks the column name or auto_suspend", query.SQL)
			}
			listed[row.Label("NAME")] = settingsOf(row, factor)
			return nil
		})
		if err != nil {
			return err
		}
		return turn.History.PutWarehouseSettings(context.WithoutCancel(ctx), slices.Collect(maps.Values(listed)))
	}}
}

func settingsOf(row snowflake.Row, factor PriceFactor) history.WarehouseSettings {
	text := func(column string) string { return strings.TrimPrefix(strings.TrimSpace(row.Text(column)), "null") } // as SHOW may spell NULL
	number := func(column string) int {
		number, _ := strconv.Atoi(text(column)) // NULL is 0
		return number
	}
	return history.WarehouseSettings{
		Warehouse: row.Label("NAME"), Type: cmp.Or(snowflake.ServiceKey(text("TYPE")), "STANDARD"),
		Size:        max(0, slices.IndexFunc(sizes, func(name string) bool { return strings.EqualFold(name, text("SIZE")) })),
		MinClusters: max(1, number("MIN_CLUSTER_COUNT")), PriceFactor: factor(text("TYPE"), text("GENERATION"), text("RESOURCE_CONSTRAINT")),
		AutoSuspend: number("AUTO_SUSPEND"), AutoResumes: !strings.EqualFold(text("AUTO_RESUME"), "false"),
	}
}
