package mail_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
)

func load(t *testing.T, address string, certificate []byte, settings string) *mail.Config {
	t.Helper()
	if certificate != nil {
		settings += ", ca_file: " + testkit.WriteFile(t, t.TempDir(), "ca.pem", string(certificate))
	}
	loaded := testkit.MustLoadConfig[mail.Config](t, fmt.Sprintf("{address: '%s', from: 'Snow Gauge <from@example.com>', %s}", address, settings))
	return &loaded
}

func startInbox(t *testing.T) (*standin.Server, *mail.Config) {
	t.Parallel()
	in := testkit.StartStandIn(t)
	return in, load(t, in.SMTPAddress(), in.SMTPCertificate(), "username: u, password: "+standin.SMTPPassword)
}

func send(ctx context.Context, server *mail.Config, recipients ...mail.Address) error {
	return server.To(recipients)(ctx, &notify.Message{ID: "abc", Title: "s"})
}

func wantError(t *testing.T, err error, class fault.Class, text string) {
	t.Helper()
	got, _ := errors.AsType[*fault.Error](err)
	if got == nil || !strings.Contains(got.Error(), text) || got.Class != class {
		t.Errorf("got %#v, want %s with %q", err, class, text)
	}
}

func TestAnyTextArrivesAsItWasWritten(t *testing.T) {
	in, server := startInbox(t)
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\n.\n", "\nBcc: x@example.com", "=?utf-8?q?x?=", "é", "日本", "😀", "'", `\`, "=", strings.Repeat("long", 60)})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 8), func(parts []string) string { return "<" + strings.Join(parts, "") + ">" })
	rapid.Check(t, func(t *rapid.T) {
		m := mail.Letter{Message: &notify.Message{ID: "abc"}}
		m.Title, m.Text, m.HTML = text.Draw(t, "subject"), text.Draw(t, "text"), text.Draw(t, "html")
		m.Attachment = &notify.Attachment{Name: "r.csv", Content: []byte(text.Draw(t, "file") + "\r\n")}
		if err := server.Send(context.Background(), []mail.Address{"o'hara@example.com", "b@example.com"}, m); err != nil {
			t.Fatal(err)
		}
		all := in.Messages()
		got := all[len(all)-1]
		if got.Title != strings.Join(strings.Fields(m.Title), " ") || got.Text != m.Text || got.HTML != m.HTML || got.MailID != "<abc@example.com>" ||
			got.To != "o'hara@example.com, b@example.com" || got.Files[0].Name != "r.csv" || !slices.Equal(got.Files[0].Content, m.Attachment.Content) {
			t.Fatalf("got %#v", got)
		}
	})
}

func TestAClosedMailboxDoesNotStopTheOthersMail(t *testing.T) {
	in, server := startInbox(t)
	wantError(t, send(t.Context(), server, "unknown@example.com"), fault.Permanent, "refused for unknown@example.com (550")
	wantError(t, send(t.Context(), server, "unknown@example.com", "b@example.com"), fault.Partial, "refused for unknown@example.com")
	if got := in.Messages(); len(got) != 1 || got[0].To != "b@example.com" {
		t.Errorf("got %v", got)
	}
}

