package nifi_test

import (
	"testing"
	"time"
)

// labelOf sends a bulletin, after others in the same batch, and returns the team that it was counted for.
func (r *rig) labelOf(b record, others ...record) string {
	r.T.Helper()
	r.raised++
	id := r.encode(r.raised)
	r.send(append([]record{b.with("bulletinSourceName", id, "bulletinSourceId", id)}, others...)...)
	for label := range r.sum("nifi_component_bulletins_total", "source_id", "team") {
		if len(label) > len(id) && label[:len(id)+1] == id+" " {
			return label[len(id)+1:]
		}
	}
	return ""
}

// wantPool checks the team of a bulletin that has only a group id.
func (r *rig) wantPool(groupID, want string) {
	r.T.Helper()
	same(r.T, "the team of a service in "+groupID, r.labelOf(r.bulletin("", groupID, "pool")), want)
}

func TestTheTeamOfAPath(t *testing.T) {
	t.Parallel()
	r := newRig(t, `
teams:
  - {name: t1}
  - {name: Risk, nifi_groups: [Scoring, "In/Out"]}
  - {name: eu, nifi_platforms: [prod-eu]}
  - {name: shop-a, nifi_groups: [shop], nifi_platforms: [a]}
  - {name: shop-b, nifi_groups: [shop], nifi_platforms: [b]}
`)
	for _, c := range []struct{ platform, path, name, want string }{
		{"nifi", "NiFi Flow / t1", "t1", "t1"},
		{"nifi", "Production / t1 / Risk / Scoring", "Scoring", "t1"},
		{"nifi", "NiFi Flow /  T1  / x", "x", "t1"},
		{"nifi", "NiFi Flow / scoring", "scoring", "Risk"},
		{"nifi", "NiFi Flow / In/Out / x", "x", "Risk"},
		{"PROD-EU ", "NiFi Flow / eu", "eu", "eu"},
		{"a", "NiFi Flow / shop", "shop", "shop-a"},
		{"b", "NiFi Flow / shop", "shop", "shop-b"},
		// What no listed team owns goes by its group's name, as it was first spelt.
		{"c", "NiFi Flow / shop", "shop", "shop"},
		{"nifi", "NiFi Flow / Other / t1", "t1", "Other"},
		{"nifi", "NiFi Flow / OTHER ", "OTHER ", "Other"},
		{"nifi", "NiFi Flow / t1/x", "t1/x", "t1/x"},
		{"nifi", "NiFi Flow / t1 / x", "t1 / x", "t1 / x"},
		{"nifi", "NiFi Flow / t1\x00x", "t1\x00x", "t1\ufffdx"},
		// Having a listed team's name is not enough.
		{"nifi", "NiFi Flow / Risk", "Risk", "unassigned"},
		{"nifi", "NiFi Flow /  rISK / x", "x", "unassigned"},
		{"prod-us", "NiFi Flow / eu", "eu", "unassigned"},
		{"nifi", "NiFi Flow / Unassigned", "Unassigned", "unassigned"},
		{"nifi", "NiFi Flow /   / t1", "t1", "unassigned"},
		{"nifi", "t1", "t1", "unassigned"},
		{"nifi", "", "t1", "unassigned"},
	} {
		b := r.bulletin("", r.encode(r.raised), "m").with("platform", c.platform, "bulletinGroupPath", c.path, "bulletinGroupName", c.name)
		same(t, c.platform+": "+c.path, r.labelOf(b), c.want)
	}
}

func TestNamesThatHoldTheSeparator(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	root := r.status("RootProcessGroup", "root", "Prod / t2", "", "").with("parentPath", nil, "parentName", nil)
	r.send(root, r.group("g", "t1 / x", "", "root"), r.group("h", "Deep", "t1 / x", "g").with("parentName", "t1 / x"))
	r.restart(usualTeams)
	for _, c := range []struct{ id, path, want string }{
		{"i", "Prod / t2 / t1 / Ingest", "t1"},
		{"h", "Prod / t2 / t1 / x / Deep", "t1 / x"},
	} {
		same(t, c.path, r.labelOf(r.bulletin(lastName(c.path), c.id, "m").with("bulletinGroupPath", c.path)), c.want)
	}
	r.wantPool("h", "t1 / x")
	r.wantPool("root", "unassigned")
}

func TestGroupIDsAreLearnedForTheirPlatformAndRemembered(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.wantPool("g", "unassigned")
	same(t, "from a later bulletin of the batch", r.labelOf(r.bulletin("", "g", "pool"), r.bulletin("t1 / Ingest", "g", "m")), "t1")
	r.send(r.status("Processor", "p", "Read", "t2 / x", "h"), r.bulletin("t2", "g", "a clone").with("platform", "test"))
	r.restart(usualTeams)
	r.wantPool("g", "t1")
	r.wantPool("H", "t2")
	same(t, "on the clone", r.labelOf(r.bulletin("", "g", "pool").with("platform", "Test")), "t2")
	same(t, "on a third platform", r.labelOf(r.bulletin("", "g", "pool").with("platform", "third")), "unassigned")
}

