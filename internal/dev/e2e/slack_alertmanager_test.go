package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestSlackShowsAGroupsLifeAsOneEditedMessageAndItsThread(t *testing.T) {
	t.Parallel()
	r := slackStart(t, "")
	am := r.startAlertmanager(unusedPorts(t, 1)[0])
	am.set(time.Hour, "bot", "DiskFull", "a")
	r.awaitOutcome("bot", "delivered", 1)
	testkit.WantText(t, testkit.LastMessage(t, r.in), "🔴 Firing · critical · DiskFull", "Trouble on a.", "<"+am.url+"/#/silences/new?filter=")

	r.restart()
	am.set(time.Hour, "bot", "DiskFull", "b")
	r.awaitOutcome("bot", "delivered", 1)
	testkit.WantText(t, r.in.Threads("bot")[0].Message, "DiskFull (2 firing)", "Trouble on b.", "Trouble on a.")

	am.set(0, "bot", "DiskFull", "a", "b")
	testkit.Await(t, "the message to say resolved", func() bool { return strings.HasPrefix(testkit.LastMessage(t, r.in).Title, "✅ Resolved") })
	threads := r.in.Threads("bot")
	if len(threads) != 1 || !threads[0].IsEdit || len(threads[0].Replies) != 1 {
		t.Fatalf("the channel has %+v", threads)
	}
	testkit.WantText(t, threads[0].Message, "✅ Resolved · DiskFull")
	testkit.WantText(t, threads[0].Replies[0], "Also firing", "Trouble on b.")
}

func TestSlackLosesNothingInAnOutageOrARunOf429s(t *testing.T) {
	t.Parallel()
	const retryAfter = 2 * time.Second
	r := slackStart(t, "")
	am := r.startAlertmanager(unusedPorts(t, 1)[0])
	names := []string{"First", "Second", "Third"}
	r.in.Fail("hook", standin.Fault{Drop: true, Times: 2})
	r.in.Fail("hook", standin.Fault{Status: 503, Times: 2})
	r.in.Fail("hook", standin.Fault{RetryAfter: retryAfter, Times: 2})
	r.in.Fail("bot", standin.Fault{Error: "service_unavailable", Times: 2})
	r.in.Fail("bot", standin.Fault{RetryAfter: retryAfter, Times: 3})
	for _, name := range names {
		am.set(time.Hour, "hook", name, "a")
		am.set(time.Hour, "bot", name, "a")
	}

	for _, destination := range []string{"hook", "bot"} {
		r.awaitOutcome(destination, "delivered", 3)
		var got []string
		for _, thread := range r.in.Threads(destination) {
			got = append(got, strings.TrimPrefix(thread.Title, "🔴 Firing · critical · "))
		}
		if slices.Sort(got); !slices.Equal(got, names) {
			t.Errorf("%s has %q", destination, got)
		}
	}
	samples := r.scrape()
	for series, least := range map[string]float64{
		`snowgauge_slack_failures_total{destination="hook", reason="unavailable"}`: 4,
		`snowgauge_slack_failures_total{destination="bot", reason="rate_limited"}`: 3,
		`snowgauge_slack_deliveries_total{destination="bot"}`:                      3,
	} {
		if samples[series] < least {
			t.Errorf("%s is %v, want %v", series, samples[series], least)
		}
	}
}

func TestSlackHearsOnceFromATwoNodeCluster(t *testing.T) {
	t.Parallel()
	r := slackStart(t, "")
	ports := unusedPorts(t, 4)
	var nodes []slackAlertmanager
	for i := range 2 {
		gossip := ports[2+i].Address()
		nodes = append(nodes, r.startAlertmanager(ports[i], "--cluster.listen-address="+gossip, "--cluster.advertise-address="+gossip,
			"--cluster.peer="+ports[2].Address(), "--cluster.peer-timeout=200ms", "--cluster.gossip-interval=50ms"))
	}
	// While Slack keeps the first node waiting, the second takes it for dead and sends too.
	release := make(chan struct{})
	r.in.Fail("hook", standin.Fault{Hold: release})
	r.in.Fail("bot", standin.Fault{Hold: release})
	for _, node := range nodes {
		node.awaitMetric("alertmanager_cluster_members", 2)
	}
	for _, node := range nodes {
		node.set(time.Hour, "hook", "DiskFull", "a")
		node.set(time.Hour, "bot", "DiskFull", "a")
	}
	for _, node := range nodes {
		node.awaitMetric(`alertmanager_notifications_total{integration="webhook"}`, 2)
	}
	close(release)

	r.awaitOutcome("hook", "duplicate", 1)
	r.awaitOutcome("bot", "duplicate", 1)
	if messages := r.in.Messages(); len(messages) != 2 || messages[0].To == messages[1].To {
		t.Errorf("want one message in each channel, got %v", messages)
	}
}

func TestSlackBotPostsEachStepOfABreachAndClosesThemQuietly(t *testing.T) {
	t.Parallel()
	s := stormStart(t, "http", "group_wait: 5s", "group_wait: 0s", "group_interval: 5m", "group_interval: 1s")
	set := func(lasts time.Duration, step string) {
		callTool(t, s.alertmanager+"/api/v2/alerts", []any{map[string]any{
			"labels": map[string]string{
				"alertname": "SnowflakeCreditsOverThreshold", "severity": "critical", "account": "prod", "service_type": "PIPE",
				"day": "2026-03-10", "threshold": "10", "step": step,
			},
			"startsAt": time.Now().Add(-time.Minute), "endsAt": time.Now().Add(lasts),
		}}, nil)
	}
	for i, c := range []struct {
		lasts       time.Duration
		step, title string
	}{{time.Hour, "1", "🔴 Firing"}, {time.Hour, "5", "🔴 Worse: reached 5× the threshold"}, {0, "1", "⚪ Closed"}, {0, "5", "⚪ Closed"}} {
		set(c.lasts, c.step)
		testkit.Await(t, c.title, func() bool { return len(s.in.Messages()) > i })
		if m := s.in.Messages()[i]; !strings.HasPrefix(m.Title, c.title) || m.IsEdit != (c.lasts == 0) || m.ID != s.in.Messages()[i%2].ID {
			t.Fatalf("Slack got %v", s.in.Messages())
		}
	}
}
