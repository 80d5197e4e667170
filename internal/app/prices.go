package app

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
)

// prices is what the account pays, day by day.
func (a *Account) prices(*history.View) cost.PriceList {
	price := a.Exporter.Usage().Price
	return func(time.Time) *cost.Price { return price }
}
