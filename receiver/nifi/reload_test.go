package nifi_test

import (
	"fmt"
	"net"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// handedOver gives the group t1 to the team t2.
const handedOver = `
teams:
  - {name: t1, nifi_groups: [], token: t1-token}
  - {name: t2, nifi_groups: [t1, t2], token: t2-token}
  - {name: ops, default: true, token: ops-token}
`

func TestATransactionThatSpansAReloadGoesToTheNewOwner(t *testing.T) {
	t.Parallel()
	for _, raw := range []bool{true, false} {
		r := newRig(t, usualTeams)
		r.send(r.bulletin("t1", "g", "before"))
		r.afterOffer.Store(new(func() {
			for _, text := range []string{handedOver, usualTeams, handedOver} {
				r.reload(text)
				r.receiver.Status()
			}
		}))
		r.must(r.transmit(raw, r.encode(r.bulletin("t1", "g", "during"))))
		for range 2 {
			r.wantFeed("t1")
			r.wantFeed("t2", "during")
			r.wantTeams(sums{"t1": 1, "t2": 1})
			same(t, "what alerts", r.sum("nifi_component_bulletins_total", "team"), sums{"t2": 2})
			same(t, "the latest", r.latest("t1", "source-in-g"), "during, owned by t2")
			r.restart(handedOver)
		}
	}
}

func TestACommitThatIsBeingWrittenDoesNotPutTheOldTeamsBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1", "g", "before"))
	finish := r.stallCommit(r.bulletin("t1", "g", "stalled"))
	r.reload(handedOver)
	r.wantFeed("t1")
	finish()
	for range 2 {
		r.wantFeed("t1")
		r.wantFeed("t2")
		r.wantTeams(sums{"t1": 2})
		same(t, "what alerts", r.sum("nifi_component_bulletins_total", "team"), sums{"t2": 2})
		same(t, "the latest", r.latest("t1", "source-in-g"), "not found")
		r.restart(handedOver)
	}
	r.reload(usualTeams)
	r.wantFeed("t1", "before", "stalled")
}

func TestAFeedRequestThatSpansAReloadIsUnderTheNewSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1", "g", "of t1"), r.bulletin("t3", "h", "of t3"))
	reloadMidway := func(text string) {
		r.reload(usualTeams)
		r.afterSettings.Store(new(func() { r.reload(text) }))
	}
	reloadMidway(handedOver)
	r.wantFeed("t1")
	reloadMidway("teams: [{name: ops, token: ops-token}]")
	r.wantFeed("ops")
	reloadMidway("teams: [{name: t1, nifi_groups: [t3], token: another}]")
	got := r.call(http.MethodGet, "/api/v1/teams/t1/bulletins", "", "Authorization", "Bearer t1-token")
	same(t, "the old token", got.status, http.StatusUnauthorized)
}

func TestNoTransactionIsLostAmongReloads(t *testing.T) {
	t.Parallel()
	const each = 40
	r := newRig(t, usualTeams)
	var sending sync.WaitGroup
	for _, raw := range []bool{true, false} {
		bulletins := r.storm("t1", each)
		sending.Go(func() {
			client := sender.New(sender.Options{URL: r.url, Port: "S2SBulletin", Raw: raw})
			defer client.Close()
			for _, b := range bulletins {
				r.Expect("the error", client.Send(t.Context(), sitetosite.FlowFile{Content: []byte(r.encode(b))}), nil)
			}
		})
	}
	var sent atomic.Bool
	go func() {
		sending.Wait()
		sent.Store(true)
	}()
	for !sent.Load() {
		r.reload(handedOver)
		r.wantFeed("t1")
		r.latest("t1", "overflow")
		r.reload(usualTeams)
		r.wantFeed("t2")
	}
	totals := r.sum("nifi_bulletins_total", "team")
	same(t, "the total", totals["t1"]+totals["t2"], 2*each)
	r.restart(usualTeams)
	r.wantTeams(totals)
}

