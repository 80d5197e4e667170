package testkit

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy ends TLS in front of a plain listener, on a port of its own.
type Proxy struct {
	Address string

	t        testing.TB
	listener net.Listener
	running  sync.WaitGroup
	passed   atomic.Int64
}

// Proxy listens until the test ends. Its address is known first, since the config behind it has to name that.
func (a Authority) Proxy(t testing.TB) *Proxy {
	t.Helper()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{a.Issue(t, "proxy").Pair}})
	NoError(t, err)
	p := &Proxy{Address: listener.Addr().String(), t: t, listener: listener}
	t.Cleanup(func() {
		listener.Close()
		p.running.Wait()
	})
	return p
}

// PassTo starts to pass connections on to an address.
func (p *Proxy) PassTo(address string) {
	p.running.Go(func() {
		for {
			outer, err := p.listener.Accept()
			if err != nil {
				return
			}
			inner, err := net.Dial("tcp", address)
			if err != nil {
				outer.Close() // which is how its sender learns of it
				continue
			}
			context.AfterFunc(p.t.Context(), func() { inner.Close() })
			p.running.Go(func() { pump(outer, inner) })
			p.running.Go(func() { pump(inner, io.TeeReader(outer, byteCounter{&p.passed})) })
		}
	})
}

// Passed is how many bytes senders have sent through.
func (p *Proxy) Passed() int64 { return p.passed.Load() }

func pump(to net.Conn, from io.Reader) {
	defer to.Close()
	_, _ = io.Copy(to, from) // either end may hang up
}

type byteCounter struct{ *atomic.Int64 }

func (c byteCounter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}
