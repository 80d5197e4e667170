package digest

import (
	"fmt"
	"strings"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// table shows today, or yesterday while there is nothing to show of today.
func table(account cost.Account) slack.Table {
	t := slack.Table{Title: "Snowflake credits · " + account.Name}
	day, name := account.Today, "Today"
	switch {
	case !day.IsKnown:
		t.Intro = fmt.Sprintf("Nothing is known of today (%s, UTC).", day.Date)
	case !day.HasRows:
		t.Intro = fmt.Sprintf("Snowflake has reported no usage for today (%s, UTC) yet.", day.Date)
	}
	if t.Intro != "" {
		if day, name = account.Yesterday, "Yesterday"; !day.IsKnown {
			t.Title, t.Summary = "⚠️ "+t.Title, t.Title+": "+t.Intro
			t.Above, t.Below = []slack.Part{slack.Fields(month(account)...)}, []slack.Part{slack.ReadAt(account)}
			return t
		}
		t.Intro += " This is yesterday."
	}

	icon, verdict := judge(account, day)
	t.Summary = fmt.Sprintf("%s %s: %s %s. %s", icon, t.Title, cost.Credits(day.Total), strings.ToLower(name), verdict)
	t.Title, t.Intro = icon+" "+t.Title, strings.TrimSpace(t.Intro+" "+verdict)
	total := slack.Markup(fmt.Sprintf("*%s* (%s, UTC)\n", name, day.Date)) + amount(day.Total, account.Price)
	t.Above = []slack.Part{slack.Fields(append([]slack.Markup{total}, month(account)...)...)}
	if !account.AreWarehousesStale() {
		t.Below = append(t.Below, slack.TopWarehouses("Top warehouses", day.Warehouses))
	}
	t.Below = append(t.Below, slack.ReadAt(account))
	if len(day.Services) > 0 {
		t.Header, t.Rows = services(day, account.Price)
	}
	return t
}

// judge never calls stale data healthy.
func judge(account cost.Account, day cost.Day) (icon, verdict string) {
	over, watched := 0, 0
	for _, s := range day.Services {
		if s.Threshold != nil {
			watched++
		}
		if s.IsOver() {
			over++
		}
	}
	switch {
	case over == 1:
		return "🔴", "1 service is over its threshold."
	case over > 1:
		return "🔴", fmt.Sprintf("%d services are over their thresholds.", over)
	case account.IsStale:
		return "⚠️", "The data is stale."
	case account.AreThresholdsStale():
		return "⚠️", "The thresholds table cannot be read, so a breach may go unseen."
	case watched > 0:
		return "📊", "No service is over its threshold."
	default:
		return "📊", ""
	}
}

// services keeps the snapshot's order, which has breaches first.
func services(day cost.Day, price *cost.Price) (header []string, rows [][]string) {
	header = []string{"Service", "Credits", "Threshold", "Used"}
	if price != nil {
		header = append(header, "Est. cost")
	}
	for _, s := range day.Services {
		row := []string{s.Name, cost.Credits(s.Credits), "", "", cost.Money(s.Credits, price)}
		if s.Threshold != nil {
			row[2], row[3] = cost.Credits(*s.Threshold), slack.Bar(s.Credits, *s.Threshold)
		}
		if s.IsOver() {
			row[0] = "🔴 " + s.Name
		}
		rows = append(rows, row[:len(header)])
	}
	return header, rows
}

func month(account cost.Account) []slack.Markup {
	const label = "*This month so far*\n"
	m := account.Month
	if m == nil {
		return []slack.Markup{label + "not known"}
	}
	fields := []slack.Markup{label + amount(m.ToDate, account.Price)}
	if m.Budget != nil {
		fields = append(fields, slack.Markup("*Monthly budget*\n"+slack.Bar(m.ToDate, *m.Budget)+" of "+cost.Credits(*m.Budget)))
	}
	if m.Forecast != nil {
		fields = append(fields, "*Month-end forecast*\n"+amount(*m.Forecast, account.Price))
	}
	return fields
}

func amount(credits float64, price *cost.Price) slack.Markup {
	text := cost.Credits(credits) + " credits"
	if price != nil {
		text += ", about " + cost.Money(credits, price)
	}
	return slack.Escape(text)
}
