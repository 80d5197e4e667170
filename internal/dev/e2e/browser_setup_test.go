//go:build browser

package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// browser is one tab of Chromium. Only its DevTools protocol can press real keys and touch the screen.
type browser struct {
	t           *testing.T
	to, from    *os.File
	replies     *bufio.Reader
	session     string
	sent, loads int
	isTouched   bool
	// requested has the address of each request since it was last emptied.
	requested []string
}

type params map[string]any

// screen is a way to look at a page.
type screen struct {
	width   int
	scheme  string
	isPhone bool
}

func browserProgram(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("install Chromium, or set CHROMIUM to its path")
	return ""
}

func startBrowser(t *testing.T) *browser {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(), "--remote-debugging-pipe",
		"--hide-scrollbars", "--blink-settings=primaryHoverType=2,availableHoverTypes=2", // it has a mouse
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	commands, to, err := os.Pipe()
	testkit.NoError(t, err)
	from, replies, err := os.Pipe()
	testkit.NoError(t, err)
	process := exec.Command(browserProgram(t), args...)
	process.ExtraFiles = []*os.File{commands, replies}
	testkit.NoError(t, process.Start())
	_, _ = commands.Close(), replies.Close() // the browser has its own
	t.Cleanup(func() {
		_ = to.Close() // which ends it
		defer time.AfterFunc(time.Minute, func() { _ = process.Process.Kill() }).Stop()
		_, _ = process.Wait(), from.Close()
	})

	b := &browser{t: t, to: to, from: from, replies: bufio.NewReader(from)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Page.enable", nil, nil)
	b.call("Network.enable", nil, nil)
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	return b
}

type browserMessage struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
	Params        struct{ Request struct{ URL string } }
}

func (b *browser) receive() (m browserMessage) {
	b.t.Helper()
	testkit.NoError(b.t, b.from.SetReadDeadline(time.Now().Add(2*time.Minute)))
	text, err := b.replies.ReadBytes(0)
	testkit.NoError(b.t, err)
	testkit.NoError(b.t, json.Unmarshal(text[:len(text)-1], &m))
	if m.Method == "Page.loadEventFired" {
		b.loads++
	} else if m.Method == "Network.requestWillBeSent" && !strings.HasPrefix(m.Params.Request.URL, "data:") {
		b.requested = append(b.requested, m.Params.Request.URL)
	}
	return m
}

func (b *browser) call(method string, with params, result any) {
	b.t.Helper()
	b.sent++
	_, err := b.to.Write(append(testkit.Must(json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.sent, method, with, b.session})), 0))
	testkit.NoError(b.t, err)
	m := b.receive()
	for m.ID != b.sent {
		m = b.receive()
	}
	if m.Error != nil {
		b.t.Fatalf("%s: %s", method, m.Error)
	} else if result != nil {
		testkit.NoError(b.t, json.Unmarshal(m.Result, result))
	}
}

// load does something that opens a page, and waits for that.
func (b *browser) load(act func()) {
	b.t.Helper()
	before := b.loads
	for act(); b.loads == before; {
		b.receive()
	}
}

func (b *browser) open(address string, s screen) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", params{"width": s.width, "height": 700, "deviceScaleFactor": 1, "mobile": s.isPhone}, nil)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": s.scheme}}}, nil)
	if s.isPhone || b.isTouched {
		b.call("Emulation.setTouchEmulationEnabled", params{"enabled": s.isPhone}, nil)
	}
	b.requested, b.isTouched = nil, s.isPhone
	b.load(func() { b.call("Page.navigate", params{"url": address}, nil) })
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value T }
		ExceptionDetails json.RawMessage
	}
	if b.call("Runtime.evaluate", params{"expression": script, "returnByValue": true}, &answer); answer.ExceptionDetails != nil {
		b.t.Fatalf("%.200s: %s", script, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

func (b *browser) press(key string) {
	code := map[string]int{"Tab": 9, "Enter": 13, "ArrowLeft": 37, "ArrowRight": 39}[key]
	for _, kind := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", params{"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code}, nil)
	}
}

// middleOf scrolls to an element, and returns its x and y on the screen.
func (b *browser) middleOf(selector string) params {
	return evaluate[params](b, fmt.Sprintf(`{
		const e = document.querySelector(%q); e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect(); ({x: box.x + box.width / 2, y: box.y + box.height / 2}) }`, selector))
}

func (b *browser) tap(selector string) {
	b.call("Input.dispatchTouchEvent", params{"type": "touchStart", "touchPoints": []params{b.middleOf(selector)}}, nil)
	b.call("Input.dispatchTouchEvent", params{"type": "touchEnd", "touchPoints": []params{}}, nil)
}

func (b *browser) mouse(selector string, kinds ...string) {
	event := b.middleOf(selector)
	for _, kind := range kinds {
		if event["type"] = kind; kind != "mouseMoved" {
			event["button"], event["clickCount"] = "left", 1
		}
		b.call("Input.dispatchMouseEvent", event, nil)
	}
}

// browserView is what testdata/measure.js measures.
type browserView struct {
	Text, Background            string
	SticksOut, Overflows, Faint []string
	Width, Injected             int
	Fills, Columns              []float64
	Notices                     []struct {
		Title  string
		Bottom float64
	}
}

// look opens a page with all of it unfolded. It must fit the screen, be legible, and ask for nothing else.
func (b *browser) look(address string, s screen) browserView {
	b.t.Helper()
	b.open(address, s)
	evaluate[any](b, `document.querySelectorAll("details").forEach((e) => { e.open = true })`)
	view := evaluate[browserView](b, cliRead(b.t, "testdata", "measure.js"))
	background := map[string]string{"dark": "rgb(15, 20, 27)", "light": "rgb(244, 246, 249)"}[s.scheme]
	if view.Width > s.width || view.Background != background || len(view.SticksOut)+len(view.Overflows)+len(view.Faint)+view.Injected > 0 {
		shown := view
		shown.Text = ""
		b.t.Errorf("%s on %+v: %+v", address, s, shown)
	}
	if len(b.requested) != 1 {
		b.t.Errorf("%s asks for %q", address, b.requested)
	}
	return view
}
