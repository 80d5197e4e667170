package chargeback

import (
	"math"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/workload"
	"github.com/snowgauge/snowgauge/internal/team"
)

const (
	// leastRest is more than the rounding by which Snowflake's hourly and daily views differ.
	leastRest = 0.0005
	// queryWeight divides a warehouse by the number of queries where these were too short to have credits.
	queryWeight = 1e-12
)

// holder is a team's stake in a warehouse, a service or a database. Only what is unassigned has a claim.
type holder struct {
	team, kind, name string
	claim            team.Claim
}

// part is a holder's credits in one day. Its cloud services are those used, before the rebate.
type part struct {
	holder
	compute, idle, cloud float64
	isEstimated          bool
}

// billedDay is a day's parts by service, which add up to each service's compute and cloud services.
type billedDay struct {
	services  []history.Service
	parts     map[string][]part
	cloudUsed float64
}

// computeOf is the part of a service's bill that is not cloud services.
func computeOf(s history.Service) float64 { return max(s.Compute, s.Billed-s.CloudServices) }

func (c *Charger) divide(v *history.View, date time.Time) billedDay {
	known := map[string][]part{cost.WarehouseService: c.warehouseParts(v, date)}
	for _, consumer := range history.CountOnce(v.Consumers(date), history.PrefersClaimed(c.owners)) {
		known[consumer.Service] = append(known[consumer.Service], part{
			holder: c.holderOf(KindService, consumer.Service, consumer.Claim()), compute: consumer.Credits,
		})
	}
	day := billedDay{services: v.Services(date), parts: map[string][]part{}}
	for _, s := range day.services {
		day.parts[s.Name], day.cloudUsed = fit(known[s.Name], s), day.cloudUsed+max(s.CloudServices, 0)
	}
	return day
}

func (c *Charger) holderOf(kind, name string, claim team.Claim) holder {
	if owner := c.owners.Of(claim); owner != team.Unassigned {
		return holder{team: owner, kind: kind, name: name}
	}
	return holder{team.Unassigned, kind, name, claim}
}

// fit scales parts down to a service's bill, since the hourly views may be ahead of it, and appends what they leave of it.
func fit(parts []part, s history.Service) []part {
	var compute, cloud float64
	for _, p := range parts {
		compute, cloud = compute+p.compute+p.idle, cloud+p.cloud
	}
	rest := part{holder: holder{team: team.Unassigned, kind: KindOther, name: s.Name}, compute: computeOf(s), cloud: max(s.CloudServices, 0)}
	wholeCompute, wholeCloud := whole(compute, rest.compute), whole(cloud, rest.cloud)
	for i := range parts {
		p := &parts[i]
		cloudShare := ratio(p.cloud, wholeCloud)
		if s.Name != cost.WarehouseService { // its consumers' cloud services are not known apart
			cloudShare = ratio(p.compute, wholeCompute)
		}
		scale := ratio(computeOf(s), wholeCompute)
		p.compute, p.idle, p.cloud = p.compute*scale, p.idle*scale, cloudShare*max(s.CloudServices, 0)
		rest.compute, rest.cloud = rest.compute-p.compute-p.idle, rest.cloud-p.cloud
	}
	return append(parts, rest)
}

// whole returns what known credits are a share of.
func whole(known, billed float64) float64 {
	if billed-known < leastRest {
		return known
	}
	return billed
}

func ratio(of, to float64) float64 {
	if to == 0 {
		return 0
	}
	return of / to
}

// warehouseParts gives queries to their teams. What a warehouse used besides goes to its owner, else along with its queries.
func (c *Charger) warehouseParts(v *history.View, date time.Time) []part {
	work := v.Charges(date)
	type sums struct{ weight, cloud, idle float64 }
	queries, shared := map[string]sums{}, map[string]sums{}
	weigh := func(w history.Work) float64 { return math.Abs(w.Credits) + queryWeight*float64(w.Queries) }
	for _, w := range work {
		queries[w.Warehouse] = sums{weight: queries[w.Warehouse].weight + weigh(w), cloud: queries[w.Warehouse].cloud + w.CloudServices}
	}
	var parts []part
	for _, w := range v.Warehouses(date, "") {
		owner := c.holderOf(KindQueries, w.Warehouse, team.Claim{Kind: team.Warehouse, Name: w.Warehouse})
		ran := queries[w.Warehouse]
		if cloud := max(w.CloudServices-ran.cloud, 0); owner.team == team.Unassigned && ran.weight > 0 {
			shared[w.Warehouse] = sums{ran.weight, cloud, w.Idle}
		} else {
			parts = append(parts, part{holder: owner, idle: w.Idle, cloud: cloud})
		}
	}
	for _, w := range work {
		besides := shared[w.Warehouse]
		share := ratio(weigh(w), besides.weight)
		parts = append(parts, part{c.holderOfWork(w), w.Credits, share * besides.idle, w.CloudServices + share*besides.cloud, w.Estimated > 0})
	}
	return parts
}

func (c *Charger) holderOfWork(w history.Work) holder {
	h := holder{team: c.owners.Queries.Owner(w.Warehouse, w.Workload, w.User, w.Role), kind: KindQueries, name: w.Warehouse}
	switch {
	case h.team != team.Unassigned:
	case w.Workload != "" && !strings.HasPrefix(w.Workload, workload.RolePrefix):
		h.claim = team.Claim{Kind: team.Workload, Name: w.Workload}
	case w.Role != "" && w.Role != "PUBLIC" && !workload.IsPersonal(w.Role):
		h.claim = team.Claim{Kind: team.Role, Name: w.Role}
	case w.User != "":
		h.claim = team.Claim{Kind: team.User, Name: w.User}
	default:
		h.claim = team.Claim{Kind: team.Warehouse, Name: w.Warehouse}
	}
	return h
}
