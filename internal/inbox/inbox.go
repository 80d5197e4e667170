// Package inbox stands in for Slack and for a mail server, and shows on a page
// what they were sent.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/emersion/go-smtp"
)

const (
	maxMessageBytes = 1 << 20
	clientTimeout   = time.Minute
)

// Medium is the way by which a message arrived.
type Medium string

const (
	Slack Medium = "Slack"
	Mail  Medium = "Mail"
)

// Message is one Slack attachment or one mail. Slack's markup is kept as it was sent.
type Message struct {
	Medium   Medium
	Received time.Time
	To       string // the channel, or the recipients
	Title    string // the attachment's title, or the subject
	Text     string

	Fallback string // Slack only
	Color    string // Slack only
	HTML     string // mail only
}

// Inbox is a running pair of stand-ins.
type Inbox struct {
	webListener  net.Listener
	smtpListener net.Listener
	web          *http.Server
	smtp         *smtp.Server
	certificate  []byte

	mu       sync.Mutex
	messages []Message
	arrival  chan struct{} // closed and replaced whenever messages grows
}

// Start serves Slack and the page on webAddress, and mail on smtpAddress.
func Start(webAddress, smtpAddress string) (*Inbox, error) {
	tlsConfig, certificate, err := selfSigned()
	if err != nil {
		return nil, err
	}
	in := &Inbox{certificate: certificate, arrival: make(chan struct{})}
	if in.webListener, err = net.Listen("tcp", webAddress); err != nil {
		return nil, fmt.Errorf("starting the inbox: %w", err)
	}
	if in.smtpListener, err = net.Listen("tcp", smtpAddress); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the inbox: %w", err), in.webListener.Close())
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", in.servePage)
	mux.HandleFunc("POST /slack/{channel}", in.serveWebhook)
	in.web = &http.Server{Handler: mux, ReadTimeout: clientTimeout, WriteTimeout: clientTimeout}
	in.smtp = in.newSMTPServer(tlsConfig)
	// Both end when Close closes their listeners.
	go func() { _ = in.web.Serve(in.webListener) }()
	go func() { _ = in.smtp.Serve(in.smtpListener) }()
	return in, nil
}

// Close drops all connections and frees both ports.
func (in *Inbox) Close() {
	_ = in.web.Close()
	_ = in.smtp.Close()
	_ = in.smtpListener.Close() // The server does not know it until Serve has begun.
}

// URL is the address of the page.
func (in *Inbox) URL() string { return "http://" + in.webListener.Addr().String() }

// Messages returns everything received so far, oldest first.
func (in *Inbox) Messages() []Message {
	messages, _ := in.snapshot()
	return messages
}

// Wait offers every message to match once, oldest first, and returns the first
// that it accepts. Messages that arrived before the call count too.
func (in *Inbox) Wait(ctx context.Context, match func(Message) bool) (Message, error) {
	for offered := 0; ; {
		messages, arrival := in.snapshot()
		if i := slices.IndexFunc(messages[offered:], match); i >= 0 {
			return messages[offered+i], nil
		}
		offered = len(messages)
		select {
		case <-arrival:
		case <-ctx.Done():
			return Message{}, context.Cause(ctx)
		}
	}
}

func (in *Inbox) snapshot() ([]Message, <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.messages), in.arrival
}

func (in *Inbox) add(m Message) {
	m.Received = time.Now()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.messages = append(in.messages, m)
	close(in.arrival)
	in.arrival = make(chan struct{})
}
