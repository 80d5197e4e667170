// Package cost is what is known of an account's spending, for the messages and pages that show it.
package cost

import (
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/job"
)

// Account is a copy of one account's snapshot, read at Now.
type Account struct {
	Name string
	Now  time.Time
	// ReadAt is when the credits were read, and zero if never. IsStale says that this is over two intervals ago.
	ReadAt  time.Time
	IsStale bool

	Today, Yesterday Day
	// History holds the billed credits of the last 30 days up to today, oldest first, without those that are unknown.
	History []DayTotal
	// Month is nil while this month is unknown.
	Month *Month
	// Contract is nil unless this account reads one for its organization.
	Contract *Contract

	// Running lists the warehouses that are running, the highest burn first. RunningAt is when that was seen, and zero if never.
	Running   []Warehouse
	RunningAt time.Time
	// IsRunningStale says that Running is too old to be shown as current.
	IsRunningStale bool
	// Own is nil unless the credits of snowgauge's own warehouse are known.
	Own        *OwnCost
	Collectors []Collector

	// Burned holds, by warehouse, what the live polls saw it burn today and yesterday. Hours that are over
	// four hours old leave it once they are metered at as much or more. Nobody changes it.
	Burned map[string]Hourly
	// TopCauses is nil without a history.
	TopCauses TopCauses
}

// Hourly holds credits by the start of their hour, in Unix seconds.
type Hourly map[int64]float64

// AreThresholdsStale says that the thresholds table has not been read lately, so a breach may go unseen.
func (a Account) AreThresholdsStale() bool { return a.isStale("thresholds") }

// AreWarehousesStale says that the credits of warehouses have not been read lately, whatever ReadAt says of the services'.
func (a Account) AreWarehousesStale() bool { return a.isStale("warehouse_credits") }

func (a Account) isStale(collector string) bool {
	return slices.ContainsFunc(a.Collectors, func(s Collector) bool { return s.Name == collector && s.IsStale })
}

// Day is one UTC day.
type Day struct {
	// Date is written 2006-01-02.
	Date string
	// IsKnown is false where the gauges of billed credits are absent. Services then has only an estimate, if any.
	// HasRows says that Snowflake has reported any usage for the day.
	IsKnown, HasRows bool
	// Total is what is billed, without estimates.
	Total float64
	// Price is nil while there is none.
	Price *Price
	// Services has breaches first, then the highest share of a threshold, then the most credits.
	Services []Use
	// Warehouses has the most credits first, and none without any.
	Warehouses []Use
	// Consumers holds, by service type, the ten pipes, tables, tasks or the like with the most credits, the most first.
	// It has no entry for WAREHOUSE_METERING, nor for a service whose consumers are unknown, and is nil while it is stale.
	Consumers map[string][]Use
}

// Unbilled returns the estimated credits that Total lacks.
func (d Day) Unbilled() (credits float64) {
	for _, service := range d.Services {
		credits += service.Unmetered
	}
	return credits
}

// Money is what the services' credits cost, each at its own price, with what is estimated.
func (d Day) Money() (money float64) {
	for _, service := range d.Services {
		money += service.Credits * d.Price.Of(service.Name)
	}
	return money
}

// BilledMoney is what Total costs. Only warehouses have estimates.
func (d Day) BilledMoney() float64 { return d.Money() - d.Unbilled()*d.Price.Of(WarehouseService) }

// Use is the credits of a service, a warehouse or another consumer in one day.
type Use struct {
	Name string
	// Team is the `team` label of a warehouse, or of a consumer's database.
	Team    string
	Credits float64
	// Unmetered is the part of Credits that only the live polls have seen, which makes Credits an estimate.
	Unmetered float64
	Threshold *float64
	// IsThresholdInConfig says that the config names this service or warehouse, so that the thresholds table has no say.
	IsThresholdInConfig bool
	// Usual is what a service or a warehouse spends on that weekday, and nil in a young account.
	Usual *float64
}

// IsOver reports a breach.
func (u Use) IsOver() bool { return u.Threshold != nil && u.Credits > *u.Threshold }

// DayTotal is the credits billed on a date.
type DayTotal struct {
	Date    string
	Credits float64
}

// Month is the current UTC month, in credits.
type Month struct {
	ToDate           float64
	Forecast, Budget *float64
	// Money and ForecastMoney are what ToDate and Forecast cost, by the price of each service and day.
	Money, ForecastMoney float64
}

// Warehouse is one that is running.
type Warehouse struct {
	Name, Team, Size          string
	Clusters, Running, Queued int
	// Burn is in credits an hour, and nil while it is unknown. BurnLimit is nil until it has been read.
	Burn, BurnLimit *float64
	// IsRateUnknown says that Burn will stay nil or a guess until somebody acts.
	IsRateUnknown bool
	IsAdaptive    bool
}

// IsRunaway reports a burn above the limit.
func (w Warehouse) IsRunaway() bool {
	return w.Burn != nil && w.BurnLimit != nil && *w.Burn > *w.BurnLimit
}

// OwnCost is the credits of the warehouse that snowgauge uses.
type OwnCost struct {
	Warehouse        string
	Today, Yesterday float64
	// IsDedicated says that nothing else uses the warehouse, so that all of this is snowgauge's.
	IsDedicated bool
}

// Collector is how one collector is doing.
type Collector struct {
	Name string
	// ReadAt is zero if it has never succeeded. Duration is that of the last read.
	ReadAt                     time.Time
	Interval, MaxAge, Duration time.Duration
	// IsStale says that its values are older than MaxAge, or that there are none.
	IsStale bool
	// Problem is empty unless the last read failed. It and Hint hold no SQL text and no secret.
	Problem, Hint string
}

// NewCollector describes a collector by its last read.
func NewCollector(name string, last job.Result, interval, maxAge time.Duration, now time.Time) Collector {
	return Collector{
		Name: name, ReadAt: last.LastSuccess, Interval: interval, MaxAge: maxAge, Duration: last.Duration,
		IsStale: now.Sub(last.LastSuccess) > maxAge, Problem: last.Problem, Hint: last.Hint,
	}
}
