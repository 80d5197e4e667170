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

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
)

// classOf is permanent only for a reply that tells the client not to try again.
func classOf(err error) fault.Class {
	if reply, isReply := errors.AsType[*textproto.Error](err); isReply && reply.Code >= 500 {
		return fault.Permanent
	}
	return fault.Transient
}

const fullNameHint = "the server wants full names: set hello to this machine's, and check the domain of each address"

// wantsFullName reports the reply with which Postfix refuses a greeting or an address that lacks a domain.
func wantsFullName(err error) bool {
	reply, isReply := errors.AsType[*textproto.Error](err)
	return isReply && reply.Code == 504
}

// notAccepted leaves the server's words out of the log, since they may name recipients.
func notAccepted(what, redacted string, err error) error {
	reply, isReply := errors.AsType[*textproto.Error](err)
	if !isReply {
		return fmt.Errorf("%s was not accepted: %w", redacted, err)
	}
	failure := fault.New(classOf(err), "%s was not accepted: %v", what, err)
	failure.Redacted = fmt.Sprintf("%s was not accepted: %d", redacted, reply.Code)
	return failure
}

func refusedFor(class fault.Class, what string, refused []string) *fault.Error {
	failure := fault.New(class, "%s was refused for %s", what, strings.Join(refused, "; "))
	failure.Redacted = what + " was refused for " + notify.Count(len(refused), "recipient")
	return failure
}

// explain returns an error of one line, without the password.
func (c *Config) explain(ctx context.Context, err error, password string) error {
	failure := fault.New(classOf(err), "%v", err)
	if own, ok := errors.AsType[*fault.Error](err); ok {
		failure = own
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		failure.Class, failure.Hint = fault.Permanent, "check the host's name, and set ca_file for a private certificate"
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		failure = misconfigured("it does not speak TLS from the start", "set implicit_tls: false")
	} else if errors.Is(err, smtp.ErrUnencrypted) {
		failure = misconfigured("it offers no TLS, without which the password is not sent", "")
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		failure.Message = "it did not answer in time"
		failure.Hint = "check the address, and whether the port needs implicit_tls: true"
	}
	if password != "" {
		// As PLAIN and LOGIN send it, since a server may echo what it was sent.
		encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
		failure.Message = fault.WithoutSecrets(failure.Message, encode("\x00"+c.Username+"\x00"+password), encode(password), password)
	}
	failure.Message = fmt.Sprintf("%.700s", OneLine(failure.Message))
	return fault.In("mail server "+string(c.Address), failure)
}

func misconfigured(message, hint string) *fault.Error {
	return &fault.Error{Class: fault.Permanent, Message: message, Hint: hint}
}
