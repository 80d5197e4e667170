package routing

import (
	"fmt"
	"strings"

	"github.com/snowgauge/snowgauge/internal/team"
)

type route struct {
	Matchers       []string `yaml:"matchers,omitempty"`
	Receiver       string   `yaml:"receiver,omitempty"`
	GroupBy        []string `yaml:"group_by,omitempty,flow"`
	GroupWait      string   `yaml:"group_wait,omitempty"`
	GroupInterval  string   `yaml:"group_interval,omitempty"`
	RepeatInterval string   `yaml:"repeat_interval,omitempty"`
	Routes         []*route `yaml:"routes,omitempty"`
}

type inhibitRule struct {
	Source []string `yaml:"source_matchers,flow"`
	Target []string `yaml:"target_matchers,flow"`
	Equal  []string `yaml:"equal,flow"`
}

const (
	creditsOver   = "SnowflakeCreditsOverThreshold"
	creditsNear   = "SnowflakeCreditsNearThreshold"
	warehouseOver = "SnowflakeWarehouseOverThreshold"
	spendUnusual  = "SnowflakeSpendUnusual"
	unreachable   = "SnowflakeUnreachable"
)

// alertNames lists the mixin's alerts. A pattern would also take other mixins' alerts on Snowflake and NiFi.
func alertNames() []string {
	return []string{
		"NifiBackPressure", "NifiComponentErrors", "NifiComponentWarnings", "NifiStatusMissing",
		"SnowflakeBudgetForecastExceeded", creditsNear, creditsOver, "SnowflakeLoadsFailing", "SnowflakeLoginsFailing",
		"SnowflakeMonitorNearSuspension", "SnowflakeQueryLogLarge", spendUnusual, "SnowflakeTasksFailing", unreachable,
		"SnowflakeWarehouseBurnHigh", "SnowflakeWarehouseIdle", warehouseOver, "SnowflakeWarehouseQueueing", "SnowflakeWarehouseUnseen",
		"Snowgauge.+",
	}
}

func alertsNamed(names ...string) string {
	if len(names) == 1 && !strings.Contains(names[0], ".") {
		return fmt.Sprintf("alertname=%q", names[0])
	}
	return fmt.Sprintf("alertname=~%q", strings.Join(names, "|"))
}

// routes sets every timing at the top, so that a fragment inherits none.
func (b *builder) routes(fallback *team.Team) *route {
	top := b.teamRoute(fallback)
	top.GroupBy = []string{"alertname", "account", "platform", "team"}
	// The wait is longer than Prometheus's evaluation_interval, so that an alert that inhibits another is there in time.
	top.GroupWait, top.GroupInterval, top.RepeatInterval = "30s", "5m", "12h"

	var first []*route
	if b.usesBlockKit(fallback) {
		// News of snowgauge's own trouble must not pass through it.
		first = append(first, &route{
			Matchers: []string{alertsNamed("Snowgauge.+")},
			Receiver: b.delivery(fallback, aboutSnowgauge),
			Routes:   []*route{infoRoute()},
		})
	}
	for i := range b.Teams {
		if t := &b.Teams[i]; t != fallback {
			own := b.teamRoute(t)
			own.Matchers = []string{fmt.Sprintf("team=%q", t.Name)}
			first = append(first, own)
		}
	}
	top.Routes = append(first, top.Routes...)
	return top
}

func (b *builder) teamRoute(t *team.Team) *route {
	return &route{Receiver: b.delivery(t, usual), Routes: []*route{
		// A day's alert lasts little more than two days, so it is never repeated, and its end is no news.
		// With a group each, a second breach neither waits for the first nor repeats it.
		{
			Matchers:       []string{alertsNamed(creditsOver, creditsNear, warehouseOver, spendUnusual)},
			Receiver:       b.delivery(t, breaches),
			GroupBy:        []string{"alertname", "account", "service_type", "warehouse", "day"},
			RepeatInterval: "3d",
			Routes:         []*route{{Matchers: []string{`severity="critical"`}, GroupWait: "5s"}},
		},
		infoRoute(),
	}}
}

func infoRoute() *route { return &route{Matchers: []string{`severity="info"`}, RepeatInterval: "4d"} }

func inhibitRules() []inhibitRule {
	return []inhibitRule{
		{[]string{alertsNamed(creditsOver)}, []string{alertsNamed(creditsNear, spendUnusual)}, []string{"account", "service_type", "day"}},
		// Every collector of an unreachable account goes stale.
		{[]string{alertsNamed(unreachable)}, []string{alertsNamed("SnowgaugeSourceStale")}, []string{"account"}},
		{[]string{alertsNamed("SnowgaugeIngestionFailed")}, []string{alertsNamed("SnowgaugeIngestionBehind")}, []string{"account"}},
	}
}
