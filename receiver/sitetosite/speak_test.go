package sitetosite_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// The tests spell the protocol out for themselves, so that they share no mistake with the server.

// bulletinPort is the id of S2SBulletin. NiFi remembers it, so it may never change.
const bulletinPort = "09928f0d-9d15-54fb-bb07-f3e9da50b958"

func i32(n int) string    { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
func i64(n int64) string  { return string(binary.BigEndian.AppendUint64(nil, uint64(n))) }
func utf(s string) string { return i32(len(s))[2:] + s }
func rc(code byte) string { return "RC" + string([]byte{code}) }
func crc(s string) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(s))) }

// packet has no attributes.
func packet(content string) string { return i32(0) + i64(int64(len(content))) + content }

func files(contents ...string) (files []sitetosite.FlowFile) {
	for _, content := range contents {
		files = append(files, sitetosite.FlowFile{Content: []byte(content)})
	}
	return files
}

func deflate(plain string) string {
	var stream bytes.Buffer
	w := zlib.NewWriter(&stream)
	_, _ = io.WriteString(w, plain)
	_ = w.Close()
	return stream.String()
}

// chunk lacks its flag.
func chunk(plainLength int, stream string) string {
	return "SYNC" + i32(plainLength) + i32(len(stream)) + stream
}

func expectRefusal(t testing.TB, err error, code int, mentions ...string) {
	t.Helper()
	refusal, ok := errors.AsType[*sender.Refusal](err)
	if !ok || refusal.Code != code {
		t.Fatalf("got %v, want a refusal with the code %d", err, code)
	}
	testkit.ExpectPhrases(t, refusal.Message, mentions...)
}

const transactionsPath = "/data-transfer/input-ports/" + bulletinPort + "/transactions"

type reply struct {
	*http.Response
	t    testing.TB
	body string
}

// try sends a request for a path below /nifi-api on a connection of its own. Headers are written "Name: value".
func (s *site) try(method, path string, body io.Reader, headers ...string) (reply, error) {
	request, err := http.NewRequest(method, s.url+"/nifi-api"+path, body)
	if err != nil {
		return reply{}, err
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	transport := &http.Transport{TLSClientConfig: s.tls.Clone(), ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport, Timeout: testkit.Patience}).Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response, s.T, string(text)}, err
}

func (s *site) request(method, path, body string, headers ...string) reply {
	s.T.Helper()
	r, err := s.try(method, path, strings.NewReader(body), headers...)
	testkit.NoError(s.T, err)
	return r
}

// expect also holds the answer to what NiFi 1.x can read.
func (r reply) expect(status, code int, mentions ...string) {
	r.t.Helper()
	var result struct {
		ResponseCode, FlowFileSent int
		Message                    string
	}
	strict := json.NewDecoder(strings.NewReader(r.body))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&result); err != nil || r.StatusCode != status || result.ResponseCode != code {
		r.t.Fatalf("got %d %s (%v), want %d with the code %d", r.StatusCode, r.body, err, status, code)
	}
	testkit.ExpectPhrases(r.t, result.Message, mentions...)
}

// create returns the path of a new transaction.
func (s *site) create() string {
	s.T.Helper()
	r := s.request("POST", transactionsPath, "")
	r.expect(201, 1)
	return r.Header.Get("Location")
}

// uploaded returns the path of a transaction that only lacks its commit.
func (s *site) uploaded(body string) string {
	s.T.Helper()
	path := s.create()
	if r := s.request("POST", path+"/flow-files", body); r.StatusCode != http.StatusAccepted || r.body != crc(body) {
		s.T.Fatalf("the upload got %d %q, want 202 %s", r.StatusCode, r.body, crc(body))
	}
	return path
}

func (s *site) commit(path string) reply {
	s.T.Helper()
	return s.request("DELETE", path+"?responseCode=12", "")
}

// stream starts an upload that goes on until the writer is closed. The function waits for the answer.
func (s *site) stream(path string) (*io.PipeWriter, func() reply) {
	body, writer := io.Pipe()
	s.T.Cleanup(func() { writer.Close() })
	var r reply
	ended := make(chan error, 1)
	go func() {
		var err error
		r, err = s.try("POST", path+"/flow-files", body)
		ended <- err
	}()
	return writer, func() reply {
		s.T.Helper()
		testkit.NoError(s.T, <-ended)
		return r
	}
}

// line is a RAW connection.
type line struct {
	net.Conn
	t testing.TB
}

const hello = "NiFi\x00\x16SocketFlowFileProtocol\x00\x00\x00\x06"

// handshake takes names and values in turn.
func handshake(dialled string, properties ...string) string {
	text := utf("id") + utf(dialled) + i32(len(properties)/2)
	for _, word := range properties {
		text += utf(word)
	}
	return text
}

func (s *site) dial(address string) line {
	s.T.Helper()
	conn, err := net.Dial("tcp", address)
	testkit.NoError(s.T, err)
	testkit.NoError(s.T, conn.SetDeadline(time.Now().Add(testkit.Patience)))
	s.T.Cleanup(func() { conn.Close() })
	return line{conn, s.T}
}

// connect returns a connection on which flowfiles can be sent.
func (s *site) connect(properties ...string) line {
	s.T.Helper()
	return s.dial(s.raw).say(hello + handshake("", append(properties, "PORT_IDENTIFIER", bulletinPort)...)).expect("\x14" + rc(1))
}

func (l line) say(text string) line {
	l.t.Helper()
	_, err := io.WriteString(l, text)
	testkit.NoError(l.t, err)
	return l
}

func (l line) read(n int) string {
	l.t.Helper()
	got := make([]byte, n)
	if n, err := io.ReadFull(l, got); err != nil {
		l.t.Fatalf("after %q: %v", got[:n], err)
	}
	return string(got)
}

func (l line) expect(want string) line {
	l.t.Helper()
	if got := l.read(len(want)); got != want {
		l.t.Fatalf("got %q, want %q", got, want)
	}
	return l
}

func (l line) expectText(mentions ...string) line {
	l.t.Helper()
	testkit.ExpectPhrases(l.t, l.read(int(binary.BigEndian.Uint16([]byte(l.read(2))))), mentions...)
	return l
}

func (l line) expectClosed() {
	l.t.Helper()
	rest, err := io.ReadAll(l)
	if timeout, ok := errors.AsType[net.Error](err); len(rest) > 0 || (ok && timeout.Timeout()) {
		l.t.Fatalf("got %q (%v), want a closed connection", rest, err)
	}
}

// upload leaves the transaction waiting for its commit.
func (l line) upload(content string) line {
	l.t.Helper()
	return l.say(utf("SEND_FLOWFILES") + packet(content) + rc(11)).expect(rc(12) + utf(crc(packet(content))))
}

func (l line) commit() line {
	l.t.Helper()
	return l.say(rc(12) + utf("")).expect(rc(13))
}
