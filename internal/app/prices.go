package app

import (
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
)

// prices is what the account pays, day by day.
func (a *Account) prices(*history.View) cost.PriceList {
	return a.Exporter.Prices
}