func TestLearnedIDsFollowAMoveOrARename(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	late := r.bulletin("t1 / Ingest", "ingest", "raised before the move")
	r.send(r.bulletin("t1", "top", "m"), r.bulletin("t1 / Ingest", "ingest", "m"), r.bulletin("t1 / Ingest / Deep", "deep", "m"), r.bulletin("t1 / Ingest2", "beside", "m"))
	r.Clock.Advance(time.Minute)
	r.send(r.bulletin("t2 / Ingest", "ingest", "moved"))
	same(t, "a late bulletin", r.labelOf(late), "t1")
	r.wantPool("ingest", "t2")
	r.wantPool("deep", "t2")
	r.wantPool("beside", "t1")

	r.Clock.Advance(time.Minute)
	r.send(r.group("top", "Sales", "", "root"))
	r.restart(usualTeams)
	r.wantPool("top", "Sales")
	r.wantPool("beside", "Sales")
	r.wantPool("deep", "t2")

	// A clock that was once far ahead must not pin a group.
	r.send(r.bulletin("t1 / Odd", "odd", "m").with("bulletinTimestamp", "2099-01-01T00:00:00.000Z"))
	r.Clock.Advance(time.Minute)
	r.send(r.bulletin("t2 / Odd", "odd", "m"))
	r.wantPool("odd", "t2")
}

func TestWhenOneOfTwoNamesakesMovesNothingIsGuessed(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1 / Copy", "a", "m"), r.bulletin("t1 / Copy", "b", "m"), r.bulletin("t1 / Copy / Deep", "deep", "m"))
	r.Clock.Advance(time.Minute)
	r.send(r.bulletin("t2 / Copy", "a", "m"))
	r.wantPool("b", "t1")
	r.wantPool("deep", "unassigned")
}

const lodgerTeams = `
teams:
  - {name: t1, token: t1-token}
  - {name: lodger, nifi_groups: [AB-12], token: lodger-token}
  - {name: ops, default: true, token: ops-token}
`

func TestAConfiguredIDCoversWhatIsBeneathIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, lodgerTeams)
	r.wantPool("ab-12", "lodger")
	same(t, "beneath it, by path", r.labelOf(r.bulletin("t1 / Sub / Deep", "deep", "m"), r.bulletin("t1 / Sub", "ab-12", "m")), "lodger")
	r.wantPool("deep", "lodger")
	same(t, "above it", r.labelOf(r.bulletin("t1", "top", "m")), "t1")
	same(t, "a longer name", r.labelOf(r.bulletin("t1 / Sub2 / Deep", "other", "m")), "t1")
	same(t, "its namesake", r.labelOf(r.bulletin("t1 / Sub", "twin", "m")), "t1")
	same(t, "beneath one of the two", r.labelOf(r.bulletin("t1 / Sub / New", "new", "m")), "unassigned")

	r.send(r.group("top", "t1", "", "root"), r.group("ab-12", "Sub", "t1", "top"), r.group("twin", "Sub", "t1", "top"),
		r.group("deep", "Deep", "t1 / Sub", "ab-12"), r.group("deeper", "Deeper", "t1 / Sub / Deep", "deep"), r.group("new", "New", "t1 / Sub", "twin"),
		r.status("Processor", "p", "Read", "t1 / Sub / Deep", "deep").with("runStatus", "Invalid"))
	r.restart(lodgerTeams)
	r.wantPool("deeper", "lodger")
	r.wantPool("new", "t1")
	same(t, "processors", r.processors(), sums{"lodger invalid": 1})

	r.Clock.Advance(time.Minute)
	r.send(r.group("deep", "Deep", "t1 / Sub", "twin"))
	r.wantPool("deeper", "t1")
}

func TestAChangeOfTeamsHandsNoTextToTheWrongOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1", "one", "of t1"), r.bulletin("t2", "two", "of t2"), r.bulletin("t3", "three", "of t3"),
		r.bulletin("t4", "four", "of t4"), r.bulletin("t1 / Sub", "sub", "in sub"), r.bulletin("t1 / Sub / Deep", "deep", "beneath sub"),
		r.status("Processor", "p", "Read", "t2", "two").with("runStatus", "Invalid"))
	r.wantFeed("ops", "of t3", "of t4")

	// t2 is now another group's team, t3 is listed, t4's name is taken by strangers, and t1 loses a part.
	r.restart(`
teams:
  - {name: T1, token: T1-token}
  - {name: t2, nifi_groups: [elsewhere], token: t2-token}
  - {name: t3, token: t3-token}
  - {name: t4, nifi_groups: [sub], token: t4-token}
  - {name: ops, default: true, token: ops-token}
`)
	r.wantFeed("T1", "of t1")
	r.wantFeed("t2")
	r.wantFeed("t3", "of t3")
	r.wantFeed("t4")
	r.wantFeed("ops", "of t4")
	same(t, "what alerts", r.sum("nifi_component_bulletins_total", "source_id", "team"), sums{
		"source-in-one T1": 1, "source-in-two unassigned": 1, "source-in-three t3": 1, "source-in-four unassigned": 1, "source-in-sub t4": 1, "source-in-deep t4": 1,
	})
	same(t, "processors", r.processors(), nil)
	same(t, "nodes", len(r.sum("nifi_status_last_report_timestamp_seconds", "node")), 1)
	if latest, found := r.receiver.LatestBulletin(map[string]string{"platform": "nifi", "team": "t4", "level": "ERROR", "source_id": "source-in-sub"}); found {
		t.Errorf("t1's text is offered for t4's alert: %+v", latest)
	}
	r.send(r.bulletin("t1 / Sub", "sub", "since"))
	r.wantFeed("t4", "since")
	r.wantTeams(sums{"t1": 3, "t2": 1, "t3": 1, "t4": 2})

	// A mistake in the config loses nothing.
	r.restart(usualTeams)
	r.wantFeed("t1", "of t1", "in sub", "beneath sub")
	r.wantFeed("t2", "of t2")
	r.wantFeed("ops", "of t3", "of t4")
}
