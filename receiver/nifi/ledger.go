package nifi

import (
	"cmp"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/team"
)

// batch is a committed transaction, without its resends. It holds all that its effect
// depends on, so that the journal gives the same totals whenever it is replayed.
type batch struct {
	Received  time.Time
	Claims    []claim
	Bulletins []bulletin
	Statuses  []status
}

// series is the labels of nifi_bulletins_total.
type series struct{ Platform, Team, Level string }

// ledger is all that is known of NiFi. The exported fields, here and in its parts, are what is stored.
type ledger struct {
	Claims []claim
	teams  team.List // made from Claims

	Resends   resends
	Directory directory

	UnlistedTeams, Platforms, UnusualLevels spellings

	Totals     map[series]uint64
	Components components
	Feeds      feeds
	Nodes      map[nodeKey]*node
}

func newLedger() *ledger {
	return &ledger{
		Directory:     directory{Groups: map[scoped]*group{}, RootNames: map[string]string{}},
		UnlistedTeams: spellings{}, Platforms: spellings{}, UnusualLevels: spellings{},
		Totals: map[series]uint64{}, Components: components{},
		Feeds: feeds{ByTeam: map[string]*feed{}}, Nodes: map[nodeKey]*node{},
	}
}

// reindex rebuilds what is not stored.
func (l *ledger) reindex() {
	l.Resends.reindex()
	l.Directory.reindex()
	l.judge()
}

// judge decides anew whose each stored message is.
func (l *ledger) judge() {
	l.teams = teamsOf(l.Claims)
	for _, f := range l.Feeds.ByTeam {
		for _, e := range f.Entries {
			e.judge(l.teams)
		}
	}
	for _, c := range l.Components.all() {
		c.Latest.judge(l.teams)
	}
}

// adopt takes on the config's teams. Totals keep the labels that they were counted under,
// but nothing that can alert stays with a team that no longer owns it.
func (l *ledger) adopt(claims []claim) {
	if slices.EqualFunc(l.Claims, claims, claim.equal) {
		return
	}
	l.Claims = claims
	l.judge()
	l.Components = l.Components.relabelled(func(e *entry) string { return l.teamLabel(e.Place, e.owner) })
	for _, n := range l.Nodes {
		n.Current, n.Previous = nil, nil
	}
}

// apply returns how many of the batch's status records had been seen before.
func (l *ledger) apply(b *batch) (repeatedStatuses int) {
	l.adopt(b.Claims)
	l.expire(b.Received)
	l.Resends.remember(b.Bulletins)
	l.Directory.learn(b)
	l.Components.makeRoom(b.Received)

	// NiFi sends the newest first.
	inOrder := make([]*bulletin, len(b.Bulletins))
	for i := range b.Bulletins {
		inOrder[i] = &b.Bulletins[i]
	}
	slices.SortStableFunc(inOrder, func(a, b *bulletin) int { return cmp.Or(cmp.Compare(a.Millis, b.Millis), cmp.Compare(a.ID, b.ID)) })
	for _, bulletin := range inOrder {
		l.count(bulletin, b.Received)
	}
	repeatedStatuses = l.applyStatuses(b.Statuses, b.Received)

	l.Directory.trim(func(key scoped) bool { return l.teams.OfNifiGroup(key.Platform, key.Text) != nil })
	return repeatedStatuses
}

func (l *ledger) count(b *bulletin, received time.Time) {
	e := &entry{Bulletin: *b, Received: received.UnixMilli(), Place: l.Directory.place(b.Platform, b.Group, l.teams)}
	e.owner = e.Place.owner(l.teams)
	e.FirstOwner = e.owner
	labels := series{l.platformLabel(b.Platform), l.teamLabel(e.Place, e.owner), l.levelLabel(b.Level)}
	l.Totals[labels]++
	l.Feeds.add(labels.Team, e)
	l.Components.add(componentKey{labels, sourceOf(b.SourceID, b.SourceType, b.sourceName())}, e, 1)
}

// expire need not be journalled: the next batch would drop the same, and more.
func (l *ledger) expire(now time.Time) {
	l.Components.expire(now)
	l.Feeds.expire(now)
	l.expireNodes(now)
}
