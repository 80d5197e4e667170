package webhook

import (
	"slices"
	"strings"
	"time"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/team"
)

// How many bytes a bulletin may take: alone, and where its stack trace would crowd out other alerts.
const (
	maxBulletin     = 1200
	maxEachBulletin = 300
)

// Bulletin is the latest of a NiFi component.
type Bulletin struct {
	Message string
	Time    time.Time
	// Link opens the component in NiFi's UI, and may be empty.
	Link string
	// Owner is the listed team that owns the bulletin, whatever an alert says, and nil if none is known to.
	Owner *team.Team
}

// details adds what snowgauge knows of its own alerts, as far as one destination may see it.
type details struct {
	opts        *Options
	destination *slack.Destination
	readers     team.List
}

func (rc *Receiver) detailsFor(d *slack.Destination) details {
	return details{opts: &rc.opts, destination: d, readers: Readers(d, rc.opts.Destinations, rc.opts.Teams)}
}

// Readers returns the teams whose slack is d, or another name for the same channel.
// Where there are several, no bulletin text is shown, since each would see the other's.
func Readers(d *slack.Destination, destinations slack.Destinations, teams team.List) team.List {
	place := d.Place()
	return slices.DeleteFunc(slices.Clone(teams), func(t team.Team) bool {
		theirs := destinations.Find(t.Slack)
		return theirs == nil || theirs.Name != d.Name && theirs.Place() != place
	})
}

// forMessage returns the details of each alert of one message, which names a day's top warehouses once.
func (d details) forMessage(alerts int) func(template.Alert) []slack.Part {
	limit := maxBulletin
	if alerts > 1 {
		limit = maxEachBulletin
	}
	isNamed := map[[2]string]bool{}
	return func(a template.Alert) []slack.Part {
		account, day, use, isAboutCredits := d.credits(a.Labels)
		if !isAboutCredits {
			return d.bulletin(a.Labels, limit)
		}
		parts := []slack.Part{useLine(use, account.Price)}
		if key := [2]string{account.Name, day.Date}; !isNamed[key] {
			isNamed[key] = true
			parts = append(parts, slack.TopWarehouses(d.topTitle(), day.Warehouses), slack.ReadAt(account))
		}
		return parts
	}
}

// credits finds what a credit alert is about, on the alert's own day. That has only the warehouses which are to be shown.
func (d details) credits(labels template.KV) (account cost.Account, day cost.Day, use cost.Use, found bool) {
	var name string
	uses := func(day cost.Day) []cost.Use { return day.Services }
	switch labels[model.AlertNameLabel] {
	case "SnowflakeCreditsOverThreshold", "SnowflakeCreditsNearThreshold":
		name = labels["service_type"]
	case "SnowflakeWarehouseOverThreshold":
		name, uses = labels["warehouse"], func(day cost.Day) []cost.Use { return day.Warehouses }
	default:
		return account, day, use, false
	}
	account, isKnown := d.opts.Usage(labels["account"])
	isHidden := func(w cost.Use) bool { return account.AreWarehousesStale() || !d.maySee(w) }
	for _, day := range []cost.Day{account.Today, account.Yesterday} {
		day.Warehouses = slices.DeleteFunc(slices.Clone(day.Warehouses), isHidden)
		i := slices.IndexFunc(uses(day), func(u cost.Use) bool { return u.Name == name && u.Threshold != nil })
		if isKnown && day.IsKnown && day.Date == labels["day"] && i >= 0 {
			return account, day, uses(day)[i], true
		}
	}
	return account, day, use, false
}

// seesWholeAccount is true unless the channel is that of a team which answers only for its own warehouses.
func (d details) seesWholeAccount() bool {
	return !slices.ContainsFunc(d.readers, func(t team.Team) bool { return !t.Default })
}

// maySee admits the warehouses whose own alerts come to this channel anyway.
func (d details) maySee(warehouse cost.Use) bool {
	return d.seesWholeAccount() || d.readers.Find(warehouse.Team) != nil || warehouse.Team == team.Unassigned && d.readers.Default() != nil
}

// topTitle keeps a team's top warehouses from being taken for the account's.
func (d details) topTitle() string {
	if d.seesWholeAccount() {
		return "Top warehouses"
	}
	return "Your top warehouses"
}

func useLine(use cost.Use, price *cost.Price) slack.Part {
	money := cost.Money(use.Credits, price)
	if money != "" {
		money = "about " + money
	}
	return slack.Line(
		slack.Markup("`"+slack.Bar(use.Credits, *use.Threshold)+"`"),
		slack.Markup("*"+cost.Credits(use.Credits)+"* of "+cost.Credits(*use.Threshold)+" credits"),
		slack.Escape(money))
}

func (d details) bulletin(labels template.KV, limit int) []slack.Part {
	b, found := d.opts.Bulletin(labels)
	if !found {
		return nil
	}
	link := slack.Link(b.Link, "Open in NiFi")
	if !d.mayShow(b) || strings.TrimSpace(b.Message) == "" {
		return []slack.Part{slack.Note(link)}
	}
	return []slack.Part{slack.Code(b.Message, limit), slack.Note("Latest bulletin, "+slack.Date(b.Time), link)}
}

// mayShow decides by the config and the bulletin's true owner alone. An alert's labels can claim anything.
func (d details) mayShow(b Bulletin) bool {
	if len(d.readers) != 1 || !d.destination.Name.Is(d.readers[0].Slack) {
		return false
	}
	reader := d.readers[0]
	if b.Owner == nil {
		return reader.Default && reader.SlackUnownedText
	}
	return reader.Name == b.Owner.Name
}
