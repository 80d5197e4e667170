package routing

import (
	"fmt"
	"slices"

	"github.com/snowgauge/snowgauge/internal/team"
)

type route struct {
	Matchers       []string `yaml:"matchers,omitempty"`
	Receiver       string   `yaml:"receiver,omitempty"`
	Continue       bool     `yaml:"continue,omitempty"`
	GroupBy        []string `yaml:"group_by,omitempty,flow"`
	GroupWait      string   `yaml:"group_wait,omitempty"`
	GroupInterval  string   `yaml:"group_interval,omitempty"`
	RepeatInterval string   `yaml:"repeat_interval,omitempty"`
	Routes         []*route `yaml:"routes,omitempty"`
}

const isCritical = `severity="critical"`

var (
	byAccount = []string{"alertname", "account", "platform"}
	byTeam    = slices.Concat(byAccount, []string{"team"})
	byDay     = []string{"alertname", "account", "service_type", "warehouse", "day", "threshold", "step", "severity"}
	// subjects tell apart the urgent alerts of one name.
	subjects = []string{"warehouse", "monitor", "integration"}
)

// routes sets every timing at the top, so that a fragment inherits none.
func (b *builder) routes(fallback *team.Team) *route {
	top := &route{Receiver: b.delivery(fallback, usual), GroupBy: byTeam, GroupWait: "30s", GroupInterval: "5m", RepeatInterval: "12h"}
	add := func(r *route, matchers ...string) {
		r.Matchers = append(matchers, r.Matchers...)
		top.Routes = append(top.Routes, r)
	}
	add(b.monitoringRoute(fallback, direct), monitoringAlerts.matcher())
	add(b.teamRoute(fallback, byAccount), accountAlerts.matcher())
	for i := range b.Teams {
		if t := &b.Teams[i]; t != fallback {
			add(b.teamRoute(t, byTeam), fmt.Sprintf("team=%q", t.Name))
		}
	}
	// The top's own receiver would get nothing that an added route with `continue` has matched.
	add(b.teamRoute(fallback, byTeam))
	return top
}

func (b *builder) monitoringRoute(t *team.Team, p purpose) *route {
	return &route{Receiver: b.delivery(t, p), GroupBy: byAccount, Routes: bySeverity(byAccount)}
}

// teamRoute gives what is urgent a group of its own, since an alert that joins a group waits for its next interval.
func (b *builder) teamRoute(t *team.Team, groupBy []string) *route {
	return &route{Receiver: b.delivery(t, usual), GroupBy: groupBy, Routes: append([]*route{
		// A day's alert lasts little more than two days, so it is never repeated.
		{Matchers: []string{dayAlerts.matcher()}, Receiver: b.delivery(t, days), GroupBy: byDay, GroupWait: "5s", RepeatInterval: "3d"},
		{Matchers: []string{alerts{burnHigh}.matcher()}, GroupBy: slices.Concat(groupBy, []string{"warehouse"})},
	}, bySeverity(groupBy)...)}
}

func bySeverity(groupBy []string) []*route {
	return []*route{
		{Matchers: []string{isCritical}, GroupBy: slices.Concat(groupBy, subjects)},
		{Matchers: []string{`severity="info"`}, RepeatInterval: "4d"},
	}
}
