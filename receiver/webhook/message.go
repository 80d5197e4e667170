package webhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// How many bytes each kind of text may take.
const (
	maxSeverity    = 20
	maxName        = 80
	maxLabel       = 120
	maxLabels      = 600
	maxSummary     = 300
	maxListLink    = 400
	maxDescription = 1500
	// maxEachDescription is for one of several alerts.
	maxEachDescription = 700
)

// layout shows what all alerts share once, and under each alert what is its own.
type layout struct {
	*notification
	shared  template.Alert // the labels, annotations and source that all have
	details func(template.Alert) []slack.Part
}

// compose words a notification. state is what to call it while it fires.
func compose(n *notification, state string, details details) slack.Message {
	l := layout{notification: n, shared: sharedBy(n), details: details.forMessage(len(n.Alerts))}
	heading := l.heading(state)
	list := slack.List{Summary: heading, Len: len(n.Alerts), Item: l.oneOfSeveral, LeftOut: l.leftOut}
	summary, description := textsOf(l.shared.Annotations)
	if summary != "" && n.isResolved() {
		summary = "Was: " + summary
	}
	list.Head = []slack.Part{slack.Header(heading), slack.Text(slack.ClipLine(summary, maxSummary), description, maxDescription)}
	labels := slack.Aside(listLabels(l.shared.Labels.Remove([]string{model.AlertNameLabel, "severity"})), maxLabels)
	if len(n.Alerts) > 0 {
		summary, description = textsOf(n.Alerts[0].Annotations)
	}
	if gist := cmp.Or(description, summary); gist != "" {
		list.Summary += ": " + slack.ClipLine(gist, maxSummary)
	}

	if len(n.Alerts) == 1 {
		a := n.Alerts[0]
		list.Item = func(int) []slack.Part { return l.details(a) }
		list.Tail = []slack.Part{slack.Line(append([]slack.Markup{period(a)}, l.links(a, "Silence")...)...), labels}
	} else {
		list.Tail = []slack.Part{slack.Divider(), slack.Line(l.links(l.shared, "Silence all")...), labels}
	}
	return list.Message()
}

func sharedBy(n *notification) template.Alert {
	shared := template.Alert{Labels: n.GroupLabels}
	for i, a := range n.Alerts {
		if i == 0 {
			shared = template.Alert{Labels: a.Labels, Annotations: a.Annotations, GeneratorURL: a.GeneratorURL}
		}
		shared.Labels, shared.Annotations = intersect(shared.Labels, a.Labels), intersect(shared.Annotations, a.Annotations)
		if a.GeneratorURL != shared.GeneratorURL {
			shared.GeneratorURL = ""
		}
	}
	if n.isResolved() {
		shared.Status = string(model.AlertResolved)
	}
	return shared
}

func intersect(a, b template.KV) template.KV {
	both := template.KV{}
	for name, value := range a {
		if value != "" && b[name] == value {
			both[name] = value
		}
	}
	return both
}

// heading reads like "🔴 Firing · critical · DiskFull (2 firing, 1 resolved)". The first alert is the most urgent.
func (l layout) heading(state string) string {
	first := l.shared
	if len(l.Alerts) > 0 {
		first = l.Alerts[0]
	}
	icon, severity := urgencyOf(first).icon(), slack.ClipLine(first.Labels["severity"], maxSeverity)
	switch {
	case l.isResolved():
		state, severity = "Resolved", ""
	case !isFiring(first): // those that Alertmanager cut off may still fire
		icon, state, severity = unrated.icon(), "Partly resolved", ""
	}
	name := cmp.Or(slack.ClipLine(first.Labels[model.AlertNameLabel], maxName), "Alert")
	if slices.ContainsFunc(l.Alerts, func(a template.Alert) bool {
		return a.Labels[model.AlertNameLabel] != first.Labels[model.AlertNameLabel]
	}) {
		name += " and others"
	}
	if len(l.Alerts) > 1 {
		name += " (" + tally(l.Alerts) + ")"
	}
	return icon + " " + joinSome(" · ", state, severity, name)
}

