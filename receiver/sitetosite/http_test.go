package sitetosite_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// overEachHTTP runs a test with HTTP/1.1, and with the HTTP/2 that NiFi speaks over TLS from 2.7 on.
func overEachHTTP(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for _, version := range []string{"HTTP/1.1", "HTTP/2.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			var s *site
			if version == "HTTP/1.1" {
				s = start(t, "")
			} else {
				s = startTLS(t, testkit.NewAuthority(t), "")
			}
			if got := s.request("GET", "/site-to-site", "").Proto; got != version {
				t.Fatalf("the test speaks %s", got)
			}
			test(t, s)
		})
	}
}

func TestHTTPStoresOnceAndOnlyAtCommit(t *testing.T) {
	overEachHTTP(t, func(t *testing.T, s *site) {
		path := s.uploaded(packet("a") + packet("b"))
		if !strings.HasPrefix(path, transactionsPath+"/") || strings.Contains(path, "?") {
			t.Errorf("NiFi cannot append %q to its address of the API", path)
		}
		s.expectStored()
		if r := s.commit(path); r.body != `{"flowFileSent":2,"responseCode":13}` {
			t.Errorf("the commit got %d %s", r.StatusCode, r.body)
		}
		s.commit(path).expect(404, 250, "unknown")
		s.expectStored(files("a", "b"))
		s.expectOutcomes("http committed=1")
	})
}

func TestHTTPWithdrawnTransactionStoresNothing(t *testing.T) {
	t.Parallel()
	for code, outcome := range map[string]string{"15": "cancelled", "19": "corrupt", "13": "corrupt"} {
		s := start(t, "")
		for _, path := range []string{s.uploaded(packet("a")), s.create()} {
			for range 2 { // NiFi's Verify button would fail on a 404
				s.request("DELETE", path+"?responseCode="+code, "").expect(200, 15)
			}
			s.commit(path).expect(404, 250)
		}
		s.expectStored()
		s.expectOutcomes("http " + outcome + "=2")
	}
}

func TestHTTPStepsOutOfTurn(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.commit(s.create()).expect(400, 250, "no finished upload")

	twice := s.uploaded(packet("a"))
	s.request("POST", twice+"/flow-files", packet("b")).expect(400, 250, "already has an upload")
	s.commit(twice).expect(404, 250)

	unfinished := s.create()
	body, answer := s.stream(unfinished)
	_, _ = io.WriteString(body, packet("whole"))
	s.awaitHeld("the packet", func(h sitetosite.Held) bool { return h.Bytes > 0 })
	s.commit(unfinished).expect(400, 250, "no finished upload")
	answer().expect(400, 250)

	kept := s.uploaded("")
	for _, query := range []string{"", "?responseCode=268", "?responseCode=twelve"} {
		s.request("DELETE", kept+query, "").expect(400, 250, "responseCode")
	}
	s.commit(kept).expect(200, 13)
	s.request("PUT", transactionsPath+"/guess", "").expect(404, 250)
	s.expectStored()
	s.expectOutcomes("http committed=1 http corrupt=3")
}

func TestHTTPUnknownPort(t *testing.T) {
	t.Parallel()
	s := start(t, "input_ports: [bulletins, statuses]")
	s.request("POST", transactionsPath, "").expect(404, 200, "Input Port Name", "nifi.input_ports (bulletins, statuses)")
	s.expectOutcomes("http unknown_port=1")
}

func TestHTTPCancelAnswersTheOpenUpload(t *testing.T) {
	overEachHTTP(t, func(_ *testing.T, s *site) {
		path := s.create()
		body, answer := s.stream(path)
		_, _ = io.WriteString(body, packet("a"))
		s.awaitHeld("the packet", func(h sitetosite.Held) bool { return h.Bytes > 0 })
		s.request("DELETE", path+"?responseCode=15", "").expect(200, 15)
		answer().expect(404, 250, "cancelled")
		s.expectStored()
		s.expectOutcomes("http cancelled=1")
	})
}

func TestHTTPBrokenUploadIsAbandonedAtOnce(t *testing.T) {
	overEachHTTP(t, func(_ *testing.T, s *site) {
		path := s.create()
		body, _ := s.stream(path)
		_, _ = io.WriteString(body, packet("a whole packet, but not the whole upload"))
		s.awaitHeld("the packet", func(h sitetosite.Held) bool { return h.Bytes > 0 })
		body.CloseWithError(io.ErrClosedPipe)
		s.expectOutcomes("http abandoned=1")
		s.commit(path).expect(404, 250)
		s.expectStored()
	})
}

func TestHTTPSilentTransactionIsForgotten(t *testing.T) {
	overEachHTTP(t, func(_ *testing.T, s *site) {
		stalled := s.create()
		body, answer := s.stream(stalled)
		_, _ = io.WriteString(body, packet("never finished")[:12])
		s.awaitHeld("the content", func(h sitetosite.Held) bool { return h.Bytes == 128+len("never finished") })
		empty, whole, extended := s.create(), s.uploaded(packet("a")), s.uploaded(packet("b"))

		s.Clock.Advance(29 * time.Second)
		s.request("PUT", extended, "").expect(200, 10)
		s.Clock.Advance(29 * time.Second)
		answer().expect(404, 250, "nothing arrived for 30s")
		s.expectOutcomes("http abandoned=3")
		s.commit(empty).expect(404, 250)
		s.commit(whole).expect(404, 250)
		s.commit(extended).expect(200, 13)
		s.expectStored(files("b"))
	})
}

func TestHTTPTransactionCannotBeExtendedForEver(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	path := s.create()
	for range 7 {
		s.Clock.Advance(15 * time.Second)
		s.request("PUT", path, "").expect(200, 10)
	}
	s.Clock.Advance(15 * time.Second)
	s.expectOutcomes("http abandoned=1")
	s.request("PUT", path, "").expect(404, 250)
}

// NiFi hangs if an upload is answered before its end, and Go's server gives up on an unread body after 256 KiB.
func TestHTTPRefusalWaitsForTheEndOfTheUpload(t *testing.T) {
	overEachHTTP(t, func(t *testing.T, s *site) {
		for path, status := range map[string]int{s.create(): 413, transactionsPath + "/forgotten": 404} {
			body, answer := s.stream(path)
			_, _ = io.WriteString(body, i32(0)+i64(1<<40))
			if _, err := body.Write(make([]byte, 16<<20)); err != nil {
				t.Fatalf("the server stopped reading: %v", err)
			}
			body.Close()
			answer().expect(status, 250)
		}
	})
}

func TestHTTPRefusedUploadThatStallsIsAnswered(t *testing.T) {
	overEachHTTP(t, func(_ *testing.T, s *site) {
		body, answer := s.stream(s.create())
		_, _ = io.WriteString(body, i32(0)+i64(1<<40))
		s.expectOutcomes("http too_large=1")
		defer s.keepAdvancing()()
		answer().expect(413, 250, "64 MiB")
	})
}

// keepAdvancing lets time pass until the function is called, for when a test cannot see that a wait has begun.
func (s *site) keepAdvancing() (stop func()) {
	ticker, done := time.NewTicker(time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				s.Clock.Advance(time.Second)
			case <-done:
				return
			}
		}
	}()
	return func() { ticker.Stop(); close(done) }
}

func TestHTTPServesNothingElseOfNiFisAPI(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	for _, path := range []string{"/controller", fmt.Sprintf("/data-transfer/output-ports/%s/transactions", bulletinPort)} {
		if r := s.request("POST", path, ""); r.StatusCode != http.StatusNotFound {
			t.Errorf("%s got %d", path, r.StatusCode)
		}
	}
}
