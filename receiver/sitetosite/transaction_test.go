package sitetosite_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

func TestFlowFilesArriveWhole(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		noise := make([]byte, 300_000) // several chunks that do not compress
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		sent := []sitetosite.FlowFile{
			{Attributes: map[string]string{"größe": "😀\x00", "": "", "long": strings.Repeat("é", 32<<10)}, Content: noise},
			{},
			{Content: []byte("RC\x0bSYNC")},
		}
		s := start(t, "")
		for _, o.Compress = range []bool{false, true} {
			testkit.NoError(t, s.send(o, sent...))
		}
		s.expectStored(sent, sent)
		s.expectOutcomes(transport + " committed=2")
	})
}

func TestSinkRefusesWithAMessage(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		s := start(t, "")
		s.with(func() {
			s.onOffer = func() error { return errors.New("choose a JSON Record Writer, not «Avro» 😀") }
		})
		// Java would throw on an emoji in UTF-8 where it expects its own encoding.
		expectRefusal(t, s.send(o, files("Obj")...), 250, "choose a JSON Record Writer, not «Avro» "+map[string]string{"http": "😀", "raw": "?"}[transport])
		s.expectStored()
		s.expectOutcomes(transport + " refused=1")
	})
}

func TestFailedCommitIsNotAcknowledged(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		s := start(t, "")
		o.URL, o.Port = s.url, "S2SStatus"
		client := sender.New(o)
		defer client.Close()
		s.with(func() { s.onCommit = func() error { return errors.New("database or disk is full") } })
		expectRefusal(t, client.Send(t.Context(), files("a")...), 250, "could not be stored", "disk is full")
		s.expectStored()

		s.with(func() { s.onCommit = nil })
		testkit.NoError(t, client.Send(t.Context(), files("a")...))
		s.expectStored(files("a"))
		s.expectOutcomes(fmt.Sprintf("%[1]s committed=1 %[1]s not_stored=1", transport))
	})
}

func TestSinkRefusesAtTheCommitWhatIsTooLarge(t *testing.T) {
	overBoth(t, func(t *testing.T, transport string, o sender.Options) {
		s := start(t, "")
		s.with(func() {
			s.onCommit = func() error { return &fault.Error{Reason: sitetosite.CauseSize, Message: "too many records"} }
		})
		expectRefusal(t, s.send(o, files("a")...), 250, "snowgauge: too many records")
		s.expectOutcomes(transport + " refused=1")
	})
}

// block makes a hook of the sink wait. It returns functions that wait for it to be called, and let it go on.
func (s *site) block(hook *func() error) (reached, release func()) {
	called, released := make(chan struct{}), make(chan struct{})
	s.with(func() { *hook = func() error { close(called); <-released; return s.T.Context().Err() } })
	release = sync.OnceFunc(func() { close(released) })
	s.T.Cleanup(release)
	return func() { <-called }, release
}

func TestCommitUnderWayOutlastsCancelAndExpiry(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	path := s.uploaded(packet("a"))
	reached, release := s.block(&s.onCommit)
	var others sync.WaitGroup
	others.Go(func() {
		defer release()
		reached()
		for _, query := range []string{"?responseCode=12", "?responseCode=15"} {
			if r, err := s.try("DELETE", path+query, nil); err != nil || strings.Contains(r.body, ":13") {
				t.Errorf("%s during a commit got %q, %v", query, r.body, err)
			}
		}
		s.Clock.Advance(time.Hour)
	})
	s.commit(path).expect(200, 13)
	others.Wait()
	s.expectStored(files("a"))
	s.expectOutcomes("http committed=1")
}

func TestMemoryCountsUntilTheSinkReturns(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	reached, release := s.block(&s.onOffer)
	path := s.create()
	body, answer := s.stream(path)
	_, _ = fmt.Fprint(body, packet("abc"))
	body.Close()
	reached()
	s.request("DELETE", path+"?responseCode=15", "").expect(200, 15)
	if held := s.Held(); held.Bytes == 0 || held.Transactions != 1 {
		t.Errorf("while the sink still has the data, the server counts %+v", held)
	}
	release()
	answer().expect(404, 250, "cancelled")
	s.commit(path).expect(404, 250)
	s.expectStored()
	s.expectOutcomes("http cancelled=1")
}

func TestConcurrentSendersLoseNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	var senders sync.WaitGroup
	for i := range 8 {
		senders.Go(func() {
			client := sender.New(sender.Options{URL: s.url, Port: "S2SBulletin", Raw: i&1 == 0, Compress: i&2 == 0})
			defer client.Close()
			for j := range 10 {
				if err := client.Send(t.Context(), files(fmt.Sprint(i, j))...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	distinct := map[string]bool{}
	for _, stored := range s.transactions() {
		distinct[string(stored[0].Content)] = true
	}
	if len(distinct) != 80 {
		t.Errorf("stored %d different flowfiles, want 80", len(distinct))
	}
	s.expectOutcomes("http committed=40 raw committed=40")
}

func TestStoppingDropsWhatIsOpen(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.uploaded(packet("a"))
	body, answer := s.stream(s.create())
	before := s.Held().Bytes
	_, _ = fmt.Fprint(body, packet("cut short")[:14])
	s.awaitHeld("the upload", func(h sitetosite.Held) bool { return h.Bytes > before })
	waiting, idle := s.connect().upload("b"), s.connect()
	s.stop()
	answer().expect(404, 250, "stopping")
	waiting.expectClosed()
	idle.expectClosed()

	// The HTTP listener still serves the requests that it has begun to read.
	late, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/nifi-api"+transactionsPath, nil)
	request.RemoteAddr = "127.0.0.1:1"
	s.ServeHTTP(late, request)
	reply{&http.Response{StatusCode: late.Code}, t, late.Body.String()}.expect(503, 202, "stopping")
	s.expectStored()
	s.expectOutcomes("http abandoned=2 http busy=1 raw abandoned=1")
}

func TestFailuresAreLoggedButDoNotFlood(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.callFrom("192.0.2.1")
	for range 2 {
		for range 5 {
			s.request("POST", transactionsPath, "").expect(403, 240)
		}
		s.Clock.Advance(10 * time.Second)
	}
	s.expectOutcomes("http denied=10")
	testkit.ExpectPhrases(t, s.Logged(), "sender=192.0.2.1 outcome=denied", "nifi.allowed_networks")
	s.ExpectLogged("warn", 2)
}
