package cost

import "time"

// Price is what credits and storage cost on one day.
type Price struct {
	Currency string
	// PerCredit holds for each service that ByService lacks.
	PerCredit float64
	ByService map[string]float64
	// PerTerabyteMonth is nil while storage has no price.
	PerTerabyteMonth *float64
}

// Of returns what a credit of a service type costs.
func (p *Price) Of(service string) float64 {
	if price, isOwn := p.ByService[service]; isOwn {
		return price
	}
	return p.PerCredit
}

// PriceList gives the price of a UTC day. It gives nil for all days or for none, and one currency for all.
type PriceList func(date time.Time) *Price
