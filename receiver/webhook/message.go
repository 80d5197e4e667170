package webhook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/notify"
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

// maxListed is more alerts than Slack has room for, and as many as a mail shows.
const maxListed = 50

// layout shows what all alerts share once, and under each alert what is its own.
type layout struct {
	*notification
	shared template.Alert // the labels, annotations and source that all have
}

// compose words a notification. state is what to call it while it fires.
func compose(n *notification, state string, details details) *notify.Message {
	l, detailsOf := layout{notification: n, shared: sharedBy(n)}, details.forMessage(len(n.Alerts))
	m := &notify.Message{Title: l.heading(state), LeftOut: l.leftOut}
	summary, description := textsOf(l.shared.Annotations)
	if summary != "" && n.isResolved() {
		summary = "Was: " + summary
	}
	m.Head = []notify.Block{
		notify.Text{Lead: notify.ClipLine(summary, maxSummary), Body: notify.Clip(description, maxDescription)},
	}
	if len(n.Alerts) > 0 {
		summary, description = textsOf(n.Alerts[0].Annotations)
	}
	m.Summary = notify.JoinSome(": ", m.Title, notify.ClipLine(cmp.Or(description, summary), maxSummary))

	otherLabels := l.shared.Labels.Remove([]string{model.AlertNameLabel, "severity"})
	labels := notify.Aside(notify.ClipLine(listLabels(otherLabels), maxLabels))
	if len(n.Alerts) == 1 {
		m.Items = append(m.Items, detailsOf(n.Alerts[0]))
		m.Tail = []notify.Block{notify.Line(l.actions(n.Alerts[0], "Silence")), labels}
		return m
	}
	for _, a := range n.Alerts[:min(len(n.Alerts), maxListed)] {
		m.Items = append(m.Items, l.oneOfSeveral(a, detailsOf(a)))
	}
	m.Tail = []notify.Block{notify.Divider{}, notify.Line(l.actions(l.shared, "Silence all")), labels}
	return m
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
	both := maps.Clone(a)
	maps.DeleteFunc(both, func(name, value string) bool { return value == "" || b[name] != value })
	return both
}

// heading reads like "🔴 Firing · critical · DiskFull (2 firing, 1 resolved)". The first alert is the most urgent.
func (l layout) heading(state string) string {
	first := l.shared
	if len(l.Alerts) > 0 {
		first = l.Alerts[0]
	}
	icon, severity := urgencyOf(first).icon(), notify.ClipLine(first.Labels["severity"], maxSeverity)
	switch {
	case l.isResolved():
		state, severity = "Resolved", ""
	case !isFiring(first): // those that Alertmanager cut off may still fire
		icon, state, severity = unrated.icon(), "Partly resolved", ""
	}
	name := cmp.Or(notify.ClipLine(first.Labels[model.AlertNameLabel], maxName), "Alert")
	isOther := func(a template.Alert) bool {
		return a.Labels[model.AlertNameLabel] != first.Labels[model.AlertNameLabel]
	}
	if slices.ContainsFunc(l.Alerts, isOther) {
		name += " and others"
	}
	if len(l.Alerts) > 1 {
		name += " (" + tally(l.Alerts) + ")"
	}
	return icon + " " + notify.JoinSome(" · ", state, severity, name)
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

func (l layout) oneOfSeveral(a template.Alert, details []notify.Block) []notify.Block {
	own := a
	own.Annotations = a.Annotations.Remove(l.shared.Annotations.Names())
	if l.shared.GeneratorURL != "" {
		own.GeneratorURL = ""
	}
	summary, description := textsOf(own.Annotations)
	lead := urgencyOf(a).icon() + " " + listLabels(a.Labels.Remove(l.shared.Labels.Names()))
	body := notify.JoinSome("\n", notify.ClipLine(summary, maxSummary), description)
	text := notify.Text{Lead: notify.ClipLine(lead, maxEachDescription), Body: notify.Clip(body, maxEachDescription)}
	return slices.Concat([]notify.Block{notify.Divider{}, text}, details, []notify.Block{notify.Note(l.actions(own, "Silence"))})
}

func (l layout) leftOut(shown int) notify.Block {
	rest := l.Alerts[shown:]
	count := len(rest) + int(l.TruncatedAlerts)
	if count == 0 {
		return nil
	}
	var kinds []string
	if len(rest) > 0 {
		kinds = append(kinds, tally(rest))
	}
	if l.TruncatedAlerts > 0 {
		kinds = append(kinds, fmt.Sprintf("%d cut by Alertmanager's max_alerts", l.TruncatedAlerts))
	}
	line := notify.Line{{
		{Text: notify.Count(count, "more alert") + " left out", IsBold: true}, {Text: " (" + strings.Join(kinds, ", ") + ")"},
	}}
	if link := l.listLink("See all"); link != nil && len(link[0].URL()) <= maxListLink {
		line = append(line, link)
	}
	return line
}

// textsOf finds what an alert says. One that has none of the usual annotations shows whichever it has.
func textsOf(annotations template.KV) (summary, description string) {
	summary = strings.TrimSpace(annotations["summary"])
	description = cmp.Or(strings.TrimSpace(annotations["description"]), strings.TrimSpace(annotations["message"]))
	if summary == "" && description == "" {
		var lines []string
		for _, pair := range annotations.SortedPairs() {
			if value := notify.Clip(pair.Value, maxSummary); value != "" && linkLabel(pair.Name) == "" {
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
		if value := notify.ClipLine(pair.Value, maxLabel); pair.Name == model.AlertNameLabel {
			items = append(items, value)
		} else if value != "" {
			items = append(items, notify.ClipLine(pair.Name, maxLabel)+": "+value)
		}
	}
	return notify.JoinSome(notify.Dot, items...)
}

func period(a template.Alert) notify.Phrase {
	started := notify.Phrase{{Text: "Started "}, notify.Date(a.StartsAt)}
	switch {
	case a.StartsAt.Unix() <= 0:
		return nil
	case isFiring(a) || a.EndsAt.Before(a.StartsAt):
		return started
	}
	lasted := a.EndsAt.Sub(a.StartsAt).Round(time.Second)
	if lasted > time.Minute {
		lasted = lasted.Round(time.Minute)
	}
	return append(started, notify.Span{Text: ", resolved after " + model.Duration(lasted).String()})
}
