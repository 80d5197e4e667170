package explain

import "github.com/snowgauge/snowgauge/internal/cost"

// TopCausesByTeam returns each team's own top causes of the current month. It reads only memory.
func (r *Recent) TopCausesByTeam() map[string][]cost.Cause {
	month, owned := monthSubject(r.usage().Now), map[string]map[ownedCause]*share{}
	for key, s := range r.metered.Load().shares[month] {
		if owned[key.team] == nil {
			owned[key.team] = map[ownedCause]*share{}
		}
		owned[key.team][key] = s
	}
	causes := map[string][]cost.Cause{}
	for owner, shares := range owned {
		own := &subjects{shares: map[cost.Subject]map[ownedCause]*share{month: shares}}
		causes[owner] = moment{metered: own, unmetered: &subjects{}}.top(month, nil)
	}
	return causes
}
