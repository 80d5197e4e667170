package e2e_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestSlackStaysFailingAcrossRestartsUntilItIsMended(t *testing.T) {
	t.Parallel()
	const since = `snowgauge_slack_failing_since_timestamp_seconds{destination="bot"}`
	r := slackStart(t, "")
	r.in.Fail("bot", standin.Fault{Error: "not_in_channel"})
	am := r.startAlertmanager(unusedPorts(t, 1)[0])
	am.set(testkit.Patience, "bot", "DiskFull", "a")
	r.awaitOutcome("bot", "failed", 1)
	began := r.scrape()[since]
	am.set(0, "bot", "DiskFull", "a")
	testkit.Await(t, "Alertmanager to drop the alert", func() bool {
		var groups []any
		callTool(t, am.url+"/api/v2/alerts/groups", nil, &groups)
		return len(groups) == 0
	})

	r.restart()
	if now := r.scrape()[since]; began == 0 || now != began {
		t.Fatalf("it was failing since %v, and after a kill since %v", began, now)
	}
	r.stop(syscall.SIGTERM)
	editState(t, r.dir, "UPDATE records SET value = json_set(value, '$.bot.tried_at', ?) WHERE kind = 'Slack outages'", hoursAgo(1))
	r.in.Recover("bot")
	r.restart()
	testkit.Await(t, "the end of the outage", func() bool { return r.scrape()[since] == 0 })
	if got := r.in.Messages(); len(got) != 1 || !strings.Contains(got[0].Title, "reaches this channel again") {
		t.Errorf("Slack got %v", got)
	}
}
