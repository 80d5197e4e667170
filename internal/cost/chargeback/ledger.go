package chargeback

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/team"
)

// amount is not rounded yet.
type amount struct{ credits, money float64 }

func (a *amount) add(more amount) { a.credits, a.money = a.credits+more.credits, a.money+more.money }

// holding is a holder's parts of all days. A database has its storage in use.
type holding struct {
	use, idle, cloud amount
	terabyteMonths   float64
	isEstimated      bool
}

// ledger adds up days.
type ledger struct {
	// billed comes from the services and the storage, and not from the holdings that divide it.
	billed   amount
	holdings map[holder]*holding
	days     []Day
	// price is that of the last day.
	price *cost.Price
	hasUnpricedStorage bool
}

func (l *ledger) of(h holder) *holding {
	held := l.holdings[h]
	if held == nil {
		held = &holding{}
		l.holdings[h] = held
	}
	return held
}

func (l *ledger) priceOf(service string) float64 {
	if l.price == nil {
		return 0
	}
	return l.price.Of(service)
}

func (l *ledger) addCredits(date time.Time, day billedDay) {
	// Snowflake's rebate on cloud services is the account's, whichever service's row shows it.
	var cloud amount
	for _, s := range day.services {
		l.billed.add(amount{s.Billed, s.Billed * l.priceOf(s.Name)})
		cloud.add(amount{s.Billed - computeOf(s), (s.Billed - computeOf(s)) * l.priceOf(s.Name)})
	}
	byTeam := map[string]float64{}
	for _, s := range day.services {
		price := l.priceOf(s.Name)
		for _, p := range day.parts[s.Name] {
			held, share := l.of(p.holder), ratio(p.cloud, day.cloudUsed)
			held.use.add(amount{p.compute, p.compute * price})
			held.idle.add(amount{p.idle, p.idle * price})
			held.cloud.add(amount{share * cloud.credits, share * cloud.money})
			held.isEstimated = held.isEstimated || p.isEstimated
			byTeam[p.team] += p.compute + p.idle + share*cloud.credits
		}
	}
	if day.cloudUsed == 0 {
		l.of(holder{team: team.Unassigned, kind: KindOther}).cloud.add(cloud)
		byTeam[team.Unassigned] += cloud.credits
	}
	for name, credits := range byTeam {
		byTeam[name] = cost.Round(credits)
	}
	l.days = append(l.days, Day{date, byTeam})
}

func (l *ledger) addStorage(h holder, terabyteMonths float64) {
	held := l.of(h)
	held.terabyteMonths += terabyteMonths
	if l.price == nil || l.price.PerTerabyteMonth == nil {
		l.hasUnpricedStorage = true
		return
	}
	money := amount{money: terabyteMonths * *l.price.PerTerabyteMonth}
	held.use.add(money)
	l.billed.add(money)
}
