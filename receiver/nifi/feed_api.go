package nifi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/receiver"
)

const defaultPageSize = 100

// FeedURL returns the address of a listed team's feed.
func FeedURL(listener *receiver.Config, t *team.Team) string {
	return listener.URL("api/v1/teams", string(t.Name), "bulletins")
}

// feedQuery is a request's parameters.
type feedQuery struct {
	// after is for JSON, which runs forwards, and before for the page, which runs backwards.
	after, before   int64
	hasCursor       bool
	limit           int
	level, sourceID string
}

func parseFeedQuery(values url.Values) (feedQuery, error) {
	get := func(name, otherwise string) string { return cmp.Or(strings.TrimSpace(values.Get(name)), otherwise) }
	q := feedQuery{hasCursor: get("after", "") != "", level: strings.ToUpper(get("level", "")), sourceID: get("source_id", "")}
	if q.sourceID == overflowID {
		q.sourceID = ""
	}
	after, afterErr := strconv.ParseUint(get("after", "0"), 10, 63)
	before, beforeErr := strconv.ParseUint(get("before", "0"), 10, 63)
	if afterErr != nil {
		return q, errors.New("after is not a cursor of this feed; give the cursor of an earlier answer, or leave it empty")
	} else if beforeErr != nil {
		return q, errors.New("before is not a cursor of this feed; leave it out")
	}
	limit, err := strconv.Atoi(get("limit", strconv.Itoa(defaultPageSize)))
	if err != nil || limit < 1 || limit > maxFeedEntries {
		return q, fmt.Errorf("limit must be a number from 1 to %d", maxFeedEntries)
	}
	q.after, q.before, q.limit = int64(after), int64(before), limit
	return q, nil
}

func (q *feedQuery) skips(e *entry) bool {
	return (q.level != "" && e.Bulletin.Level != q.level) || (q.sourceID != "" && !strings.EqualFold(e.Bulletin.SourceID, q.sourceID))
}

// feedItem is a bulletin as the feed shows it. Every field is always there.
type feedItem struct {
	Cursor     string    `json:"cursor"`
	ID         int64     `json:"id"`
	Time       time.Time `json:"time"`
	Received   time.Time `json:"received"`
	Platform   string    `json:"platform"`
	Node       string    `json:"node"`
	Level      string    `json:"level"`
	Category   string    `json:"category"`
	GroupID    string    `json:"group_id"`
	Group      string    `json:"group"`
	Path       string    `json:"path"`
	SourceID   string    `json:"source_id"`
	SourceName string    `json:"source_name"`
	SourceType string    `json:"source_type"`
	FlowFileID string    `json:"flowfile_uuid"`
	Message    string    `json:"message"`
	Link       string    `json:"link"`
}

func (c *Config) items(entries []*entry) []feedItem {
	items := make([]feedItem, len(entries))
	for i, e := range entries {
		b := &e.Bulletin
		items[i] = feedItem{
			Cursor: strconv.FormatInt(e.Serial, 10), ID: b.ID, Time: e.raised(), Received: time.UnixMilli(e.Received).UTC(),
			Platform: b.Platform, Node: b.Node, Level: b.Level, Category: b.Category,
			GroupID: b.Group.ID, Group: b.Group.Name, Path: b.Group.Path,
			SourceID: b.SourceID, SourceName: b.sourceName(), SourceType: b.SourceType,
			FlowFileID: b.FlowFileID, Message: b.Message, Link: c.link(b),
		}
	}
	return items
}

// feedAnswer is the feed as JSON.
type feedAnswer struct {
	Team      string     `json:"team"`
	Bulletins []feedItem `json:"bulletins"`
	Cursor    string     `json:"cursor"`
	More      bool       `json:"more"`
	Dropped   bool       `json:"dropped"`
}

func (r *Receiver) serveFeed(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	view := r.openFeed(request)
	if view == nil {
		w.Header().Set("WWW-Authenticate", `Basic realm="snowgauge team feed", charset="UTF-8"`)
		http.Error(w, "This feed opens with its team's token: send it as a bearer token, or as the password with any user name.", http.StatusUnauthorized)
		return
	}
	query, err := parseFeedQuery(request.URL.Query())
	isBrowser := strings.Contains(request.Header.Get("Accept"), "text/html")
	switch {
	case err != nil && isBrowser:
		writePage(w, http.StatusBadRequest, page{Team: view.reader, Problem: err.Error()})
	case err != nil:
		writeError(w, http.StatusBadRequest, err.Error())
	case isBrowser && !request.URL.Query().Has("after"):
		view.servePage(w, query, r.clock.Now())
	default:
		writeJSON(w, http.StatusOK, view.answer(query))
	}
}

// feedView is what one team may read at one moment.
type feedView struct {
	reader  *team.Team
	config  *Config
	entries []*entry // oldest first
	// dropped is the serial of the team's latest entry to be given up. No cursor outside first to last was issued.
	dropped, first, last int64
}

// openFeed returns nil unless the request has the team's token. If a reload comes between the
// check of the token and the reading, it starts again, so that both are under the same settings.
func (r *Receiver) openFeed(request *http.Request) (view *feedView) {
	for view == nil {
		reader := r.authenticate(request, r.settings().Teams)
		if reader == nil {
			return nil
		}
		r.withModel(func(m *model, s *Settings) {
			if s.Teams.Find(string(reader.Name)) == reader {
				view = &feedView{reader: reader, config: s.Nifi, first: m.Feeds.First, last: m.Feeds.Last}
				view.entries, view.dropped = m.Feeds.of(reader)
			}
		})
	}
	return view
}

// authenticate returns nil alike for an unknown team, a team without a token and a wrong token.
func (r *Receiver) authenticate(request *http.Request, teams team.List) *team.Team {
	given := receiver.Bearer(request)
	if _, password, ok := request.BasicAuth(); ok {
		given = strings.TrimSpace(password)
	}
	wanted := teams.Find(request.PathValue("team"))
	var admitted *team.Team
	// Every token is compared, so that the time taken does not tell which teams exist.
	for i := range teams {
		t := &teams[i]
		matches, err := receiver.Matches(t.Token, given)
		if t == wanted && err != nil {
			level.Error(r.logger).Log("msg", "cannot read the token of a team's feed", "team", t.Name, "err", err)
		}
		if t == wanted && matches {
			admitted = t
		}
	}
	return admitted
}

func (v *feedView) answer(q feedQuery) feedAnswer {
	entries, dropped := v.entries, v.dropped
	issued := q.after == 0 || (v.first <= q.after && q.after <= v.last) // or else it is from a state that was lost
	if !issued {
		q.after = 0
	}
	answer := feedAnswer{Team: string(v.reader.Name), Dropped: q.hasCursor && (!issued || dropped > q.after)}
	cursor := max(q.after, dropped)
	if len(entries) > 0 {
		cursor = max(cursor, entries[len(entries)-1].Serial)
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.Serial <= q.after || q.skips(e) })
	if answer.More = len(entries) > q.limit; answer.More {
		entries = entries[:q.limit]
		cursor = entries[q.limit-1].Serial
	}
	answer.Bulletins, answer.Cursor = v.config.items(entries), strconv.FormatInt(cursor, 10)
	return answer
}
