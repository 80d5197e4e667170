package nifi_test

import (
	"strings"
	"testing"
	"time"
)

// latest returns the message behind an alert on an error, and its owner.
func (r *rig) latest(teamLabel, sourceID string) string {
	latest, found := r.receiver.LatestBulletin(map[string]string{"platform": "nifi", "team": teamLabel, "level": "ERROR", "source_id": sourceID})
	switch {
	case !found:
		return "not found"
	case latest.Owner == nil:
		return latest.Message + ", owned by none"
	default:
		return latest.Message + ", owned by " + string(latest.Owner.Name)
	}
}

func TestTheLatestBulletinHasItsTrueOwner(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1", "g", "old"), r.bulletin("t1", "g", "new"), r.bulletin("t1", "g", "mild").with("bulletinLevel", "WARNING"),
		r.bulletin("t3", "h", "unlisted"), r.bulletin("", "i", "pool"), r.bulletin("t2", "long", strings.Repeat("x", 5000)))
	r.send(r.storm("t1", 1100)...) // pushes them out of the feed
	r.restart(usualTeams)
	same(t, "its own label", r.latest("t1", "source-in-g"), "new, owned by t1")
	same(t, "a target's label", r.latest("t2", "source-in-g"), "new, owned by t1")
	same(t, "an unlisted group", r.latest("t1", "source-in-h"), "unlisted, owned by none")
	same(t, "an unknown group", r.latest("unassigned", "source-in-i"), "pool, owned by none")
	same(t, "the overflow", r.latest("t1", "overflow"), "t1 1099, owned by t1")
	same(t, "another team's overflow", r.latest("t2", "overflow"), "not found")
	same(t, "no such component", r.latest("t1", "unknown"), "not found")
	same(t, "a long message", r.latest("t2", "source-in-long"), strings.Repeat("x", 2045)+"…, owned by t2")

	r.Clock.Advance(time.Minute)
	r.send(r.group("i", "t2", "", "root"), r.bulletin("t2 / Moved", "g", "moved"))
	same(t, "a group that has been learned since", r.latest("unassigned", "source-in-i"), "pool, owned by t2")
	same(t, "the alert from before a move", r.latest("t1", "source-in-g"), "new, owned by t1")
	same(t, "the one from after it", r.latest("t2", "source-in-g"), "moved, owned by t2")

	r.replay("http-plain")
	system, _ := r.receiver.LatestBulletin(map[string]string{"platform": "nifi", "level": "WARNING", "source_type": "FLOW_CONTROLLER", "source_name": "Disk Usage"})
	same(t, "NiFi's own", []any{system.Message, system.Level, system.Time, system.Link},
		[]any{"Content repository is 91% full", "WARNING", time.Date(2025, 3, 4, 9, 15, 20, 250e6, time.UTC), ""})
}

func TestLinksIntoNifi(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams+`
nifi:
  ui_url: https://new.example.com:8443
  platforms:
    - {name: Old, ui_url: "https://old.example.com/proxy/nifi/?processGroupId=root", ui_version: 1.28.1}
`)
	const v2, v1 = "https://new.example.com:8443/nifi/", "https://old.example.com/proxy/nifi/"
	for _, c := range []struct{ platform, kind, group, source, want string }{
		{"nifi", "PROCESSOR", "g", "s", v2 + "#/process-groups/g/Processor/s"},
		{"nifi", "INPUT_PORT", "g", "s", v2 + "#/process-groups/g/InputPort/s"},
		{"nifi", "REMOTE_PROCESS_GROUP", "g", "s", v2 + "#/process-groups/g/RemoteProcessGroup/s"},
		{"nifi", "CONTROLLER_SERVICE", "g", "s", v2 + "#/process-groups/g/controller-services/s"},
		{"nifi", "PROCESS_GROUP", "g", "g", v2 + "#/process-groups/g"},
		{"nifi", "CONTROLLER_SERVICE", "", "s", v2 + "#/settings/management-controller-services/s"},
		{"nifi", "REPORTING_TASK", "", "s", v2 + "#/settings/reporting-tasks/s"},
		{"nifi", "FLOW_CONTROLLER", "", "", v2},
		{"nifi", "PROCESSOR", "a/b", "|x>", v2 + "#/process-groups/a%2Fb/Processor/%7Cx%3E"},
		{"old", "PROCESSOR", "g", "a&b", v1 + "?processGroupId=g&componentIds=a%26b"},
		{"old", "CONTROLLER_SERVICE", "g", "s", v1 + "?processGroupId=g"},
		{"old", "REPORTING_TASK", "", "s", v1},
	} {
		r.send(r.bulletin("", c.group, "m").with("platform", c.platform, "bulletinSourceType", c.kind, "bulletinSourceId", c.source))
		latest, _ := r.receiver.LatestBulletin(map[string]string{"platform": c.platform, "level": "ERROR", "source_id": c.source, "source_type": c.kind, "source_name": "Store"})
		same(t, c.kind, latest.Link, c.want)
	}
}
