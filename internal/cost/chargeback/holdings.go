package chargeback

import (
	"strings"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/workload"
	"github.com/snowgauge/snowgauge/internal/team"
)

// holder is a team's stake in a warehouse, a service or a database. Only what is unassigned has a claim.
type holder struct {
	team, kind, name string
	claim            team.Claim
}

// holding is a holder's parts of all days. A database has its storage in use.
type holding struct {
	team             string
	use, idle, cloud amount
	terabyteMonths   float64
	isEstimated      bool
}

type runnerOn struct {
	warehouse string
	history.Runner
}

// holdings finds whose something is.
type holdings struct {
	owners   *team.Owners
	byHolder map[holder]*holding
	// runners spares asking the claims again on each day.
	runners map[runnerOn]*holding
}

func newHoldings(owners *team.Owners) holdings {
	return holdings{owners, map[holder]*holding{}, map[runnerOn]*holding{}}
}

func (all holdings) of(h holder) *holding {
	if all.byHolder[h] == nil {
		all.byHolder[h] = &holding{team: h.team}
	}
	return all.byHolder[h]
}

func (all holdings) ofClaim(kind, name string, claim team.Claim) *holding {
	if owner := all.owners.Of(claim); owner != team.Unassigned {
		return all.of(holder{team: owner, kind: kind, name: name})
	}
	return all.of(holder{team.Unassigned, kind, name, claim})
}

func (all holdings) ofWork(w *history.Work) *holding {
	key := runnerOn{w.Warehouse, w.Runner}
	held := all.runners[key]
	if held == nil {
		h := holder{team: all.owners.Queries.Owner(w.Warehouse, w.Workload, w.User, w.Role), kind: KindQueries, name: w.Warehouse}
		if h.team == team.Unassigned {
			h.claim = claimOn(key)
		}
		held = all.of(h)
		all.runners[key] = held
	}
	return held
}

// claimOn proposes the most telling claim on a runner.
func claimOn(r runnerOn) team.Claim {
	switch {
	case r.Workload != "" && !strings.HasPrefix(r.Workload, workload.RolePrefix):
		return team.Claim{Kind: team.Workload, Name: r.Workload}
	case r.Role != "" && r.Role != "PUBLIC" && !workload.IsPersonal(r.Role):
		return team.Claim{Kind: team.Role, Name: r.Role}
	case r.User != "":
		return team.Claim{Kind: team.User, Name: r.User}
	}
	return team.Claim{Kind: team.Warehouse, Name: r.warehouse}
}
