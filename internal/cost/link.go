package cost

import "net/url"

// The paths of the cost pages, below the external URL.
const (
	SpendPage   = "cost"
	TeamsPage   = "cost/teams"
	SavingsPage = "cost/savings"
)

// Link is a cost page. What is empty is left to the page's default.
type Link struct {
	Page, Account string
	// Day is written 2006-01-02, and Month 2006-01. At most one is given.
	Day, Month               string
	Service, Warehouse, Team string
}

// String returns the link from the pages' root, without a leading slash.
func (l Link) String() string {
	query := url.Values{}
	for key, value := range map[string]string{
		"account": l.Account, "day": l.Day, "month": l.Month, "service": l.Service, "warehouse": l.Warehouse, "team": l.Team,
	} {
		if value != "" {
			query.Set(key, value)
		}
	}
	return (&url.URL{Path: l.Page, RawQuery: query.Encode()}).String()
}