func TestAReloadChangesTokensLinksAndAddresses(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	r.send(r.bulletin("t1", "g", "text"))
	r.Expect("keys that need a restart", r.reload(`receiver: {listen_address: '127.0.0.1:0', external_url: 'https://new.example.com'}
teams: [{name: t1, token: t1-token}]
nifi:
  token: posting
  expose_messages: true
  platforms: [{name: nifi, ui_url: 'https://nifi.example.com'}]
  advertised_raw_address: ':30977'
  allowed_networks: [192.0.2.0/24]
`), []string{})
	same(t, "a post without the token", r.post("[]").status, http.StatusUnauthorized)
	same(t, "a post with it", r.post("[]", "Authorization", "Bearer posting").status, http.StatusOK)
	same(t, "feeds", r.sum("nifi_team_feed_info", "url"), sums{"https://new.example.com/api/v1/teams/t1/bulletins": 1})
	same(t, "messages", r.sum("nifi_component_last_message_info", "message"), sums{"text": 1})
	testkit.ExpectPhrases(t, r.feed("t1", "").Bulletins[0].Link, "https://nifi.example.com/nifi/")
	testkit.ExpectPhrases(t, r.call(http.MethodGet, "/nifi-api/site-to-site", "").body, `"remoteSiteListeningPort":30977`)
	testkit.ExpectPhrases(t, fmt.Sprint(r.transmit(false, "[]")), "not in nifi.allowed_networks")
	r.wantOutcomes("bulletin", 1, 0, 0)
}

func TestWhatNeedsARestartIsNamedAndKept(t *testing.T) {
	t.Parallel()
	ca := testkit.NewAuthority(t)
	withTLS := fmt.Sprintf("receiver: {tls: {cert_file: %q, key_file: %q}}\n", ca.CertFile, ca.KeyFile)
	withCA := withTLS + "nifi: {allowed_subjects: nifi-1, client_ca_file: " + ca.CertFile + "}"
	for _, c := range []struct {
		running, next string
		keys          []string
	}{
		{"teams: []", "teams: []", nil},
		{withCA, withCA, nil},
		{"teams: []", "receiver: {}", []string{"receiver"}},
		{"receiver: {}", "teams: []", []string{"receiver"}},
		{"receiver: {}", "receiver: {listen_address: '127.0.0.1:0'}", nil},
		{"receiver: {}", "receiver: {listen_address: '127.0.0.1:1'}", []string{"receiver.listen_address"}},
		{"receiver: {}", "receiver: {listen_address: ':0'}", []string{"receiver.listen_address", "nifi.raw_listen_address"}},
		{"receiver: {}", withCA, []string{"receiver.tls", "nifi.client_ca_file"}},
		{withCA, withTLS + "nifi: {allowed_networks: 10.0.0.1}", []string{"nifi.client_ca_file"}},
	} {
		running, next := testkit.MustLoadConfig[settings](t, c.running), testkit.MustLoadConfig[settings](t, c.next)
		same(t, "the keys for "+c.next, next.KeepRunning(&running.Settings), c.keys)
		if !reflect.DeepEqual(next.Receiver, running.Receiver) || (running.Nifi != nil && !reflect.DeepEqual(
			[]any{next.Nifi.RawListenAddress, next.Nifi.ClientCAFile, next.Nifi.AllowedSubjects, next.Nifi.AllowedNetworks},
			[]any{running.Nifi.RawListenAddress, running.Nifi.ClientCAFile, running.Nifi.AllowedSubjects, running.Nifi.AllowedNetworks})) {
			t.Errorf("from %s to %s: the running values are not kept", c.running, c.next)
		}
	}
}

func TestAReceiverThatIsKeptExposesNothingToNewTeams(t *testing.T) {
	t.Parallel()
	r := newRig(t, "nifi: {expose_messages: true}")
	r.send(r.bulletin("t1", "g", "text"))
	next := testkit.MustLoadConfig[settings](t, usualTeams)
	next.KeepRunning(r.current.Load())
	same(t, "before the swap", len(r.sum("nifi_component_last_message_info")), 1)
	r.current.Store(&next.Settings)
	same(t, "after it", len(r.sum("nifi_component_last_message_info")), 0)
}

func TestRawThatIsOffNeedsARestartOnceItIsAskedFor(t *testing.T) {
	t.Parallel()
	busy := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer busy.Close()
	r := newRig(t, usualTeams)
	s := r.load(usualTeams)
	s.Nifi.RawListenAddress = config.HostPort(busy.Addr().String())
	r.start(s)
	same(t, "without a nifi section", r.reload(usualTeams), nil)
	same(t, "with one", r.reload(usualTeams+"nifi: {}"), []string{"nifi.raw_listen_address"})
}
