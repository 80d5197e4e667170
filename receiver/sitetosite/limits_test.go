package sitetosite_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// badUpload is refused at its last byte or before, so no further byte may be waited for.
type badUpload struct {
	data             string
	compressed       bool
	outcome, mention string
}

func badUploads() map[string]badUpload {
	whole := packet("abc")
	stream := deflate(whole)
	flipped := stream[:len(stream)-1] + string([]byte{^stream[len(stream)-1]})
	huge := i32(0) + i64(64<<20-11)
	return map[string]badUpload{
		"content":             {huge, false, "too_large", "64 MiB"},
		"content, compressed": {chunk(12, deflate(huge)) + "\x01", true, "too_large", "64 MiB"},
		"longest content":     {i32(0) + i64(1<<63-1), false, "too_large", "64 MiB"},
		"attributes":          {i32(100_001), false, "too_large", "100000 attributes"},
		"key":                 {i32(1) + i32(64<<10+1), false, "too_large", "64 KiB"},
		"value":               {i32(1) + i32(0) + i32(1<<31-1), false, "too_large", "64 KiB"},
		"plain chunk":         {"SYNC" + i32(65537) + i32(100), true, "too_large", "64 KiB"},
		"compressed chunk":    {"SYNC" + i32(100) + i32(65601), true, "too_large", "64 KiB"},
		"negative chunk":      {"SYNC" + i32(100) + i32(-1), true, "too_large", "64 KiB"},

		"negative count":   {i32(-1), false, "corrupt", "negative"},
		"negative key":     {i32(1) + i32(-1), false, "corrupt", "negative"},
		"negative content": {i32(0) + i64(-1), false, "corrupt", "negative"},
		"not compressed":   {whole, true, "corrupt", "SYNC"},
		"empty chunk":      {chunk(0, deflate("")) + "\x01", true, "corrupt", "empty"},
		"not zlib":         {chunk(15, whole) + "\x00", true, "corrupt", "zlib"},
		"flipped bit":      {chunk(15, flipped) + "\x00", true, "corrupt", "checksum"},
		"expands further":  {chunk(15, deflate(whole+strings.Repeat("\x00", 1<<20))) + "\x00", true, "corrupt", "more than it declares"},
		"expands less":     {chunk(16, stream) + "\x00", true, "corrupt", "EOF"},
		"after the stream": {chunk(15, stream+"x") + "\x00", true, "corrupt", "more than it declares"},
		"unknown flag":     {chunk(15, stream) + "\x02", true, "corrupt", "flag 2"},
		"ends early":       {chunk(14, deflate(whole[:14])) + "\x00", true, "corrupt", "cut short"},
		"goes on":          {chunk(15, stream) + "\x01", true, "corrupt", "goes on"},
		"two in one":       {chunk(30, deflate(whole+whole)) + "\x00", true, "corrupt", "goes on"},
	}
}

func TestBadUploadIsRefusedWithoutWaitingForMore(t *testing.T) {
	t.Parallel()
	for name, c := range badUploads() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "")
			s.connect("GZIP", fmt.Sprint(c.compressed)).say(send + c.data).expect(rc(250)).expectText(c.mention)
			path := s.create()
			s.request("POST", path+"/flow-files", c.data, fmt.Sprint("x-nifi-site-to-site-use-compression: ", c.compressed)).
				expect(map[string]int{"too_large": 413, "corrupt": 400}[c.outcome], 250, c.mention)
			s.commit(path).expect(404, 250)
			s.expectStored()
			s.expectOutcomes(fmt.Sprintf("http %[1]s=1 raw %[1]s=1", c.outcome))
		})
	}
}

func TestHTTPUploadThatEndsInsideAPacketIsCorrupt(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	second := i32(1) + i32(1) + "k" + i32(1) + "v" + i64(2) + "ab"
	for cut := 1; cut < len(second); cut++ {
		s.request("POST", s.create()+"/flow-files", packet("first")+second[:cut]).expect(400, 250, "cut short")
	}
	s.expectOutcomes(fmt.Sprint("http corrupt=", len(second)-1))
}

func TestCountsAddUpOverATransaction(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	flowFiles := strings.Repeat(packet(""), 10_000)
	attributes := strings.Repeat(i32(25_000)+strings.Repeat(i32(0)+i32(0), 25_000)+i64(0), 4)
	s.uploaded(flowFiles)
	s.uploaded(attributes)
	s.request("POST", s.create()+"/flow-files", flowFiles+packet("")).expect(413, 250, "10000 flowfiles")
	s.request("POST", s.create()+"/flow-files", attributes+i32(1)).expect(413, 250, "100000 attributes")
}

// zeros is a compressed packet of that many bytes in all, and about a thousandth of them on the wire.
func zeros(size int) string {
	full := chunk(64<<10, deflate(strings.Repeat("\x00", 64<<10)))
	first := i32(0) + i64(int64(size-12)) + strings.Repeat("\x00", 64<<10-12)
	return chunk(64<<10, deflate(first)) + strings.Repeat("\x01"+full, size>>16-1) + "\x00"
}

