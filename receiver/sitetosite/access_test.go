package sitetosite_test

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// expectAdmission wants a delivery, or else a refusal in the one place where NiFi shows the text.
func expectAdmission(t *testing.T, s *site, transport string, o sender.Options, refusal ...string) {
	t.Helper()
	if err := s.send(o, files("a")...); len(refusal) == 0 {
		testkit.NoError(t, err)
		s.expectStored(files("a"))
	} else {
		expectRefusal(t, err, 240, refusal...)
		s.expectStored()
		s.expectOutcomes(transport + " denied=1")
	}
}

func TestAdmissionByAddress(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		const networks = "allowed_networks: [10.1.7.7/16, ' 192.0.2.9 ', 'fe80::/10']"
		for _, c := range []struct {
			config, from string
			refusal      []string
		}{
			{"", "127.0.0.1", nil},
			{"", "::1", nil},
			{"", "127.0.0.6", []string{"127.0.0.6", "nifi.client_ca_file or nifi.allowed_networks"}},
			{"", "10.1.0.1", []string{"10.1.0.1", "nifi.client_ca_file or nifi.allowed_networks"}},
			{"allowed_networks: []", "10.1.0.1", []string{"nifi.client_ca_file or nifi.allowed_networks"}},
			{networks, "10.1.255.255", nil},
			{networks, "::ffff:10.1.0.1", nil},
			{networks, "192.0.2.9", nil},
			{networks, "fe80::1%eth0", nil},
			{networks, "10.2.0.0", []string{"10.2.0.0", "not in nifi.allowed_networks"}},
			{networks, "192.0.2.10", []string{"not in nifi.allowed_networks"}},
			{networks, "127.0.0.1", []string{"not in nifi.allowed_networks"}},
		} {
			s := start(t, c.config)
			s.callFrom(c.from)
			expectAdmission(t, s, transport, o, c.refusal...)
		}
	})
}

func TestAdmissionByCertificate(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		ca, other := testkit.NewAuthority(t), testkit.NewAuthority(t)
		node := ca.Client(ca.Issue(t, "nifi-1"))
		stolen := ca.Issue(t, "nifi-1")
		stolen.Pair.PrivateKey = other.Issue(t, "thief").Pair.PrivateKey
		for name, c := range map[string]struct {
			config  string
			client  *tls.Config
			refusal []string
		}{
			"issued":            {"", node, nil},
			"by way of another": {"", ca.Client(ca.Intermediate(t).Issue(t, "nifi-1")), nil},
			"none":              {"", ca.Client(), []string{"no client certificate", "SSL Context Service"}},
			"foreign":           {"", ca.Client(other.Issue(t, "nifi-1")), []string{"CN=nifi-1, OU=NIFI", "nifi.client_ca_file", "unknown authority"}},
			"expired": {"", ca.Client(ca.Issue(t, "nifi-1", func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) })),
				[]string{"expired"}},
			"for a server": {"", ca.Client(ca.Issue(t, "nifi-1", func(c *x509.Certificate) { c.ExtKeyUsage = c.ExtKeyUsage[:1] })),
				[]string{"key usage"}},
			"listed":              {"allowed_subjects: [nifi-0, 'CN=nifi-1, OU=NIFI']", node, nil},
			"unlisted":            {"allowed_subjects: [nifi-0]", node, []string{"(CN=nifi-1, OU=NIFI) is not in nifi.allowed_subjects"}},
			"listed, but foreign": {"allowed_subjects: [nifi-1]", ca.Client(other.Issue(t, "nifi-1")), []string{"unknown authority"}},
			"network instead":     {"allowed_networks: 127.0.0.0/8", ca.Client(), nil},
			"outside the network": {"allowed_networks: 10.0.0.0/8", node, nil},
			"neither":             {"allowed_networks: 10.0.0.0/8", ca.Client(), []string{"nifi.allowed_networks", "no client certificate"}},
		} {
			t.Run(name, func(t *testing.T) {
				o.TLS = c.client
				expectAdmission(t, startTLS(t, ca, "client_ca_file: "+ca.CertFile+", "+c.config), transport, o, c.refusal...)
			})
		}

		s := startTLS(t, ca, "client_ca_file: "+ca.CertFile)
		if o.TLS = ca.Client(stolen); s.send(o, files("a")...) == nil {
			t.Error("a certificate without its key was admitted")
		}
	})
}

