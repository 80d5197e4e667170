package sitetosite_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const send = "\x00\x0eSEND_FLOWFILES"

func TestRawStoresOnlyAtCommitAndGoesOnAfterACancel(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	cancel := rc(15) + utf("changed my mind")
	l := s.connect("BATCH_COUNT", "5", "BATCH_SIZE", "1000", "BATCH_DURATION", "500", "GZIP", "false")
	l.say(send + cancel)
	l.say(send + packet("x") + cancel)
	l.say(send + packet("x") + rc(10) + cancel)
	l.upload("x").say(cancel)

	l.say(send + packet("a") + rc(10) + packet("b") + rc(11)).expect(rc(12) + utf(crc(packet("a")+packet("b"))))
	s.expectStored()
	l.commit().upload("c").commit().say(utf("SHUTDOWN")).expectClosed()
	s.expectStored(files("a", "b"), files("c"))
	s.expectOutcomes("raw cancelled=4 raw committed=2")
}

func TestRawFaultsStoreNothing(t *testing.T) {
	t.Parallel()
	confirm := rc(12) + utf(crc(packet("a")))
	for name, c := range map[string]struct{ say, first, mention string }{
		"checksum differs":   {send + packet("a") + rc(11) + rc(19), confirm, "checksum"},
		"no commit":          {send + packet("a") + rc(11) + rc(10), confirm, "code 10"},
		"commit before end":  {send + packet("a") + rc(12) + utf(""), "", "code 12"},
		"no code":            {send + packet("a") + packet("b"), "", "no response code"},
		"garbage for commit": {send + packet("a") + rc(11) + "yes", confirm, "no response code"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "")
			// What follows a fault is not taken for a request.
			l := s.connect().say(c.say).expect(c.first + rc(250)).expectText(c.mention).say(send + packet("b") + rc(11) + rc(12) + utf(""))
			testkit.NoError(t, l.Conn.(*net.TCPConn).CloseWrite())
			l.expectClosed()
			s.expectStored()
			s.expectOutcomes("raw corrupt=1")
		})
	}
}

func TestRawHangingUpAtAnyByteStoresNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	whole := packet("a") + rc(10) + packet("b") + rc(11) + rc(12) + utf("")
	for cut := range len(whole) {
		l := s.connect().say(send + whole[:cut])
		testkit.NoError(t, l.Conn.(*net.TCPConn).CloseWrite())
	}
	s.expectOutcomes(fmt.Sprint("raw abandoned=", len(whole)))
	s.expectStored()
}

func TestRawNegotiation(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	protocol, codec := utf("SocketFlowFileProtocol"), utf("NEGOTIATE_FLOWFILE_CODEC")

	newer := s.dial(s.raw).say("NiFi" + protocol + i32(7)).expect("\x15" + i32(6)).say(protocol + i32(6)).expect("\x14")
	newer.say(handshake("", "PORT_IDENTIFIER", bulletinPort)).expect(rc(1))
	newer.say(codec + utf("StandardFlowFileCodec") + i32(2)).expect("\x15" + i32(1)).say(utf("StandardFlowFileCodec") + i32(1)).expect("\x14")
	newer.upload("a").commit()

	s.dial(s.raw).say("NiFi"+protocol+i32(5)).expect("\xff").expectText("version 6", "version 5").expectClosed()
	s.dial(s.raw).say("NiFi" + utf("Other") + i32(6)).expect("\xff").expectText(`"Other"`).expectClosed()
	s.connect().say(codec + utf("Other") + i32(1)).expect("\xff").expectText("StandardFlowFileCodec").expectClosed()
	s.dial(s.raw).say("\x16\x03\x01\x02").expectClosed() // TLS on a plain port
	s.expectOutcomes("raw committed=1")
}

