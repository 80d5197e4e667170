package webhook

import (
	"slices"
	"strings"
	"time"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/notify"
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
func (d details) forMessage(alerts int) func(template.Alert) []notify.Block {
	limit := maxBulletin
	if alerts > 1 {
		limit = maxEachBulletin
	}
	topTitle := "Top warehouses"
	if !d.seesWholeAccount() {
		topTitle = "Your top warehouses" // so that they are not taken for the account's
	}
	isNamed := map[[2]string]bool{}
	return func(a template.Alert) []notify.Block {
		account, day, use, isAboutCredits := d.credits(a.Labels)
		if !isAboutCredits {
			return d.bulletin(a.Labels, limit)
		}
		parts := []notify.Block{useLine(use, account.Price)}
		if key := [2]string{account.Name, day.Date}; !isNamed[key] {
			isNamed[key] = true
			parts = append(parts, notify.TopWarehouses(topTitle, day.Warehouses), notify.ReadAt(account))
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

func useLine(use cost.Use, price *cost.Price) notify.Line {
	line := notify.Line{
		{{Text: notify.Bar(use.Credits, *use.Threshold), IsCode: true}},
		{{Text: cost.Credits(use.Credits), IsBold: true}, {Text: " of " + cost.Credits(*use.Threshold) + " credits"}},
	}
	if price != nil {
		line = append(line, notify.Phrase{{Text: "about " + cost.Money(use.Credits, price)}})
	}
	return line
}

func (d details) bulletin(labels template.KV, limit int) []notify.Block {
	b, found := d.opts.Bulletin(labels)
	if !found {
		return nil
	}
	link := notify.Link(b.Link, "Open in NiFi")
	if !d.mayShow(b) || strings.TrimSpace(b.Message) == "" {
		return []notify.Block{notify.Note{link}}
	}
	when := notify.Phrase{{Text: "Latest bulletin, "}, notify.Date(b.Time)}
	return []notify.Block{notify.Code(notify.Clip(b.Message, limit)), notify.Note{when, link}}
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
