package team

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/snowgauge/snowgauge/internal/config"
)

// What a team can claim. Each is the singular of its key.
const (
	Warehouse = "warehouse"
	Database  = "database"
	Workload  = "workload"
	User      = "user"
	Role      = "role"
)

// Claim is something that a team can own.
type Claim struct{ Kind, Name string }

// Line returns what makes the claim in an entry of `teams`.
func (c Claim) Line() string {
	name := c.Name
	if config.UnquotePattern(name) != name || (c.Kind == Database && strings.Contains(name, ".")) {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	item := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}
	list, _ := yaml.Marshal(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{item}}) // any text can be written
	return c.Kind + "s: " + strings.TrimSpace(string(list))
}

// Claimants names the teams that claim anything in an account.
func (l List) Claimants(account string) (names []string) {
	for _, t := range l {
		if t.IsIn(account) && len(t.Warehouses)+len(t.Databases)+len(t.Workloads)+len(t.Users)+len(t.Roles) > 0 {
			names = append(names, string(t.Name))
		}
	}
	return names
}

// Owners says who owns anything in one account. It is safe for concurrent use.
type Owners struct {
	Queries *QueryClaims
	byKind  map[string]*Claims
}

// Owners returns all claims on an account.
func (l List) Owners(account string) *Owners {
	q := l.Queries(account)
	return &Owners{q, map[string]*Claims{Warehouse: q.warehouses, Workload: q.workloads, User: q.users, Role: q.roles, Database: l.Databases(account)}}
}

// Of returns the `team` label of what a claim names.
func (o *Owners) Of(c Claim) string { return o.byKind[c.Kind].Owner(c.Name) }