func TestRawRefusals(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	// The code for an unknown port carries no text, and NiFi says SHUTDOWN after it.
	unknown := s.dial(s.raw).say(hello + handshake("", "PORT_IDENTIFIER", "other")).expect("\x14" + rc(200)).say(utf("SHUTDOWN"))
	testkit.NoError(t, unknown.Conn.(*net.TCPConn).CloseWrite())
	unknown.expectClosed()

	s.dial(s.raw).say(hello + handshake("") + send + packet("a") + rc(11)).expect("\x14" + rc(1) + rc(250)).expectText("port")
	s.connect().say(utf("RECEIVE_FLOWFILES")).expect(rc(250)).expectText("RECEIVE_FLOWFILES")
	for _, count := range []int{33, -1} {
		s.dial(s.raw).say(hello + utf("id") + utf("") + i32(count)).expect("\x14" + rc(250)).expectText("limit is 32")
	}
	s.connect(strings.Fields(strings.Repeat("NAME value ", 31))...)
	s.expectStored()
	s.expectOutcomes("raw too_large=2 raw unknown_port=1")
}

func TestRawPortTellsHTTPClientsOfTheirMistake(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	l := s.dial(s.raw).say("GET /nifi-api/site-to-site HTTP/1.1\r\nHost: gauge\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(l), nil)
	testkit.NoError(t, err)
	defer response.Body.Close()
	testkit.ExpectPhrases(t, response.Status, "400", "receiver.listen_address", "Destination URL")
}

// NiFi reads only after it has written everything.
func TestRawRefusalSurvivesTheRestOfTheUpload(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.connect().say(send + i32(0) + i64(1<<40) + strings.Repeat("x", 16<<20)).expect(rc(250)).expectText("64 MiB")
}

// awaitDeadline waits until the earliest that any sender has is d from now.
func (s *site) awaitDeadline(d time.Duration) {
	s.T.Helper()
	s.awaitHeld(fmt.Sprint("a deadline in ", d), func(sitetosite.Held) bool { return s.Clock.AwaitSleepers(1).Equal(s.Clock.Now().Add(d)) })
}

func TestRawIdleConnectionOutlastsNiFisOwnTimeout(t *testing.T) {
	t.Parallel()
	for timeout, idle := range map[string]time.Duration{
		"30000": 2 * time.Minute, "": 2 * time.Minute, "-5": 2 * time.Minute, "180000": 6 * time.Minute, "99999999999999999999": 10 * time.Minute,
	} {
		s := start(t, "")
		l := s.connect("REQUEST_EXPIRATION_MILLIS", timeout)
		for range 3 {
			s.awaitDeadline(idle)
			s.Clock.Advance(idle - time.Second)
			l.upload("a").commit()
		}
		s.awaitDeadline(idle)
		s.Clock.Advance(idle)
		l.expectClosed()
		s.expectOutcomes("raw committed=3")
	}
}

func TestRawSilenceEndsTheConnection(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open     func(*site) line
		after    time.Duration
		outcomes string
	}{
		"before the greeting": {func(s *site) line { return s.dial(s.raw) }, 10 * time.Second, ""},
		"in the greeting":     {func(s *site) line { return s.dial(s.raw).say(hello).expect("\x14") }, 10 * time.Second, ""},
		"in an upload":        {func(s *site) line { return s.connect().say(send) }, 30 * time.Second, "raw abandoned=1"},
		"before the commit":   {func(s *site) line { return s.connect().upload("a") }, 30 * time.Second, "raw abandoned=1"},
		"of a stranger": {func(s *site) line {
			s.callFrom("192.0.2.1")
			return s.dial(s.raw).say(hello + handshake("") + utf("REQUEST_PEER_LIST")).expect("\x14" + rc(1) + i32(1)).expectText().expect(rawPort(s) + "\x00" + i32(0))
		}, 10 * time.Second, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "")
			l := c.open(s)
			s.awaitDeadline(c.after)
			s.Clock.Advance(c.after)
			l.expectClosed()
			s.expectStored()
			s.expectOutcomes(c.outcomes)
		})
	}
}

func TestRawTrickleEndsAtTheTimeLimit(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	l := s.connect().say(send)
	s.awaitDeadline(30 * time.Second)
	for range 5 {
		s.Clock.Advance(20 * time.Second)
		before := s.Held().Bytes
		l.say(packet("") + rc(10))
		s.awaitHeld("the packet", func(h sitetosite.Held) bool { return h.Bytes > before })
	}
	s.expectOutcomes("")
	s.Clock.Advance(20 * time.Second)
	l.expectClosed()
	s.expectOutcomes("raw abandoned=1")
	testkit.ExpectPhrases(t, s.Logged(), "longer than the limit of 2m")
}
