package nifi

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/web"
)

const (
	// maxComponents is how many series a team has for errors, for warnings, and for all other levels together.
	maxComponents = 100
	// A component's series ends after componentIdle, or after crowdedIdle if the room is needed.
	// Both outlast the alert's 75 minutes.
	componentIdle = 24 * time.Hour
	crowdedIdle   = 2 * time.Hour

	// overflowID stands in for the id of whatever is past a cap.
	overflowID   = "overflow"
	overflowType = "OVERFLOW"
	overflowName = "other components"

	// maxLatestBytes bounds the message that is kept with a series.
	maxLatestBytes = 2 << 10
)

// capKey is what a cap applies to. Chatter at other levels cannot take the room of errors.
type capKey struct{ Team, Level string }

func capKeyOf(s series) capKey {
	if !isAlertedOn(s.Level) {
		s.Level = ""
	}
	return capKey{s.Team, s.Level}
}

// source is a component's identity: its id or, for NiFi's own bulletins, its type and name.
type source struct{ ID, Type, Name string }

func sourceOf(id, kind, name string) source {
	if id != "" {
		return source{ID: id}
	}
	return source{Type: kind, Name: name}
}

func (b *bulletin) sourceName() string {
	if b.SourceID == "" {
		return cmp.Or(b.SourceName, b.Category)
	}
	return b.SourceName
}

type componentKey struct {
	Series series
	Source source
}

// component is the bulletins of one source at one level.
type component struct {
	Count  uint64
	Latest *entry
}

// labels returns the values of componentLabels. A renamed component goes by its new name.
func (c *component) labels(key componentKey) []string {
	s, b := key.Series, &c.Latest.Bulletin
	if key.Source.ID == overflowID {
		return []string{s.Platform, s.Team, s.Level, "", overflowType, overflowName, overflowID}
	}
	return []string{s.Platform, s.Team, s.Level, tidy(b.Group.Name), b.SourceType, b.sourceName(), b.SourceID}
}

type components map[capKey]map[componentKey]*component

func (cs components) all() iter.Seq2[componentKey, *component] {
	return func(yield func(componentKey, *component) bool) {
		for _, held := range cs {
			for key, c := range held {
				if !yield(key, c) {
					return
				}
			}
		}
	}
}

func (cs components) add(key componentKey, e *entry, count uint64) {
	held := cs[capKeyOf(key.Series)]
	if held == nil {
		held = map[componentKey]*component{}
		cs[capKeyOf(key.Series)] = held
	}
	c := held[key]
	if c == nil && len(held) >= maxComponents {
		key.Source = source{ID: overflowID}
		c = held[key]
	}
	if c == nil {
		c = &component{}
		held[key] = c
	}
	if c.Count += count; c.Latest != nil && c.Latest.Serial > e.Serial {
		return
	}
	if len(e.Bulletin.Message) > maxLatestBytes {
		e = new(*e)
		e.Bulletin.Message = clip(e.Bulletin.Message, maxLatestBytes)
	}
	c.Latest = e
}

// relabelled returns the components under the team labels that they would get now.
func (cs components) relabelled(teamLabel func(*entry) string) components {
	old := maps.Collect(cs.all())
	relabelled := components{}
	for _, key := range slices.SortedFunc(maps.Keys(old), func(a, b componentKey) int {
		// An overflow series comes last, so that it takes no component's room.
		return cmp.Or(compareBools(a.Source.ID == overflowID, b.Source.ID == overflowID), cmp.Compare(old[a].Latest.Serial, old[b].Latest.Serial))
	}) {
		c := old[key]
		key.Series.Team = teamLabel(c.Latest)
		relabelled.add(key, c.Latest, c.Count)
	}
	return relabelled
}

// compareBools puts false first.
func compareBools(a, b bool) int { return cmp.Compare(web.BoolGauge(a), web.BoolGauge(b)) }

func (cs components) expire(now time.Time) {
	for _, held := range cs {
		dropIdle(held, now.Add(-componentIdle))
	}
}

func (cs components) makeRoom(now time.Time) {
	for _, held := range cs {
		if len(held) >= maxComponents {
			dropIdle(held, now.Add(-crowdedIdle))
		}
	}
}

func dropIdle(held map[componentKey]*component, since time.Time) {
	limit := since.UnixMilli()
	maps.DeleteFunc(held, func(_ componentKey, c *component) bool { return c.Latest.Received < limit })
}
