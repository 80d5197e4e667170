package inbox_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/smtp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/inbox"
)

func start(t *testing.T) *inbox.Inbox {
	t.Helper()
	in, err := inbox.Start("127.0.0.1:0", "127.0.0.1:0")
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

// send delivers a mail with the standard library's client. An empty password means no login.
func send(in *inbox.Inbox, useTLS bool, password, mail string) error {
	client, err := smtp.Dial(in.SMTPAddress())
	if err != nil {
		return err
	}
	defer client.Close()
	if useTLS {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(in.SMTPCertificate())
		if err := client.StartTLS(&tls.Config{RootCAs: roots, ServerName: "127.0.0.1"}); err != nil {
			return err
		}
	}
	if password != "" {
		if err := client.Auth(smtp.PlainAuth("", "anyone", password, "127.0.0.1")); err != nil {
			return err
		}
	}
	if err := errors.Join(client.Mail("from@example.com"), client.Rcpt("a@example.com"), client.Rcpt("b@example.com")); err != nil {
		return err
	}
	data, err := client.Data()
	if err != nil {
		return err
	}
	_, err = io.WriteString(data, mail)
	return errors.Join(err, data.Close())
}

func wantMessages(t *testing.T, in *inbox.Inbox, want ...inbox.Message) {
	t.Helper()
	if diff := cmp.Diff(want, in.Messages(), cmpopts.IgnoreFields(inbox.Message{}, "Received")); diff != "" {
		t.Errorf("messages (-want +got):\n%s", diff)
	}
}

func TestTheWebhookKeepsWhatSlackWouldAccept(t *testing.T) {
	in := start(t)
	for _, c := range []struct {
		body   string
		status int
		reply  string
	}{
		{`{"attachments": [{"title": "T", "text": "a &lt; b", "fallback": "F", "color": "danger"}]}`, 200, "ok"},
		{`{"text": "bare"}`, 200, "ok"},
		{`{}`, 400, "no_text"},
		{`text=form`, 400, "invalid_payload"},
		{`{"text": "` + strings.Repeat("x", 1<<20) + `"}`, 400, "invalid_payload"},
	} {
		if status, reply := call(t, http.MethodPost, in.WebhookURL("finops"), c.body); status != c.status || reply != c.reply {
			t.Errorf("%.40s got %d %q, want %d %q", c.body, status, reply, c.status, c.reply)
		}
	}
	wantMessages(t, in,
		inbox.Message{Medium: inbox.Slack, To: "#finops", Title: "T", Text: "a &lt; b", Fallback: "F", Color: "danger"},
		inbox.Message{Medium: inbox.Slack, To: "#finops", Text: "bare"})
}

func TestAMailIsDecoded(t *testing.T) {
	in := start(t)
	err := send(in, true, inbox.SMTPPassword, `Subject: =?utf-8?q?Cr=C3=A9dits?=
Content-Type: multipart/alternative; boundary=B

--B
Content-Type: text/plain
Content-Transfer-Encoding: quoted-printable

1 =3D o=
ne
--B
Content-Type: text/html
Content-Transfer-Encoding: base64

PGI+b25lPC9iPg==
--B--
`)
	if err != nil {
		t.Fatal(err)
	}
	wantMessages(t, in, inbox.Message{
		Medium: inbox.Mail, To: "a@example.com, b@example.com", Title: "Crédits", Text: "1 = one", HTML: "<b>one</b>",
	})
}

func TestMailThatARealServerWouldRefuse(t *testing.T) {
	const mail = "Subject: s\n\nbody\n"
	in := start(t)
	for want, err := range map[string]error{
		"TLS is required":       send(in, false, inbox.SMTPPassword, mail),
		"authenticate first":    send(in, true, "", mail),
		"Authentication failed": send(in, true, "wrong", mail),
		"reading the headers":   send(in, true, inbox.SMTPPassword, "no header\n"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
	wantMessages(t, in)
}

func TestWaitOffersEachMessageOnceUntilCancelled(t *testing.T) {
	in := start(t)
	call(t, http.MethodPost, in.WebhookURL("c"), `{"text": "before"}`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var offered []string
	_, err := in.Wait(ctx, func(m inbox.Message) bool {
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
	if err := send(in, true, inbox.SMTPPassword, "Subject: <script>\nContent-Type: text/html\n\n\"><script>run()</script>"); err != nil {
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
	m := inbox.Message{
		Medium: inbox.Slack, To: "#finops", Received: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC),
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
		m := inbox.Message{Medium: inbox.Slack, To: text.Draw(t, "to"), Title: text.Draw(t, "title"), Text: text.Draw(t, "text")}
		for i, line := range strings.Split(strings.TrimSuffix(m.String(), "\n"), "\n") {
			if strings.ContainsFunc(line, unicode.IsControl) || i > 0 && !strings.HasPrefix(line, "  | ") {
				t.Fatalf("line %d is %q", i, line)
			}
		}
	})
}