func TestSubjectsAsToolsPrintThem(t *testing.T) {
	t.Parallel()
	ca := testkit.NewAuthority(t)
	node := ca.Client(ca.Issue(t, "", func(c *x509.Certificate) {
		c.Subject = pkix.Name{CommonName: "NiFi-1", Organization: []string{"Acme, Inc."},
			ExtraNames: []pkix.AttributeTypeAndValue{{Type: asn1.ObjectIdentifier{0, 9, 2342, 19200300, 100, 1, 25}, Value: "example"}}}
	}))
	for subject, admitted := range map[string]bool{
		`nifi-1`:                                              true,
		`DC=example,CN=NiFi-1,O=Acme\, Inc.`:                  true,
		` cn=nifi-1 , o="ACME, INC.", dc=example`:             true,
		`subject=O = "Acme, Inc.", CN = NiFi-1, DC = example`: true,
		`nifi`:                       false,
		`CN=NiFi-1`:                  false,
		`CN=NiFi-1, O=Acme\, Inc.`:   false,
		`CN=NiFi-1, O=Acme, DC=Inc.`: false,
	} {
		s := startTLS(t, ca, fmt.Sprintf("client_ca_file: %s, allowed_subjects: ['%s']", ca.CertFile, subject))
		if err := s.send(sender.Options{TLS: node}, files("a")...); admitted {
			testkit.NoError(t, err)
		} else {
			expectRefusal(t, err, 240, `(DC=example, CN=NiFi-1, O=Acme\, Inc.)`)
		}
	}

	// A common name that spells out another's subject is still only a common name.
	s := startTLS(t, ca, "client_ca_file: "+ca.CertFile+", allowed_subjects: ['CN=nifi-1, O=Acme, OU=NIFI']")
	expectRefusal(t, s.send(sender.Options{TLS: ca.Client(ca.Issue(t, "nifi-1, O=Acme"))}, files("a")...), 240)
}

func TestEveryHTTPStepIsGuarded(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	empty, whole := s.create(), s.uploaded(packet("a"))
	s.callFrom("192.0.2.1")
	s.request("POST", empty+"/flow-files", packet("b")).expect(403, 240)
	s.request("PUT", whole, "").expect(403, 240)
	s.request("DELETE", whole+"?responseCode=15", "").expect(403, 240)
	s.commit(whole).expect(403, 240)
	s.expectStored()

	s.callFrom("127.0.0.1")
	s.commit(whole).expect(200, 13)
}

func TestBrowsersAndUnlistedProxiesAreRefused(t *testing.T) {
	t.Parallel()
	open, listed := start(t, ""), start(t, "allowed_networks: 127.0.0.1")
	for _, header := range []string{"Origin: https://example.com", "Sec-Fetch-Site: cross-site"} {
		open.request("POST", transactionsPath, "", header).expect(403, 240, "browser")
		listed.request("POST", transactionsPath, "", header).expect(403, 240, "browser")
	}
	open.request("POST", transactionsPath, "", "X-Forwarded-For: 192.0.2.1").expect(403, 240, "proxy", "nifi.allowed_networks")
	listed.request("POST", transactionsPath, "", "X-Forwarded-For: 192.0.2.1").expect(201, 1)
	listed.callFrom("192.0.2.1")
	listed.request("POST", transactionsPath, "", "X-Forwarded-For: 127.0.0.1").expect(403, 240)
}

func TestRawStrangerCannotSendByNamingNoPort(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.callFrom("192.0.2.1")
	s.dial(s.raw).say(hello + handshake("") + send + packet("a") + rc(11) + rc(12) + utf("")).expect("\x14" + rc(1) + rc(250))
	s.dial(s.raw).say(hello + handshake("", "PORT_IDENTIFIER", bulletinPort) + send + packet("a") + rc(11) + rc(12) + utf("")).expect("\x14" + rc(240))
	s.stop()
	s.expectStored()
}

func TestAReloadAppliesToConnectionsThatAreOpen(t *testing.T) {
	overBoth(t, func(t *testing.T, _ string, o sender.Options) {
		ca := testkit.NewAuthority(t)
		s := startTLS(t, ca, "allowed_networks: 127.0.0.1, client_ca_file: "+ca.CertFile)
		reload := func(text string) {
			changed := testkit.MustLoadConfig[sitetosite.Config](t, "{client_ca_file: "+ca.CertFile+", "+text+"}")
			changed.RawListenAddress = s.config.Load().RawListenAddress
			s.config.Store(&changed)
		}
		o.URL, o.Port, o.TLS = s.url, "S2SBulletin", ca.Client(ca.Issue(t, "nifi-1"))
		client := sender.New(o)
		defer client.Close()
		for text, refusal := range map[string]string{
			"input_ports: S2SBulletin, allowed_subjects: nifi-2": "nifi.allowed_subjects",
			"input_ports: Other": "nifi.input_ports (Other)",
		} {
			testkit.NoError(t, client.Send(t.Context(), files("by its address")...))
			reload("input_ports: S2SBulletin, allowed_subjects: nifi-1")
			testkit.NoError(t, client.Send(t.Context(), files("by its certificate")...))
			reload(text)
			testkit.ExpectPhrases(t, fmt.Sprint(client.Send(t.Context(), files("refused")...)), refusal)
			reload("input_ports: S2SBulletin, allowed_networks: 127.0.0.1")
		}
		s.Expect("stored transactions", len(s.transactions()), 4)
	})
}
