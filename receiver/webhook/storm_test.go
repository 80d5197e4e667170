package webhook_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/alertmanager/template"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// wordy returns alerts of 20 KB each.
func wordy(count int, severity string) (alerts []template.Alert) {
	for i := range count {
		a := disk(fmt.Sprint("host-", i), severity)
		a.Annotations["description"] = fmt.Sprint(i, strings.Repeat(" at org.example.Frame", 1000))
		alerts = append(alerts, a)
	}
	return alerts
}

func TestAGroupTooLargeToHoldIsToldWithItsWorstAndItsNewest(t *testing.T) {
	r := start(t)
	alerts := wordy(600, "warning")
	alerts[300], alerts[599] = disk("the-worst", "critical"), ended(alerts[599])
	alerts[450].Labels["job"] = "other"
	m := r.send("bot", group(alerts...))
	testkit.WantText(t, m, "🔴 Firing · critical · DiskFull (599 firing, 1 resolved)", "/var on the-worst", "more alerts left out", "firing, 1 resolved)")
	wantSilence(t, m.Links()[len(m.Links())-2], template.KV{"alertname": "DiskFull"})

	newcomer := disk("the-newest", "info")
	newcomer.StartsAt = noon()
	alerts = append([]template.Alert{newcomer}, alerts[:599]...)
	testkit.WantText(t, r.send("bot", group(alerts...)), "🔵 Also firing · info", "/var on the-newest")

	t.Log("One that is neither, as after a silence, is counted.")
	alerts[200] = disk("the-silenced", "info")
	alerts[200].StartsAt = noon().Add(-48 * time.Hour)
	testkit.WantText(t, r.send("bot", group(alerts...)), "🔵 Also firing", "1 more alert left out", "|See all>")
	r.wantHistory("post edit reply edit reply")
}

// endless repeats a text, and counts what is read of it.
type endless struct {
	text string
	read int
}

func (e *endless) Read(into []byte) (int, error) {
	n := copy(into, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestPastALimitTheRestIsNotRead(t *testing.T) {
	r := start(t)
	for _, c := range []struct {
		head, repeated, reply string
		mostBytes             int
	}{
		{`{"alerts":[{"labels":{`, `"a":"b",`, "1 MiB", 1 << 20},
		{`{"alerts":[{"annotations":{"description":"`, "text ", "1 MiB", 1 << 20},
		{`{"commonLabels":{`, `"a":"b",`, "1 MiB", 1 << 20},
		{`{"alerts":[`, `{},`, "100000 alerts", 1 << 20},
	} {
		rest := &endless{text: strings.Repeat(c.repeated, 1000)}
		reply := r.request(t.Context(), "hook", token, io.MultiReader(strings.NewReader(c.head), rest))
		if reply.Code != http.StatusRequestEntityTooLarge || !strings.Contains(reply.Body.String(), c.reply) || rest.read > c.mostBytes {
			t.Errorf("%s: got %d %s after %d bytes", c.head, reply.Code, reply.Body, rest.read)
		}
	}

	a := template.Alert{Labels: template.KV{}}
	for i := range 1000 {
		a.Labels[fmt.Sprint("l", i)] = "v"
	}
	r.send("hook", group(a))
	a.Labels["one_more"] = "v"
	r.Expect("the answer", r.try("hook", group(a)).Code, http.StatusRequestEntityTooLarge)
}

// stall begins a notification of size bytes, and returns once they have been read. It is complete when the test ends.
func (r *rig) stall(destination string, size int) {
	body, sender := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer body.Close()
		r.request(r.T.Context(), destination, token, body)
	}()
	_, err := io.WriteString(sender, `{"padding":"`+strings.Repeat("x", size))
	testkit.NoError(r.T, err)
	r.T.Cleanup(func() { sender.Close(); <-done })
}

func (r *rig) wantBusy(destination string, body io.Reader) {
	r.T.Helper()
	if reply := r.request(r.T.Context(), destination, token, body); reply.Code != http.StatusServiceUnavailable {
		r.T.Errorf("%s: the answer is %d %s", destination, reply.Code, reply.Body)
	}
}

func TestStormsAreTurnedAwayUnreadAndLeaveEveryOtherChannelAPlace(t *testing.T) {
	r := start(t)
	names := strings.Fields("quiet a b c d e f g h i j k l m n o")
	r.restart(testkit.SlackSection(r.in, names...))
	for _, name := range names[1:15] {
		for range 10 {
			r.stall(name, 1)
		}
		body := &endless{text: " "}
		r.wantBusy(name, body)
		r.Expect("the bytes read", body.read, 0)
	}
	for range 3 { // 14 × 9 and these two make 128 behind the first ones
		r.stall("o", 1)
	}
	r.wantBusy("o", encode(group(disk("a", "warning"))))
	r.send("quiet", group(disk("a", "warning")))

	failing := testkit.Scrape(t, r.slack).Only("snowgauge_slack_failing_info")
	if len(failing) != 15 || failing[`snowgauge_slack_failing_info{destination="o", error="", reason="busy"}`] != 1 {
		t.Errorf("failing are %v", failing)
	}
}

func TestNoConnectionIsLeftIdle(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		r, closed := start(t), make(chan struct{})
		server := httptest.NewUnstartedServer(r.mux)
		server.EnableHTTP2 = isHTTP2
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(closed)
			}
		}
		server.StartTLS()
		t.Cleanup(server.Close)
		request := testkit.Must(http.NewRequest(http.MethodPost, server.URL+"/api/v1/slack/hook", encode(group(disk("a", "warning")))))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := server.Client().Do(request)
		testkit.NoError(t, err)
		_, _ = io.Copy(io.Discard, response.Body) // which lets the client keep the connection
		response.Body.Close()
		r.wantHistory("post")
		select {
		case <-closed:
		case <-time.After(testkit.Patience):
			t.Errorf("the connection of %s stays open", response.Proto)
		}
	}
}

func TestFewLargeNotificationsAreReadAtOnce(t *testing.T) {
	r := start(t)
	r.restart(testkit.SlackSection(r.in, "a", "b", "c", "d", "e"))
	large := group(wordy(10, "warning")...)
	r.stall("a", 300<<10)
	r.wantBusy("a", encode(large))
	r.send("b", large)
	for _, name := range []string{"b", "c", "d"} {
		r.stall(name, 300<<10)
	}
	r.wantBusy("e", encode(large))
	r.wantBusy("e", io.MultiReader(encode(large))) // of unknown length
	r.send("a", group(disk("a", "warning")))
	r.send("e", group(disk("a", "warning")))
}
