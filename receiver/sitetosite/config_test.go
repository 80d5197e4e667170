package sitetosite_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-kit/log"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

func TestRawListensBesideTheReceiverByDefault(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"receiver: {}":                                       "127.0.0.1:9977",
		"receiver: {listen_address: ':8080'}":                ":9977",
		"receiver: {listen_address: '[::1]:0'}":              "[::1]:0",
		"receiver: {}\nnifi: {raw_listen_address: ':10000'}": ":10000",
	} {
		c := testkit.MustLoadConfig[settings](t, text).Nifi
		if string(c.RawListenAddress) != want || !slices.Equal(c.InputPorts, []string{"S2SBulletin", "S2SStatus"}) {
			t.Errorf("%s: got %s with the ports %q", text, c.RawListenAddress, c.InputPorts)
		}
	}
}

func TestConfigProblemsNameTheirKey(t *testing.T) {
	t.Parallel()
	ca := testkit.NewAuthority(t)
	withCA := "client_ca_file: " + ca.CertFile
	for text, want := range map[string]string{
		"input_ports: []":                              "nifi.input_ports: is empty",
		"input_ports: [a, ' a']":                       `nifi.input_ports[1]: "a" is listed twice`,
		"client_ca_file: missing.pem":                  "nifi.client_ca_file: open ",
		"client_ca_file: " + ca.KeyFile:                "holds no PEM certificate",
		withCA:                                         "nifi.client_ca_file: needs receiver.tls",
		"allowed_subjects: nifi-1":                     "nifi.allowed_subjects: needs client_ca_file",
		withCA + ", allowed_subjects: []":              "nifi.allowed_subjects: is empty",
		withCA + ", allowed_subjects: [CN=a, OU=NIFI]": `nifi.allowed_subjects[1]: "OU=NIFI" has no CN; inside [ ], put quotes`,
		withCA + ", allowed_subjects: ['CN=a, b']":     "is no subject",
		"allowed_networks: [nifi.example.com]":         "nifi.allowed_networks[0]: \"nifi.example.com\" is neither",
		"allowed_networks: [10.0.0.0/33]":              "is neither",
		"advertised_url: 'https://front/gauge'":        "nifi.advertised_url: must have no path",
		"advertised_url: 'https://front:70000'":        "nifi.advertised_url: needs a port",
		"advertised_raw_address: 'front:0'":            "nifi.advertised_raw_address: needs the port",
		"raw_listen_address: '127.0.0.1:9976'":         "nifi.raw_listen_address: is 127.0.0.1:9976, like receiver.listen_address",
	} {
		if _, err := testkit.LoadConfig[settings](t, "receiver: {}\nnifi: {"+text+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestCAFileAsWindowsSavesIt(t *testing.T) {
	t.Parallel()
	first, second := testkit.NewAuthority(t), testkit.NewAuthority(t)
	bundle := "\uFEFF"
	for _, ca := range []testkit.Authority{first, second} {
		text, err := os.ReadFile(ca.CertFile)
		testkit.NoError(t, err)
		bundle += strings.ReplaceAll(string(text)+"Bag Attributes\n", "\n", "\r\n")
	}
	s := startTLS(t, first, "client_ca_file: "+testkit.WriteFile(t, t.TempDir(), "ca.pem", bundle))
	for _, ca := range []testkit.Authority{first, second} {
		testkit.NoError(t, s.send(sender.Options{TLS: first.Client(ca.Issue(t, "nifi-1"))}, files("a")...))
	}
}

func TestTakenRawAddressIsNamed(t *testing.T) {
	t.Parallel()
	listen := func(address string) (*sitetosite.Server, string, error) {
		c := testkit.MustLoadConfig[settings](t, fmt.Sprintf("receiver: {}\nnifi: {raw_listen_address: %q}", address))
		server, err := sitetosite.Listen(&c.Nifi, &c.Receiver, nil, nil, clock.System{}, log.NewNopLogger())
		return server, string(c.Nifi.RawListenAddress), err
	}
	first, address, err := listen("127.0.0.1:0")
	testkit.NoError(t, err)
	_, _, err = listen(address)
	testkit.ExpectPhrases(t, fmt.Sprint(err), "nifi.raw_listen_address", "in use")
	testkit.NoError(t, first.Close())
}
