package slack_test

import (
	"context"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// attached is a client with a state and a log.
type attached struct {
	*testkit.Rig
	in     *standin.Server
	client *slack.Client
}

func startAttached(t *testing.T) *attached {
	t.Helper()
	r := &attached{Rig: testkit.NewRig(t, testkit.NewClock(testkit.At("2026-03-10"))), in: testkit.StartStandIn(t)}
	r.restart("hook", "bot")
	return r
}

func (r *attached) reload(names ...string) {
	destinations := testkit.SlackDestinations(r.T, testkit.SlackSection(r.in, names...))
	r.client = slack.NewClient(destinations, testkit.HurriedClock{Clock: r.Clock}, r.client)
}

func (r *attached) restart(names ...string) {
	_ = r.DB.Close()
	r.OpenState(r.Storage)
	r.client = nil
	r.reload(names...)
	testkit.NoError(r.T, r.client.Attach(r.T.Context(), r.DB.DB, r.Logger))
}

// wantOutage takes an empty reason for none.
func wantOutage(t *testing.T, client *slack.Client, destination string, since time.Time, reason, word string) {
	t.Helper()
	label := `{destination="` + destination + `"`
	timestamp, info := testkit.Samples{"snowgauge_slack_failing_since_timestamp_seconds" + label + "}": 0}, testkit.Samples{}
	if reason != "" {
		timestamp["snowgauge_slack_failing_since_timestamp_seconds"+label+"}"] = float64(since.Unix())
		info["snowgauge_slack_failing_info"+label+`, error="`+word+`", reason="`+reason+`"}`] = 1
	}
	samples := testkit.Scrape(t, client)
	samples.Expect(t, "snowgauge_slack_failing_since_timestamp_seconds"+label, timestamp)
	samples.Expect(t, "snowgauge_slack_failing_info"+label, info)
}

func TestAnOutageLastsUntilItIsMendedAndThenEndsWithoutAnAlert(t *testing.T) {
	r := startAttached(t)
	began := r.Clock.Now()
	r.in.Fail("bot", standin.Fault{Error: "not_in_channel"})
	_ = post(t, r.client, "bot") // the metrics tell
	for range 40 {
		r.Clock.Advance(24 * time.Hour)
		r.restart("hook", "bot")
		wantOutage(t, r.client, "bot", began, slack.Refused, "not_in_channel")
		r.client.Probe(t.Context())
	}
	r.ExpectLogged("invite the bot", 40)
	wantOutage(t, r.client, "hook", began, "", "")

	r.in.Recover("bot")
	r.Clock.Advance(5*time.Minute - time.Second)
	r.client.Probe(t.Context())
	wantOutage(t, r.client, "bot", began, slack.Refused, "not_in_channel")
	for range 3 {
		r.Clock.Advance(time.Second)
		r.client.Probe(t.Context())
		r.restart("hook", "bot")
		wantOutage(t, r.client, "bot", began, "", "")
		r.Clock.Advance(time.Hour)
	}
	r.Expect("messages", len(r.in.Messages()), 1)
	testkit.WantText(t, testkit.LastMessage(t, r.in), "reaches this channel again", "2026-03-10 00:00 UTC", "may be missing")
}

func TestAnOutageEndsWithTheNextMessageOrWithItsDestination(t *testing.T) {
	for name, end := range map[string]func(*attached){
		"a message": func(r *attached) { testkit.NoError(t, post(t, r.client, "hook")) },
		"a reload":  func(r *attached) { r.reload("bot"); r.reload("hook") },
		"a restart": func(r *attached) { r.restart("bot"); r.restart("hook") },
	} {
		t.Log(name)
		r := startAttached(t)
		r.in.Fail("hook", standin.Fault{Status: 503, Times: 1})
		_ = post(t, r.client, "hook") // the metrics tell
		r.reload("hook", "bot")
		wantOutage(t, r.client, "hook", testkit.At("2026-03-10"), slack.Unavailable, "")
		end(r)
		wantOutage(t, r.client, "hook", time.Time{}, "", "")
	}
}

func TestATimeoutIsAnOutageAndAShutdownIsNone(t *testing.T) {
	r := startAttached(t)
	r.in.Fail("hook", standin.Fault{Hold: make(chan struct{})})
	late, stop := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer stop()
	_ = r.client.To("hook")(late, &notify.Message{Title: "Hello"}) // the metrics tell
	if since := testkit.Scrape(t, r.client)[`snowgauge_slack_failing_since_timestamp_seconds{destination="hook"}`]; since == 0 {
		t.Error("a timeout is no outage")
	}

	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	_ = r.client.To("bot")(stopped, &notify.Message{Title: "Hello"}) // the metrics tell
	wantOutage(t, r.client, "bot", time.Time{}, "", "")
}

func TestAFullQueueIsAnOutageUntilItHasDrained(t *testing.T) {
	p := startPaced(t)
	began := p.clock.Now()
	for range 11 {
		p.begin("a")
	}
	p.wantOneDelivered()
	p.clock.AwaitSleepers(10)
	p.wantFailure(post(t, p.client, "a"), slack.Busy, 11*time.Second)
	for range 10 {
		wantOutage(t, p.client, "a", began, slack.Busy, "")
		p.clock.Advance(time.Second)
		p.wantOneDelivered()
	}
	wantOutage(t, p.client, "a", began, "", "")
}
