package mail

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/textproto"
	"strings"

	"github.com/wneessen/go-mail/smtp"
)

// Error is a failed conversation. Its text is one line. It holds no secret, but may name recipients.
type Error struct {
	Message string
	// IsPassing says that another attempt may succeed.
	IsPassing bool
	// ReachedSome says that the mail went out, though not to everybody.
	ReachedSome bool
}

func (e *Error) Error() string { return e.Message }

func lasting(format string, args ...any) error { return &Error{Message: fmt.Sprintf(format, args...)} }

// isLasting reports whether err is a reply that tells the client not to try again.
func isLasting(err error) bool {
	reply, isReply := errors.AsType[*textproto.Error](err)
	return isReply && reply.Code >= 500
}

func (c *Config) explain(ctx context.Context, err error, password string) *Error {
	explained := &Error{Message: err.Error(), IsPassing: !isLasting(err)}
	if own, ok := errors.AsType[*Error](err); ok {
		explained = own
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		explained = &Error{Message: err.Error() + "; check the host's name, and set ca_file for a private certificate"}
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		explained = &Error{Message: "it does not speak TLS from the start; set implicit_tls: false"}
	} else if errors.Is(err, smtp.ErrUnencrypted) {
		explained = &Error{Message: "it offers no TLS, without which the password is not sent"}
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		explained.Message = "it did not answer in time; check the address, and whether the port needs implicit_tls: true"
	}
	if password != "" {
		// As PLAIN and LOGIN send it, since a server may echo what it was sent.
		encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
		for _, spelling := range []string{encode("\x00" + c.Username + "\x00" + password), encode(password), password} {
			explained.Message = strings.ReplaceAll(explained.Message, spelling, "<secret>")
		}
	}
	explained.Message = fmt.Sprintf("mail server %s: %.700s", c.Address, OneLine(explained.Message))
	return explained
}