// It measures allocations, so it runs alone.
func TestExpansionStopsAtTheLimitInBoundedMemory(t *testing.T) {
	s := start(t, "")
	allocated := func(run func()) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		runtime.ReadMemStats(&after)
		return (after.TotalAlloc - before.TotalAlloc) >> 20
	}
	const compressed = "x-nifi-site-to-site-use-compression: true"
	gibibyte, inParts := zeros(1<<30), strings.Repeat(zeros(1<<20), 1024)
	for _, c := range []struct {
		body      string
		status    int
		mostInMiB uint64
	}{
		{gibibyte, 413, 4},
		{inParts, 413, 100},
		{chunk(12, deflate(i32(0)+i64(60<<20))) + "\x00", 400, 4}, // a promise alone takes no memory
	} {
		if got := allocated(func() { s.request("POST", s.create()+"/flow-files", c.body, compressed).expect(c.status, 250) }); got > c.mostInMiB {
			t.Errorf("refusing %d bytes took %d MiB, want %d at most", len(c.body), got, c.mostInMiB)
		}
	}
}

func TestStalledUploadsGiveWayWhenMemoryIsShort(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	// Content that is past a quarter has all its memory.
	begun := i32(0) + i64(16<<20) + strings.Repeat("x", 4<<20+1)
	var stalled []line
	for i := range 4 {
		stalled = append(stalled, s.connect().say(send).say(begun))
		s.awaitHeld("the content", func(h sitetosite.Held) bool { return h.Bytes >= (i+1)*16<<20 })
		s.Clock.Advance(time.Second)
	}
	s.commit(s.uploaded(packet("small"))).expect(200, 13)
	s.expectOutcomes("http committed=1")

	s.commit(s.uploaded(packet(strings.Repeat("x", 20<<20)))).expect(200, 13)
	stalled[0].expect(rc(250)).expectText("used up the memory")
	s.expectOutcomes("http committed=2 raw busy=1")

	s.uploaded(packet(strings.Repeat("x", 64<<20-12))) // exactly the limit
	s.expectOutcomes("http committed=2 raw busy=4")
}

func TestWhatIsBeingStoredKeepsItsMemoryAndLeavesRoomForSmallUploads(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	path := s.uploaded(packet(strings.Repeat("x", 63<<20)))
	reached, release := s.block(&s.onCommit)
	var others sync.WaitGroup
	others.Go(func() { s.commit(path).expect(200, 13) })
	reached()
	s.request("POST", s.create()+"/flow-files", packet(strings.Repeat("x", 10<<20))).expect(503, 202, "used up the memory")
	for range 12 {
		s.uploaded(packet(strings.Repeat("x", 1<<20)))
	}
	release()
	others.Wait()
	s.expectOutcomes("http busy=1 http committed=1")
}

func TestOpenTransactionsAreSharedOut(t *testing.T) {
	t.Parallel()
	s := start(t, "allowed_networks: 10.0.0.0/8")
	for i := range 4 {
		s.callFrom(fmt.Sprint("10.0.0.", i))
		for range 64 {
			s.create()
		}
		s.request("POST", transactionsPath, "").expect(503, 202, "64 from one address")
	}
	s.callFrom("10.0.0.4")
	expectRefusal(t, s.send(sender.Options{}, files("a")...), 202, "limit is 256")
	expectRefusal(t, s.send(sender.Options{Raw: true}, files("a")...), 250, "limit is 256")

	s.Clock.Advance(30 * time.Second)
	s.expectOutcomes("http abandoned=256 http busy=5 raw busy=1")
	testkit.NoError(t, s.send(sender.Options{}, files("a")...))
}

func TestConnectionsAreSharedOut(t *testing.T) {
	t.Parallel()
	s := start(t, "allowed_networks: 10.0.0.0/8")
	var last line
	for i := range 8 {
		s.callFrom(fmt.Sprint("10.0.0.", i))
		for range 64 {
			last = s.connect()
		}
		s.dial(s.raw).expectClosed()
	}
	s.callFrom("10.0.0.8")
	s.dial(s.raw).expectClosed()
	s.expectOutcomes("raw busy=9")

	last.say(utf("SHUTDOWN")).expectClosed()
	s.awaitHeld("the seat", func(h sitetosite.Held) bool { return h.Connections == 511 })
	s.connect().upload("a").commit()
}

func TestStrangersDoNotUseUpTheConnections(t *testing.T) {
	t.Parallel()
	s := start(t, "allowed_networks: 10.0.0.1")
	for i := range 8 {
		s.callFrom(fmt.Sprint("192.0.2.", i))
		for range 64 {
			s.dial(s.raw).say(hello).expect("\x14")
		}
	}
	s.callFrom("192.0.2.8")
	s.dial(s.raw).expectClosed()
	s.callFrom("10.0.0.1")
	testkit.NoError(t, s.send(sender.Options{Raw: true}, files("a")...))
}

func TestCertifiedSenderPastItsConnectionsHearsOfBackPressure(t *testing.T) {
	t.Parallel()
	ca := testkit.NewAuthority(t)
	s := startTLS(t, ca, "client_ca_file: "+ca.CertFile)
	settings := ca.Client(ca.Issue(t, "nifi-1"))
	settings.ServerName = "localhost"
	greet := func() line {
		return line{tls.Client(s.dial(s.raw), settings), t}.say(hello + handshake("", "PORT_IDENTIFIER", bulletinPort)).expect("\x14")
	}
	for range 64 {
		greet().expect(rc(1))
	}
	greet().expect(rc(202))
	s.expectOutcomes("raw busy=1")
}

func TestRawSenderThatNeverReadsIsDropped(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	// Each answer is long, so the server soon blocks in a write.
	l := s.dial(s.raw).say(hello + handshake("nifi://"+strings.Repeat("h", 4000)+":1")).expect("\x14" + rc(1))
	defer s.keepAdvancing()()
	_, _ = io.WriteString(l, strings.Repeat(utf("REQUEST_PEER_LIST"), 20_000))
	s.awaitHeld("the connection to go", func(h sitetosite.Held) bool { return h.Connections == 0 })
}
