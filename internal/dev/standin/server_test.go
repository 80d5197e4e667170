package standin_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
)

func start(t *testing.T) *standin.Server {
	t.Helper()
	in, err := standin.Start("127.0.0.1:0", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	return in
}

func call(t *testing.T, method, url, body string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(content)
}

func TestWaitOffersEachMessageOnceUntilCancelled(t *testing.T) {
	in := start(t)
	call(t, http.MethodPost, in.WebhookURL("c"), `{"text": "before"}`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var offered []string
	_, err := in.Wait(ctx, func(m standin.Message) bool {
		offered = append(offered, m.Text)
		if len(offered) == 1 {
			call(t, http.MethodPost, in.WebhookURL("c"), `{"text": "during"}`)
		} else {
			cancel()
		}
		return false
	})
	if got := strings.Join(offered, " "); got != "before during" || !errors.Is(err, context.Canceled) {
		t.Errorf("Wait offered %q and returned %v", got, err)
	}
}

func TestThePageShowsLiveMarkupAsLiveAndTextAsText(t *testing.T) {
	in := start(t)
	call(t, http.MethodPost, in.WebhookURL("c"),
		`{"text": "<!channel> &lt;!here&gt; <https://example.com/?a&amp;b|Runbook> <javascript:run()|bad> &lt;script&gt;"}`)
	if err := send(in, true, standin.SMTPPassword, "Subject: <script>\nContent-Type: text/html\n\n\"><script>run()</script>"); err != nil {
		t.Fatal(err)
	}

	_, page := call(t, http.MethodGet, in.URL(), "")
	for _, want := range []string{
		`<mark>@channel</mark> &lt;!here&gt; <a href="https://example.com/?a&amp;b">Runbook</a>`,
		`<h3>&lt;script&gt;</h3>`,
		`<iframe sandbox title="The mail" srcdoc="&#34;&gt;&lt;script&gt;run()`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%s", want, page)
		}
	}
	if strings.Contains(page, "<script") || strings.Contains(page, "javascript:") {
		t.Errorf("the page has a script:\n%s", page)
	}
}

func TestAMessageInATerminal(t *testing.T) {
	m := standin.Message{
		Medium: standin.Slack, To: "#finops", Received: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC),
		Title: "A &amp; B\x1b[2J", Text: "one\u202e\n<https://example.com|Runbook>",
	}
	const want = "Slack to #finops at 09:30:00\n  | A & B\ufffd[2J\n  | one\ufffd\n  | Runbook: https://example.com\n"
	if got := m.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoMessageControlsATerminal(t *testing.T) {
	text := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.SampledFrom([]rune("<>|!&\x1b\r\n\u009b"))))
	rapid.Check(t, func(t *rapid.T) {
		m := standin.Message{Medium: standin.Slack, To: text.Draw(t, "to"), Title: text.Draw(t, "title"), Text: text.Draw(t, "text")}
		for i, line := range strings.Split(strings.TrimSuffix(m.String(), "\n"), "\n") {
			if strings.ContainsFunc(line, unicode.IsControl) || i > 0 && !strings.HasPrefix(line, "  | ") {
				t.Fatalf("line %d is %q", i, line)
			}
		}
	})
}
