package app

import (
	"context"
	"slices"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/organization"
	"github.com/snowgauge/snowgauge/internal/fault"
)

// setPrices gives the account and its exporter the rates that any account of the config reads.
func (a *Account) setPrices(c *Config) {
	a.money = &organization.Account{Name: a.Config.Name, History: a.History, Configured: a.Config.Price(), Reads: a.Config.OrganizationReads()}
	var hasHistory bool
	hasHistory, a.money.Interval, _ = a.Config.History()
	a.money.UsesRates = hasHistory && slices.ContainsFunc(c.Accounts, func(other AccountConfig) bool {
		return slices.Contains(other.OrganizationReads(), cost.RatesCollector)
	})
	a.Exporter.Prices = a.money.PriceOn
}

// prices is what the account pays, day by day.
func (a *Account) prices(v *history.View) cost.PriceList { return a.money.Prices(v) }

// CheckMoney reports on the organization's rates and contract.
func (a *Account) CheckMoney(ctx context.Context, report fault.Report) {
	a.money.Check(ctx, a.Sync.Query, a.Clock.Now(), report)
}
