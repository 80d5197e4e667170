package webhook

import (
	"slices"
	"strings"
	"time"

	"github.com/prometheus/alertmanager/template"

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

// forMessage returns the details of each alert of one message.
func (d details) forMessage(alerts int) func(template.Alert) []notify.Block {
	limit := maxBulletin
	if alerts > 1 {
		limit = maxEachBulletin
	}
	isNamed := map[[3]string]bool{}
	return func(a template.Alert) []notify.Block {
		if isAboutADay(a.Labels) {
			return d.credits(a, isNamed)
		}
		if isAboutCredits(a.Labels) {
			return []notify.Block{budgetBar(a), d.causes(a)}
		}
		return d.bulletin(a.Labels, limit)
	}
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

// soleReader returns the team that has this destination, and its channel, to itself. It is nil if there is none.
func (d details) soleReader() *team.Team {
	if len(d.readers) != 1 || !d.destination.Name.Is(d.readers[0].Slack) {
		return nil
	}
	return &d.readers[0]
}

// mayShow decides by the config and the bulletin's true owner alone. An alert's labels can claim anything.
func (d details) mayShow(b Bulletin) bool {
	reader := d.soleReader()
	if reader == nil {
		return false
	}
	if b.Owner == nil {
		return reader.Default && reader.SlackUnownedText
	}
	return reader.Name == b.Owner.Name
}
