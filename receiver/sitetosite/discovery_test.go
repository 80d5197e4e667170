package sitetosite_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func portOf(address string) int { return int(netip.MustParseAddrPort(address).Port()) }
func rawPort(s *site) string    { return i32(portOf(s.raw)) }

func TestDiscoveryListsEveryPortUnderALastingID(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	want := fmt.Sprintf(`{"controller":{"remoteSiteListeningPort":%d,"remoteSiteHttpListeningPort":8080,"siteToSiteSecure":false,`+
		`"inputPorts":[{"id":"%s","name":"S2SBulletin"},{"id":"18875e3b-7e0b-5f4d-918b-60fdf93192e6","name":"S2SStatus"}],"outputPorts":[]}}`, portOf(s.raw), bulletinPort)
	if got := s.request("GET", "/site-to-site", "", "Host: gauge:8080").body; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	odd := start(t, `input_ports: ["In/Out ü?", S2SBulletin]`)
	for _, name := range []string{"In/Out ü?", "S2SBulletin"} {
		client := sender.New(sender.Options{URL: odd.url + "/nifi", Port: name})
		testkit.NoError(t, client.Send(t.Context(), files(name)...))
		client.Close()
	}
	odd.create() // the id goes with the name, not with its place in the list
}

func TestAdvertisedHTTPAddress(t *testing.T) {
	t.Parallel()
	ca := testkit.NewAuthority(t)
	for _, c := range []struct {
		tls               bool
		config, hostField string
		host              string
		port              int
		secure            bool
	}{
		{false, "", "gauge.example:19976", "gauge.example", 19976, false},
		{false, "", "gauge_1", "gauge_1", 80, false},
		{true, "", "gauge.example", "gauge.example", 443, true},
		{false, "", "[2001:db8::1]:9976", "[2001:db8::1]", 9976, false},
		{false, "advertised_url: 'HTTPS://front.example/nifi/'", "inner:9976", "front.example", 443, true},
		{true, "advertised_url: 'http://front.example:8080'", "inner:9976", "front.example", 8080, false},
	} {
		var s *site
		if c.tls {
			s = startTLS(t, ca, c.config)
		} else {
			s = start(t, c.config)
		}
		testkit.ExpectPhrases(t, s.request("GET", "/site-to-site", "", "Host: "+c.hostField).body,
			fmt.Sprintf(`"remoteSiteHttpListeningPort":%d,"siteToSiteSecure":%t`, c.port, c.secure))
		testkit.ExpectPhrases(t, s.request("GET", "/site-to-site/peers", "", "Host: "+c.hostField).body,
			fmt.Sprintf(`{"peers":[{"hostname":%q,"port":%d,"secure":%t,"flowFileCount":0}]}`, c.host, c.port, c.secure))
	}
}

func TestAdvertisedRawAddress(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		config, dialled, host string
		port                  int // 0 for the listener's own
		secure                string
	}{
		{"", "nifi://gauge.example:19977", "gauge.example", 19977, "\x00"},
		{"", "nifi://[2001:db8::1]:9977", "[2001:db8::1]", 9977, "\x00"},
		{"", "%", "127.0.0.1", 0, "\x00"},
		{"advertised_raw_address: ':30977'", "nifi://gauge.example:1", "gauge.example", 30977, "\x00"},
		{"advertised_raw_address: 'raw.example:30977', advertised_url: 'https://front.example'", "nifi://front.example:30977", "raw.example", 30977, "\x01"},
	} {
		s := start(t, c.config)
		port := rawPort(s)
		if c.port != 0 {
			port = i32(c.port)
		}
		s.dial(s.raw).say(hello + handshake(c.dialled) + utf("REQUEST_PEER_LIST")).expect("\x14" + rc(1) + i32(1) + utf(c.host) + port + c.secure + i32(0))
		if c.config != "" {
			testkit.ExpectPhrases(t, s.request("GET", "/site-to-site", "").body, `"remoteSiteListeningPort":30977`)
		}
	}
}

func TestDeliveryThroughAProxyThatEndsTLS(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		ca := testkit.NewAuthority(t)
		web, raw := ca.Proxy(t), ca.Proxy(t)
		s := start(t, fmt.Sprintf("advertised_url: 'https://%s', advertised_raw_address: '%s', allowed_networks: 127.0.0.1", web.Address, raw.Address))
		web.PassTo(strings.TrimPrefix(s.url, "http://"))
		raw.PassTo(s.raw)

		s.url, o.TLS, o.Compress = "https://"+web.Address, ca.Client(), false
		sent := files(strings.Repeat("x", 50_000))
		testkit.NoError(t, s.send(o, sent...))
		s.expectStored(sent)
		if n := map[string]int64{"http": web.Passed(), "raw": raw.Passed()}[transport]; n < 50_000 {
			t.Errorf("only %d bytes went through the proxy", n)
		}
	})
}