func tally(alerts template.Alerts) string {
	firing := slices.IndexFunc(alerts, func(a template.Alert) bool { return !isFiring(a) })
	switch firing {
	case -1:
		return fmt.Sprintf("%d firing", len(alerts))
	case 0:
		return fmt.Sprintf("%d resolved", len(alerts))
	default:
		return fmt.Sprintf("%d firing, %d resolved", firing, len(alerts)-firing)
	}
}

func (l layout) oneOfSeveral(i int) []slack.Part {
	a := l.Alerts[i]
	own := a
	own.Annotations = a.Annotations.Remove(l.shared.Annotations.Names())
	if l.shared.GeneratorURL != "" {
		own.GeneratorURL = ""
	}
	summary, description := textsOf(own.Annotations)
	lead := urgencyOf(a).icon() + " " + listLabels(a.Labels.Remove(l.shared.Labels.Names()))
	text := slack.Text(lead, joinSome("\n", slack.ClipLine(summary, maxSummary), description), maxEachDescription)
	note := slack.Note(append([]slack.Markup{period(a)}, l.links(own, "Silence")...)...)
	return slices.Concat([]slack.Part{slack.Divider(), text}, l.details(a), []slack.Part{note})
}

func (l layout) leftOut(shown int) slack.Part {
	rest := l.Alerts[shown:]
	count := len(rest) + int(l.TruncatedAlerts)
	if count == 0 {
		return slack.Part{}
	}
	var kinds []string
	if len(rest) > 0 {
		kinds = append(kinds, tally(rest))
	}
	if l.TruncatedAlerts > 0 {
		kinds = append(kinds, fmt.Sprintf("%d cut by Alertmanager's max_alerts", l.TruncatedAlerts))
	}
	text := fmt.Sprintf("*%s left out* (%s)", slack.Count(count, "more alert"), strings.Join(kinds, ", "))
	return slack.Line(slack.Markup(text), slack.Join(maxListLink, l.listLink("See all")))
}

// textsOf finds what an alert says. One that has none of the usual annotations shows whichever it has.
func textsOf(annotations template.KV) (summary, description string) {
	summary = strings.TrimSpace(annotations["summary"])
	description = cmp.Or(strings.TrimSpace(annotations["description"]), strings.TrimSpace(annotations["message"]))
	if summary == "" && description == "" {
		var lines []string
		for _, pair := range annotations.SortedPairs() {
			if value := slack.Clip(pair.Value, maxSummary); value != "" && linkLabel(pair.Name) == "" {
				lines = append(lines, pair.Name+": "+value)
			}
		}
		description = strings.Join(lines, "\n")
	}
	return summary, description
}

// listLabels has the alert's name first.
func listLabels(labels template.KV) string {
	var items []string
	for _, pair := range labels.SortedPairs() {
		if value := slack.ClipLine(pair.Value, maxLabel); pair.Name == model.AlertNameLabel {
			items = append(items, value)
		} else if value != "" {
			items = append(items, slack.ClipLine(pair.Name, maxLabel)+": "+value)
		}
	}
	return joinSome("  ·  ", items...)
}

func period(a template.Alert) slack.Markup {
	switch {
	case a.StartsAt.Unix() <= 0:
		return ""
	case isFiring(a) || a.EndsAt.Before(a.StartsAt):
		return "Started " + slack.Date(a.StartsAt)
	}
	lasted := a.EndsAt.Sub(a.StartsAt).Round(time.Second)
	if lasted > time.Minute {
		lasted = lasted.Round(time.Minute)
	}
	return "Started " + slack.Date(a.StartsAt) + ", resolved after " + slack.Markup(model.Duration(lasted).String())
}

// joinSome leaves out empty items.
func joinSome(between string, items ...string) string {
	return strings.Join(slices.DeleteFunc(items, func(item string) bool { return item == "" }), between)
}
