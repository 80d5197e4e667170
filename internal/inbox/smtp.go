package inbox

import (
	"crypto/tls"
	"io"
	"log"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// SMTPPassword admits any user. Like a real submission server, this one takes
// mail only after a login, and a login only after STARTTLS.
const SMTPPassword = "inbox"

// SMTPAddress is the host and port of the mail server.
func (in *Inbox) SMTPAddress() string { return in.smtpListener.Addr().String() }

// SMTPCertificate is what a client must trust to reach the mail server, in PEM.
func (in *Inbox) SMTPCertificate() []byte { return in.certificate }

func (in *Inbox) newSMTPServer(tlsConfig *tls.Config) *smtp.Server {
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &smtpSession{inbox: in}, nil
	}))
	server.Domain = "localhost"
	server.TLSConfig = tlsConfig
	server.MaxMessageBytes = maxMessageBytes
	server.ReadTimeout = clientTimeout
	server.WriteTimeout = clientTimeout
	server.ErrorLog = log.New(io.Discard, "", 0) // A broken connection is the sender's to report.
	return server
}

type smtpSession struct {
	inbox      *Inbox
	loggedIn   bool
	recipients []string
}

func (s *smtpSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *smtpSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return nil, smtp.ErrAuthUnknownMechanism
	}
	return sasl.NewPlainServer(func(_, _, password string) error {
		if password != SMTPPassword {
			return smtp.ErrAuthFailed
		}
		s.loggedIn = true
		return nil
	}), nil
}

func (s *smtpSession) Mail(string, *smtp.MailOptions) error {
	if !s.loggedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.recipients = append(s.recipients, to)
	return nil
}

func (s *smtpSession) Data(r io.Reader) error {
	m, err := parseMail(r)
	if err != nil {
		return err
	}
	m.To = strings.Join(s.recipients, ", ")
	s.inbox.add(m)
	return nil
}

func (s *smtpSession) Reset() { s.recipients = nil }

func (s *smtpSession) Logout() error { return nil }
