package history

import (
	"slices"

	"github.com/snowgauge/snowgauge/internal/team"
)

// CountOnce keeps one of each service's two breakdowns: that by users if it has users and they weigh as much, else that by objects.
func CountOnce(consumers []Consumer, weigh func(Consumer) float64) []Consumer {
	hasUsers, usersLead := map[string]bool{}, map[string]float64{}
	for _, c := range consumers {
		if c.Kind == KindUser {
			hasUsers[c.Service], usersLead[c.Service] = true, usersLead[c.Service]+weigh(c)
		} else {
			usersLead[c.Service] -= weigh(c)
		}
	}
	return slices.DeleteFunc(slices.Clone(consumers), func(c Consumer) bool {
		return (c.Kind == KindUser) != (hasUsers[c.Service] && usersLead[c.Service] >= 0)
	})
}

// PrefersUsers weighs for CountOnce.
func PrefersUsers(Consumer) float64 { return 0 }

// PrefersObjects weighs for CountOnce.
func PrefersObjects(c Consumer) float64 {
	if c.Kind == KindUser {
		return -1
	}
	return 0
}

// PrefersClaimed weighs for CountOnce, which then leaves the least unassigned.
func PrefersClaimed(owners *team.Owners) func(Consumer) float64 {
	return func(c Consumer) float64 {
		if owners.Of(c.Claim()) == team.Unassigned {
			return 0
		}
		return c.Credits
	}
}

// Claim returns that by which a team owns the consumer. It has no name for one in no database, such as a compute pool.
func (c Consumer) Claim() team.Claim {
	switch c.Kind {
	case KindUser:
		return team.Claim{Kind: team.User, Name: c.Name}
	case team.Warehouse:
		return team.Claim{Kind: team.Warehouse, Name: c.Name}
	}
	return team.Claim{Kind: team.Database, Name: c.Database}
}
