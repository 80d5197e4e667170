package testkit

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

// What the captures were recorded against.
const (
	// RecordedPortID is as long as a server's own, which takes its place in a replay.
	RecordedPortID      = "7c1e9a40-5b2d-4f63-8a17-0d94c6e2b351"
	recordedHTTPAddress = "127.0.0.1:28480"
	recordedRawAddress  = "127.0.0.1:28481"
)

// replay is a capture on its way to one server.
type replay struct {
	Capture
	t           testing.TB
	destination *url.URL
	tls         *tls.Config
	site        wire.Controller
	// location is the path of the open HTTP transaction.
	location string
}

// Replay sends the recorded bytes to the first input port of the receiver at a URL such as http://127.0.0.1:9976,
// and fails the test unless the answers, checksums included, are the recorded ones. Only addresses and ids are
// exchanged. An https URL needs settings. The commit that failed in http-resend has to succeed here, which is
// to the receiver as if its answer had been lost.
func (c Capture) Replay(t testing.TB, receiverURL string, settings *tls.Config) {
	t.Helper()
	destination, err := url.Parse(receiverURL)
	NoError(t, err)
	r := &replay{Capture: c, t: t, destination: destination, tls: settings}
	conn := r.dial(destination.Host)
	defer conn.Close()
	answers := bufio.NewReader(conn)
	requests, err := filepath.Glob(filepath.Join(capturesDir(), c.Name, "?-*.request"))
	NoError(t, err)
	for _, path := range requests {
		r.exchange(conn, answers, strings.TrimSuffix(filepath.Base(path), ".request"))
	}
	if c.Transport == "RAW" {
		r.converse("peers")
		r.converse("send")
	}
}

func (r *replay) dial(address string) (conn net.Conn) {
	var err error
	if r.destination.Scheme == "https" {
		conn, err = tls.Dial("tcp", address, r.tls)
	} else {
		conn, err = net.Dial("tcp", address)
	}
	NoError(r.t, err)
	NoError(r.t, conn.SetDeadline(time.Now().Add(Patience)))
	return conn
}

// exchange replays one HTTP request, such as 3-create.
func (r *replay) exchange(conn net.Conn, answers *bufio.Reader, step string) {
	head, body, _ := bytes.Cut(r.File(r.t, step+".request"), []byte("\r\n\r\n"))
	text := strings.ReplaceAll(string(head), recordedHTTPAddress, r.destination.Host)
	if prefix := "/nifi-api/data-transfer/input-ports/" + RecordedPortID + "/transactions/"; strings.Contains(text, prefix) {
		before, after, _ := strings.Cut(text, prefix)
		text = before + r.location + after[strings.IndexAny(after, "/? "):]
	} else if len(r.site.InputPorts) > 0 {
		text = strings.ReplaceAll(text, RecordedPortID, r.site.InputPorts[0].ID)
	}
	_, err := conn.Write(append([]byte(text+"\r\n\r\n"), body...))
	NoError(r.t, err)

	got, want := r.readAnswer(answers), r.readAnswer(bufio.NewReader(bytes.NewReader(r.File(r.t, step+".response"))))
	if want.status == http.StatusInternalServerError {
		want.status, want.body = http.StatusOK, `{"flowFileSent":1,"responseCode":13}`
	}
	switch _, kind, _ := strings.Cut(step, "-"); kind {
	case "discovery":
		var site wire.Site
		if json.Unmarshal([]byte(got.body), &site) != nil || len(site.Controller.InputPorts) == 0 {
			r.t.Fatalf("%s: discovery gives %d %s", r.Name, got.status, got.body)
		}
		r.site = site.Controller
		ports, _ := json.Marshal(r.site.InputPorts) // it has just been read
		want.body = strings.Replace(want.body, `[{"id":"`+RecordedPortID+`","name":"bulletins"}]`, string(ports), 1)
		want.body = r.localize(want.body)
	case "peers":
		want.body = r.localize(want.body)
	case "create":
		r.location = "/nifi-api" + got.header.Get("Location")
	}
	if got.status != want.status || got.body != want.body {
		r.t.Fatalf("%s, %s: got %d %s, recorded %d %s", r.Name, step, got.status, got.body, want.status, want.body)
	}
	for _, name := range []string{"Content-Type", wire.IntentHeader, wire.VersionHeader, wire.TTLHeader} {
		if recorded := want.header.Values(name); recorded != nil && !slices.Equal(got.header.Values(name), recorded) {
			r.t.Fatalf("%s, %s: %s is %q, recorded %q", r.Name, step, name, got.header.Values(name), recorded)
		}
	}
}

// localize puts this server's addresses into a recorded JSON answer.
func (r *replay) localize(recorded string) string {
	return strings.NewReplacer(":28480", ":"+r.destination.Port(), ":28481", ":"+strconv.Itoa(r.site.RawPort),
		"127.0.0.1", r.destination.Hostname(), "false", strconv.FormatBool(r.destination.Scheme == "https")).Replace(recorded)
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (r *replay) readAnswer(from *bufio.Reader) answer {
	response, err := http.ReadResponse(from, nil)
	NoError(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	NoError(r.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// converse replays one RAW connection turn by turn, so the server is never ahead of what NiFi had sent.
func (r *replay) converse(name string) {
	address := net.JoinHostPort(r.destination.Hostname(), strconv.Itoa(r.site.RawPort))
	conn := r.dial(address)
	defer conn.Close()
	client, server := bytes.NewBuffer(r.File(r.t, name+".client.bin")), bytes.NewBuffer(r.File(r.t, name+".server.bin"))
	dialled := func(address string) string { return string(wire.AppendText(nil, "nifi://"+address)) }
	peer := func(host string, port int, secure bool) string {
		return string(append(wire.AppendInt(wire.AppendText(nil, host), port), map[bool]byte{true: 1}[secure]))
	}
	local := strings.NewReplacer(RecordedPortID, r.site.InputPorts[0].ID, dialled(recordedRawAddress), dialled(address),
		peer("127.0.0.1", 28481, false), peer(r.destination.Hostname(), r.site.RawPort, r.site.Secure))

	for i, turn := range r.Turns[name] {
		_, err := io.WriteString(conn, local.Replace(string(client.Next(turn.Client))))
		NoError(r.t, err)
		want := local.Replace(string(server.Next(turn.Server)))
		got := make([]byte, len(want))
		if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
			r.t.Fatalf("%s, turn %d of %s: got %q (%v), recorded %q", r.Name, i, name, got, err, want)
		}
	}
	if rest, err := io.ReadAll(conn); len(rest) > 0 || err != nil {
		r.t.Fatalf("%s: at the end of %s, got %q (%v) instead of a closed connection", r.Name, name, rest, err)
	}
}
