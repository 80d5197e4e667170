package chargeback

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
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
	price                            *cost.Price
	priceNotes                       []string
	hasUnpricedStorage, lacksAIPrice bool
}

func (l *ledger) of(h holder) *holding {
	held := l.holdings[h]
	if held == nil {
		held = &holding{}
		l.holdings[h] = held
	}
	return held
}

func (l *ledger) addCredits(date time.Time, day billedDay) {
	// Snowflake's rebate on cloud services is the account's, whichever service's row shows it.
	var cloud amount
	for _, s := range day.services {
		l.billed.add(amount{s.Billed, s.Billed * l.price.Of(s.Name)})
		cloud.add(amount{s.Billed - computeOf(s), (s.Billed - computeOf(s)) * l.price.Of(s.Name)})
	}
	byTeam := map[string]amount{}
	charge := func(to *amount, owner string, more amount) {
		sum := byTeam[owner]
		sum.add(more)
		to.add(more)
		byTeam[owner] = sum
	}
	for _, s := range day.services {
		price := l.price.Of(s.Name)
		for _, p := range day.parts[s.Name] {
			held, share := l.of(p.holder), ratio(p.cloud, day.cloudUsed)
			charge(&held.use, p.team, amount{p.compute, p.compute * price})
			charge(&held.idle, p.team, amount{p.idle, p.idle * price})
			charge(&held.cloud, p.team, amount{share * cloud.credits, share * cloud.money})
			held.isEstimated = held.isEstimated || p.isEstimated
		}
		l.lacksAIPrice = l.lacksAIPrice || (s.Billed > 0 && l.price.LacksAIPrice(s.Name))
	}
	if day.cloudUsed == 0 {
		charge(&l.of(holder{team: team.Unassigned, kind: KindOther}).cloud, team.Unassigned, cloud)
	}
	shown := Day{Date: date, Credits: map[string]float64{}, Money: map[string]float64{}}
	for name, sum := range byTeam {
		shown.Credits[name], shown.Money[name] = cost.Round(sum.credits), cost.Round(sum.money)
	}
	if l.price == nil {
		shown.Money = nil
	}
	l.days = append(l.days, shown)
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
