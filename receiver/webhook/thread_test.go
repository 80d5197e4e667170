package webhook_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestAWebhookGetsAMessageForEachNotification(t *testing.T) {
	r := start(t)
	a, b := disk("a", "warning"), disk("b", "warning")
	r.send("hook", group(a))
	r.send("hook", group(a, b))
	r.sendLater("hook", group(a, b))
	r.send("hook", group(ended(a), ended(b)))
	r.wantHistory("post post post post")
}

func TestABotKeepsOneMessageAndItsThreadAcrossRestarts(t *testing.T) {
	r := start(t)
	restart := func() { r.restart(testkit.SlackSection(r.in, "bot")) }
	a, b := disk("a", "warning"), disk("b", "critical")
	first := r.send("bot", group(a))

	restart()
	added := r.send("bot", group(a, b))
	r.wantHistory("post edit broadcast")
	testkit.WantText(t, r.in.Threads("bot")[0].Message, "🔴 Firing · critical · DiskFull (2 firing)")
	testkit.WantText(t, added, "🔴 Also firing · critical", "/var on b")
	if strings.Contains(added.Text, "/var on a") {
		t.Errorf("the reply repeats what is not new:\n%s", added.Text)
	}
	testkit.Golden(t, "reply", added)

	restart()
	testkit.Golden(t, "edit", r.send("bot", group(a, ended(b))))
	r.wantHistory("post edit broadcast edit")

	testkit.Golden(t, "reminder", r.sendLater("bot", group(a)))
	r.wantHistory("post edit broadcast edit edit reply")

	restart()
	r.send("bot", group(ended(a)))
	threads := r.in.Threads("bot")
	if len(threads) != 1 || threads[0].ID != first.ID || len(threads[0].Replies) != 2 {
		t.Fatalf("the channel has %v", threads)
	}
	testkit.WantText(t, threads[0].Message, "✅ Resolved")
	testkit.WantText(t, threads[0].Replies[1], "🟠 Still firing")

	t.Log("Firing again, even at once, is a new message.")
	r.send("bot", group(a))
	r.wantHistory("post edit broadcast edit edit reply edit post")
}

func TestOnlyWhatIsUrgentGoesToTheChannelToo(t *testing.T) {
	r := start(t)
	a, b := disk("a", "critical"), disk("b", "info")
	r.send("bot", group(a))
	r.send("bot", group(a, b))
	r.sendLater("bot", group(a, b))
	r.wantHistory("post edit reply edit broadcast")
}

func TestAMessageThatCannotBeEditedIsPostedAfresh(t *testing.T) {
	for _, word := range []string{"", "cant_update_message", "edit_window_closed"} {
		r := start(t)
		a, b := disk("a", "warning"), disk("b", "warning")
		if first := r.send("bot", group(a)); word == "" {
			r.in.Delete(first.ID)
		} else {
			r.in.Fail("bot", standin.Fault{Error: word, Method: standin.Update, Times: 1})
		}
		second := r.send("bot", group(a, b))
		testkit.WantText(t, second, "(2 firing)")
		if last := r.send("bot", group(ended(a), ended(b))); last.ID != second.ID {
			t.Errorf("%q: message %s was edited, want %s", word, last.ID, second.ID)
		}
		r.wantHistory("post post edit")
	}
}

func TestAGroupThatEndedUnseenBeginsANewMessage(t *testing.T) {
	r := start(t)
	a := disk("a", "warning")
	r.send("bot", group(a))
	a.StartsAt = a.StartsAt.Add(20 * time.Second) // as another peer has it
	r.sendLater("bot", group(a))
	r.wantHistory("post edit reply")

	a.StartsAt = r.Clock.Now()
	r.sendLater("bot", group(a))
	r.sendLater("bot", group(disk("b", "warning")))
	r.wantHistory("post edit reply post post")
}

func TestADestinationThatMovesLeavesItsOldChannelAlone(t *testing.T) {
	r := start(t)
	a := disk("a", "warning")
	r.send("bot", group(a))
	r.restart(strings.Replace(testkit.SlackSection(r.in, "bot"), "#bot", "C0NEW", 1))
	if m := r.sendLater("bot", group(a)); m.To != "C0NEW" {
		t.Errorf("the message went to %s", m.To)
	}
	r.wantHistory("post post")
}

func TestAReplyThatFailedIsSentOnTheRetry(t *testing.T) {
	r := start(t)
	a, b := disk("a", "warning"), disk("b", "warning")
	r.send("bot", group(a))
	r.in.Fail("bot", standin.Fault{Status: 503, Method: standin.PostMessage, Times: 1})
	if reply := r.try("bot", group(a, b)); reply.Code != http.StatusServiceUnavailable {
		t.Errorf("the answer is %d", reply.Code)
	}
	testkit.WantText(t, r.send("bot", group(a, b)), "Also firing", "/var on b")
	r.wantHistory("post edit edit broadcast")
}

func TestNewsThatAThreadRefusesGoesToTheChannel(t *testing.T) {
	r := start(t)
	a, b := disk("a", "warning"), disk("b", "warning")
	r.send("bot", group(a))
	r.in.Fail("bot", standin.Fault{Error: "restricted_action_thread_locked", Method: standin.PostMessage, Times: 1})
	testkit.WantText(t, r.send("bot", group(a, b)), "Also firing", "/var on b")
	r.wantHistory("post edit post")
}

func TestAnEditWhoseBlocksAreRejectedLeavesNoOldOnes(t *testing.T) {
	r := start(t)
	r.send("bot", group(disk("a", "warning")))
	r.in.Fail("bot", standin.Fault{Error: "msg_blocks_too_long"})
	if m := r.send("bot", group(ended(disk("a", "warning")))); !m.IsEdit || m.Title != "" || !strings.HasPrefix(m.Text, "✅ Resolved") {
		t.Errorf("got %v", m)
	}
}

func TestOldGroupsAreForgotten(t *testing.T) {
	r := start(t)
	for i, want := range []int{2, 3, 2} { // a webhook's group lasts for minutes, and a bot's for 30 days
		n := group(disk("a", "warning"))
		n.GroupKey += strings.Repeat("x", i)
		r.send("hook", n)
		r.send("bot", n)
		var rows int
		if err := r.DB.QueryRow("SELECT count(*) FROM slack_groups").Scan(&rows); err != nil || rows != want {
			t.Errorf("round %d: %d rows (%v), want %d", i, rows, err, want)
		}
		r.Clock.Advance([]time.Duration{29, 31, 0}[i] * 24 * time.Hour)
	}
}