func TestARelayThatWantsAFullNameGetsOne(t *testing.T) {
	in, server := startInbox(t)
	in.RequireFullHello()
	testkit.NoError(t, server.Probe(t.Context()))
	testkit.NoError(t, send(t.Context(), server, "a@example.com"))

	server.Hello = "vm"
	wantError(t, server.Probe(t.Context()), fault.Permanent, "set hello")
	wantError(t, send(t.Context(), server, "a@example.com"), fault.Permanent, "set hello")

	server.Hello, server.From = "vm.example.com", "unknown@example.com" // which has no mailbox
	testkit.NoError(t, server.Probe(t.Context()))
	if got := in.Messages(); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestAFaultSaysWhetherToTryAgain(t *testing.T) {
	in, server := startInbox(t)
	in.FilterMail(func(standin.Message) error { return errors.New("busy") })
	wantError(t, send(t.Context(), server, "a@example.com"), fault.Transient, "busy")
	in.FilterMail(func(standin.Message) error { return &smtp.SMTPError{Code: 554, Message: "spam"} })
	wantError(t, send(t.Context(), server, "a@example.com"), fault.Permanent, "spam")

	for settings, want := range map[string]string{"username: u, password: wrong": "the login failed: 535", "implicit_tls: true": "set implicit_tls: false"} {
		wantError(t, load(t, in.SMTPAddress(), in.SMTPCertificate(), settings).Probe(t.Context()), fault.Permanent, want)
	}
	wantError(t, load(t, in.SMTPAddress(), nil, "require_tls: true").Probe(t.Context()), fault.Permanent, "set ca_file")

	ctx, cancel := context.WithCancel(t.Context())
	in.FilterMail(func(standin.Message) error {
		cancel()
		<-t.Context().Done()
		return errors.New("too late")
	})
	wantError(t, send(ctx, server, "a@example.com"), fault.Transient, "not accepted")
}

// loginOnly is a server that offers LOGIN alone, as Microsoft's do, and repeats a wrong password.
type loginOnly struct {
	answers int
	mails   chan string
}

func (*loginOnly) AuthMechanisms() []string             { return []string{sasl.Login} }
func (s *loginOnly) Auth(string) (sasl.Server, error)   { return s, nil }
func (*loginOnly) Mail(string, *smtp.MailOptions) error { return nil }
func (*loginOnly) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (*loginOnly) Reset()                               {}
func (*loginOnly) Logout() error                        { return nil }

func (s *loginOnly) Next(answer []byte) (challenge []byte, done bool, err error) {
	if s.answers++; s.answers < 3 {
		return []byte([]string{"Username:", "Password:"}[s.answers-1]), false, nil
	} else if string(answer) != "right" {
		return nil, true, &smtp.SMTPError{Code: 535, Message: "not " + string(answer)}
	}
	return nil, true, nil
}

func (s *loginOnly) Data(r io.Reader) error {
	content, err := io.ReadAll(r)
	s.mails <- string(content)
	return err
}

func TestImplicitTLSAndNoTLS(t *testing.T) {
	t.Parallel()
	https := httptest.NewTLSServer(nil) // for its certificate
	https.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: https.Certificate().Raw})
	mails := make(chan string, 10)
	serve := func(wrap func(net.Listener) net.Listener) string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &loginOnly{mails: mails}, nil }))
		go server.Serve(wrap(listener)) //nolint:errcheck // it ends with the listener
		return listener.Addr().String()
	}
	secure := serve(func(l net.Listener) net.Listener { return tls.NewListener(l, https.TLS) })
	plain := serve(func(l net.Listener) net.Listener { return l })

	for _, server := range []*mail.Config{load(t, secure, certificate, "implicit_tls: true, username: u, password: right"), load(t, plain, nil, "require_tls: false")} {
		if err := send(t.Context(), server, "a@example.com"); err != nil {
			t.Fatal(err)
		}
		if got := <-mails; !strings.Contains(got, `From: "Snow Gauge" <from@example.com>`) || !strings.Contains(got, "multipart/alternative") {
			t.Errorf("got:\n%s", got)
		}
	}
	wantError(t, load(t, secure, certificate, "implicit_tls: true, username: u, password: hunter2").Probe(t.Context()), fault.Permanent, "not <secret>")
	wantError(t, send(t.Context(), load(t, plain, nil, "username: u, password: right"), "a@example.com"), fault.Permanent, "does not offer STARTTLS")
	wantError(t, load(t, plain, nil, "require_tls: false, username: u, password: right").Probe(t.Context()), fault.Permanent, "offers no login")
}

func TestACertificateSavedOnWindowsIsTrusted(t *testing.T) {
	in, _ := startInbox(t)
	saved := "\uFEFF" + strings.ReplaceAll(string(in.SMTPCertificate()), "\n", "\r\n")
	if err := load(t, in.SMTPAddress(), []byte(saved), "username: u, password: "+standin.SMTPPassword).Probe(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestARedactedErrorNamesNoRecipient(t *testing.T) {
	in, server := startInbox(t)
	expect := func(want string, recipients ...mail.Address) {
		t.Helper()
		err := send(t.Context(), server, recipients...)
		if got := fault.Redact(err).Error(); !strings.HasSuffix(got, want) || strings.Contains(got, "@") {
			t.Errorf("%v is redacted to %q, want %q", err, got, want)
		}
	}
	expect("the mail was refused for 1 recipient", "unknown@example.com")
	expect("the others got the mail, but it was refused for 1 recipient", "unknown@example.com", "b@example.com")
	expect("an address is not valid", "a b@@example.com")
	in.FilterMail(func(m standin.Message) error { return &smtp.SMTPError{Code: 552, Message: m.To + " is full"} })
	expect("the mail was not accepted: 552", "b@example.com")
}
