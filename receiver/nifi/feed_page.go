package nifi

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/team"
)

//go:embed feed_page.html
var pageSource string

// foldedLines is how much of a message shows until the reader asks for the rest.
const foldedLines = 6

var pageTemplate = template.Must(template.New("feed").Funcs(template.FuncMap{
	"ago":   ago,
	"words": func(constant string) string { return strings.ToLower(strings.ReplaceAll(constant, "_", " ")) },
	"parts": func(message string) []string {
		lines := strings.SplitN(strings.TrimSpace(message), "\n", foldedLines+1)
		shown := min(len(lines), foldedLines)
		return append([]string{strings.Join(lines[:shown], "\n")}, lines[shown:]...)
	},
}).Parse(pageSource))

func ago(now, then time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d hours ago", age/time.Hour)
	default:
		return fmt.Sprintf("%d days ago", age/(24*time.Hour))
	}
}

// page is what the template shows.
type page struct {
	Team *team.Team
	// Problem, if set, is what is wrong with the request, and all that is shown.
	Problem   string
	Now       time.Time
	query     feedQuery
	Tabs      []tab
	Bulletins []feedItem // newest first
	// The links are empty where they do not apply.
	AllSources, Newest, Older string
	IsNarrowed, HasDropped    bool
}

// Only links to one component's bulletins of the chosen level.
func (p page) Only(sourceID string) string {
	return feedQuery{level: p.query.level, sourceID: sourceID, limit: p.query.limit}.link()
}

// AsJSON links to the same choice as programs get it.
func (p page) AsJSON() string {
	link := feedQuery{level: p.query.level, sourceID: p.query.sourceID, limit: p.query.limit}.link()
	return strings.TrimSuffix("?after=&"+link[1:], "&")
}

// tab chooses a level.
type tab struct {
	Title, Link string
	Count       int
	IsChosen    bool
}

// link is relative, so that it works behind a proxy.
func (q feedQuery) link() string {
	values := url.Values{}
	if q.level != "" {
		values.Set("level", q.level)
	}
	if q.sourceID != "" {
		values.Set("source_id", q.sourceID)
	}
	if q.before != 0 {
		values.Set("before", strconv.FormatInt(q.before, 10))
	}
	if q.limit != defaultPageSize {
		values.Set("limit", strconv.Itoa(q.limit))
	}
	return "?" + values.Encode()
}

func tabs(entries []*entry, q feedQuery) []tab {
	tabs := []tab{{Title: "All"}, {Title: "Errors"}, {Title: "Warnings"}}
	for i, level := range []string{"", levelError, levelWarning} {
		choice := feedQuery{level: level, sourceID: q.sourceID, limit: q.limit}
		tabs[i].Link, tabs[i].IsChosen = choice.link(), level == q.level
		for _, e := range entries {
			if !choice.skips(e) {
				tabs[i].Count++
			}
		}
	}
	return tabs
}

func (v *feedView) servePage(w http.ResponseWriter, q feedQuery, now time.Time) {
	entries := v.entries
	p := page{Team: v.reader, Now: now, query: q, Tabs: tabs(entries, q), IsNarrowed: len(entries) > 0, HasDropped: v.dropped > 0}

	entries = slices.DeleteFunc(olderThan(entries, q.before), q.skips)
	if len(entries) > q.limit {
		entries = entries[:q.limit]
		p.Older = feedQuery{level: q.level, sourceID: q.sourceID, limit: q.limit, before: entries[q.limit-1].Serial}.link()
	}
	if q.before != 0 {
		p.Newest = feedQuery{level: q.level, sourceID: q.sourceID, limit: q.limit}.link()
	}
	if q.sourceID != "" {
		p.AllSources = feedQuery{level: q.level, limit: q.limit}.link()
	}
	p.Bulletins = v.config.items(entries)
	writePage(w, http.StatusOK, p)
}

// olderThan sorts by NiFi's own time, newest first, and returns what follows the entry with that serial. 0 gives all.
func olderThan(entries []*entry, serial int64) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(b.raised().Compare(a.raised()), cmp.Compare(b.Serial, a.Serial)) })
	if i := slices.IndexFunc(entries, func(e *entry) bool { return e.Serial == serial }); i >= 0 || serial == 0 {
		return entries[i+1:]
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.Serial > serial }) // it is no longer kept
}

func writePage(w http.ResponseWriter, status int, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, p) // fails only if the reader has left
}
