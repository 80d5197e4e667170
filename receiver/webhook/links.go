package webhook

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/notify"
)

const runbook = "Runbook"

// actions returns when an alert began and what to do about it, the most useful first.
func (l layout) actions(a template.Alert, silence string) []notify.Phrase {
	first, others := []notify.Phrase{period(a)}, []notify.Phrase{}
	for _, pair := range a.Annotations.SortedPairs() {
		if label := linkLabel(pair.Name); label == runbook {
			first = append(first, notify.Link(pair.Value, label))
		} else if label != "" {
			others = append(others, notify.Link(pair.Value, label))
		}
	}
	if isFiring(a) {
		link := l.silenceLink(a.Labels, silence)
		if link == nil {
			link = l.listLink("Alertmanager")
		}
		first = append(first, link)
	}
	return append(append(first, others...), notify.Link(a.GeneratorURL, "Source"))
}

// linkLabel returns "Team feed" for the annotation team_feed_url, and "" for one that is no link.
func linkLabel(annotation string) string {
	words, isLink := strings.CutSuffix(strings.ToLower(annotation), "_url")
	if !isLink || !model.LegacyValidation.IsValidLabelName(words) {
		return ""
	}
	return strings.TrimSpace(strings.ToUpper(words[:1]) + strings.ReplaceAll(words[1:], "_", " "))
}

// silenceLink matches all of labels or is nil, since a shortened filter would silence more than was meant.
func (l layout) silenceLink(labels template.KV, label string) notify.Phrase {
	var matchers []string
	for _, pair := range labels.SortedPairs() {
		name := pair.Name
		if !model.LegacyValidation.IsValidLabelName(name) {
			name = quote(name)
		}
		matchers = append(matchers, name+"="+quote(pair.Value))
	}
	if matchers == nil {
		return nil
	}
	return l.pageLink("silences/new?filter=", "{"+strings.Join(matchers, ", ")+"}", label)
}

func (l layout) listLink(label string) notify.Phrase {
	return l.pageLink("alerts?receiver=", l.Receiver, label)
}

// pageLink opens a page of Alertmanager's, which does not read + as a space.
func (l layout) pageLink(page, value, label string) notify.Phrase {
	return notify.Link(strings.TrimRight(l.ExternalURL, "/")+"/#/"+page+strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), label)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // any string can be
	return string(quoted)
}
