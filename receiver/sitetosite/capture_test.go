package sitetosite_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestCapturesReplay(t *testing.T) {
	t.Parallel()
	captures := testkit.Captures(t)
	if len(captures) != 11 {
		t.Fatalf("found %d captures, want 11", len(captures))
	}
	ca := testkit.NewAuthority(t)
	for name, open := range map[string]func(*testing.T) *site{
		"plain": func(t *testing.T) *site { return start(t, "") },
		"TLS":   func(t *testing.T) *site { return startTLS(t, ca, "") },
		"mutual TLS": func(t *testing.T) *site {
			s := startTLS(t, ca, "client_ca_file: "+ca.CertFile)
			s.tls = ca.Client(ca.Issue(t, "nifi-1"))
			s.callFrom("192.0.2.1")
			return s
		},
	} {
		for _, capture := range captures {
			t.Run(name+"/"+capture.Name, func(t *testing.T) {
				t.Parallel()
				s := open(t)
				capture.Replay(t, s.url, s.tls)
				expectRecorded(t, s, capture)
			})
		}
	}
}

func expectRecorded(t *testing.T, s *site, capture testkit.Capture) {
	stored := s.transactions()
	if len(stored) != len(capture.Transactions) {
		t.Fatalf("stored %d transactions, recorded %d", len(stored), len(capture.Transactions))
	}
	for i, recorded := range capture.Transactions {
		if len(stored[i]) != len(recorded.FlowFiles) {
			t.Fatalf("transaction %d has %d flowfiles, recorded %d", i, len(stored[i]), len(recorded.FlowFiles))
		}
		for j, want := range recorded.FlowFiles {
			got := stored[i][j]
			if !maps.Equal(got.Attributes, want.Attributes) || len(got.Content) != want.ContentLength || fmt.Sprintf("%x", sha256.Sum256(got.Content)) != want.ContentSHA256 {
				t.Errorf("transaction %d, flowfile %d: got %v %q", i, j, got.Attributes, got.Content)
			}
		}
	}
	if capture.Name == "raw-verify" {
		s.expectOutcomes("raw cancelled=1")
	} else {
		s.expectOutcomes(fmt.Sprintf("%s committed=%d", strings.ToLower(capture.Transport), len(stored)))
	}
}
