package history

import (
	"slices"

	"github.com/snowgauge/snowgauge/internal/team"
)

// CountOnce keeps one breakdown of each service's consumers: its objects or, with byUser, its users if it has any.
func CountOnce(consumers []Consumer, byUser bool) []Consumer {
	takesUsers := map[string]bool{}
	for _, c := range consumers {
		takesUsers[c.Service] = takesUsers[c.Service] || (byUser && c.Kind == KindUser)
	}
	return slices.DeleteFunc(slices.Clone(consumers), func(c Consumer) bool { return (c.Kind == KindUser) != takesUsers[c.Service] })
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
