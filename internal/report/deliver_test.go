package report_test

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestWhenMailAndSlackBothFailTheLogTellsOfBoth(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	in := r.start("role: reporter, items: [{name: item, schedule: Every_1, query: SELECT 1, email: unknown@example.com, slack: finops}]")
	r.inbox.Fail("finops", standin.Fault{Error: "channel_is_archived"})
	r.runUntil("2026-03-02 10:00")
	testkit.ExpectPhrases(t, in.Logged(), "mail: mail server", "refused for 1 recipient. Slack: ", "channel_is_archived. Fix: unarchive")
	if strings.Contains(in.Logged(), "@") {
		t.Errorf("the log names a recipient:\n%s", in.Logged())
	}
}
