package nifi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// canvasGroup is a process group of a NiFi that the test holds in full.
type canvasGroup struct {
	id, name string
	parent   *canvasGroup
}

func (g *canvasGroup) path() string {
	if g.parent == nil {
		return ""
	}
	return strings.TrimPrefix(g.parent.path()+" / "+g.name, " / ")
}

// reader is the team that lodgerTeams gives the group to.
func (g *canvasGroup) reader() string {
	switch {
	case g.id == "ab-12":
		return "lodger"
	case g.parent == nil:
		return "ops"
	case g.parent.parent == nil && strings.EqualFold(strings.TrimSpace(g.name), "t1"):
		return "t1"
	default:
		return g.parent.reader()
	}
}

// With both tasks running, whatever is renamed, moved or resent, each team reads exactly its own bulletins.
func TestEachTeamReadsExactlyItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, lodgerTeams)
	names := rapid.SampledFrom([]string{"t1", "T1 ", "lodger", "unassigned", "Sub", "t1 / Sub"})
	cursors := map[string]string{}
	// Each case finds the receiver knowing the canvas of the one before, with the same ids elsewhere.
	rapid.Check(t, func(t *rapid.T) {
		groups := []*canvasGroup{{id: "root"}}
		for _, id := range rapid.Permutation([]string{"ab-12", "a", "b", "c", "d"}).Draw(t, "ids") {
			groups = append(groups, &canvasGroup{id, names.Draw(t, "name"), rapid.SampledFrom(groups).Draw(t, "parent")})
		}
		r.Clock.Advance(time.Minute)
		var snapshot []record
		for _, g := range groups[1:] {
			snapshot = append(snapshot, r.group(g.id, g.name, g.parent.path(), g.parent.id).with("parentName", g.parent.name))
		}
		for part := range slices.Chunk(snapshot, rapid.IntRange(3, 5).Draw(t, "batch size")) {
			r.send(part...)
		}

		want := map[string][]string{}
		var bulletins []record
		for _, g := range groups[1:] {
			message, path := fmt.Sprint(r.raised, " in ", g.id), g.path()
			if rapid.Bool().Draw(t, "is a service") {
				path = ""
			}
			bulletins = append(bulletins, r.bulletin(path, g.id, message).with("bulletinGroupName", g.name))
			want[g.reader()] = append(want[g.reader()], message)
		}
		r.send(append(rapid.Permutation(bulletins).Draw(t, "order"), rapid.SampledFrom(bulletins).Draw(t, "resend"))...)
		got := map[string][]string{}
		for _, name := range []string{"t1", "lodger", "ops"} {
			page := r.feed(name, "after="+cursors[name])
			if cursors[name] = page.Cursor; len(page.Bulletins) > 0 {
				got[name] = page.messages()
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
