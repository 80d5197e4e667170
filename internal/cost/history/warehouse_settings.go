package history

import (
	"context"

	"github.com/snowgauge/snowgauge/internal/state"
)

// WarehouseSettings is how a warehouse was set when it was last listed.
type WarehouseSettings struct {
	// Type is spelled as STANDARD or SNOWPARK_OPTIMIZED.
	Warehouse, Type string
	// Size counts from 1, an X-Small, and is 0 for none or an unknown one.
	Size, MinClusters int
	// PriceFactor is what its type and generation cost beside a standard warehouse of generation 1.
	PriceFactor float64
	// AutoSuspend is in seconds, and 0 for never.
	AutoSuspend int
	AutoResumes bool
}

// PutWarehouseSettings replaces those of all warehouses.
func (a *Account) PutWarehouseSettings(ctx context.Context, all []WarehouseSettings) error {
	return a.file.Update(ctx, func(tx *state.Tx) {
		tx.Exec("DELETE FROM warehouse_settings WHERE account = ?", a.name)
		state.Insert(tx, "warehouse_settings", all, func(s WarehouseSettings) []any {
			return []any{a.name, a.source, s.Warehouse, s.Type, s.Size, s.MinClusters, s.PriceFactor, s.AutoSuspend, s.AutoResumes}
		})
	})
}

// WarehouseSettings lists the warehouses by name.
func (v *View) WarehouseSettings() []WarehouseSettings {
	return rowsOf(v, func(s *WarehouseSettings) []any {
		return []any{&s.Warehouse, &s.Type, &s.Size, &s.MinClusters, &s.PriceFactor, &s.AutoSuspend, &s.AutoResumes}
	}, `SELECT warehouse, type, size, min_clusters, price_factor, auto_suspend, auto_resumes
		FROM warehouse_settings WHERE account = ? AND source = ? ORDER BY warehouse`, v.account.name, v.account.source)
}
