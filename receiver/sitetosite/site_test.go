package sitetosite_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type settings struct {
	Receiver receiver.Config   `yaml:"receiver"`
	Nifi     sitetosite.Config `yaml:"nifi"`
}

func (s *settings) Validate(report config.Report) { s.Nifi.Complete(&s.Receiver, report.Under("nifi")) }

// site is a running server with both listeners, and the sink behind it.
type site struct {
	*sitetosite.Server
	http.Handler
	*testkit.Rig
	url, raw string
	config   atomic.Pointer[sitetosite.Config]
	// tls is what a client needs, and nil on a plain site.
	tls *tls.Config

	uploads *receiver.Uploads

	mu                sync.Mutex
	stored            [][]sitetosite.FlowFile
	onOffer, onCommit func() error
	// from, if valid, is where new requests and connections seem to come from.
	from netip.Addr
}

// start serves the `nifi` section on plain listeners.
func start(t testing.TB, nifi string) *site { return startWith(t, "", nifi) }

func startTLS(t testing.TB, ca testkit.Authority, nifi string) *site {
	own := ca.Issue(t, "snowgauge")
	s := startWith(t, fmt.Sprintf("tls: {cert_file: %q, key_file: %q}", own.CertFile, own.KeyFile), nifi)
	s.tls = ca.Client()
	return s
}

// startWith also checks, when the test ends, that the server has let go of everything.
func startWith(t testing.TB, listening, nifi string) *site {
	t.Helper()
	c := testkit.MustLoadConfig[settings](t, "receiver: {listen_address: '127.0.0.1:0', "+listening+"}\nnifi: {"+nifi+"}")
	listener := testkit.Must(receiver.Listen(&c.Receiver))
	s := &site{Rig: testkit.NewRig(t, testkit.NewClock(testkit.At("2026-03-04 09:00"))), url: strings.TrimSuffix(c.Receiver.URL(), "/")}
	s.uploads = receiver.NewUploads(80<<20, s.Clock)
	s.config.Store(&c.Nifi)
	s.Server = testkit.Must(sitetosite.Listen(&c.Nifi, &c.Receiver, s.config.Load, s, s.Clock, s.Logger))
	s.raw = string(c.Nifi.RawListenAddress)
	s.disguiseSenders()

	s.Go(func(ctx context.Context) {
		s.Expect("the listener's error", listener.Serve(ctx, s, s.ClientCAs, slog.New(slog.DiscardHandler)), nil)
	})
	s.Go(func(ctx context.Context) { s.Expect("the server's error", s.Serve(ctx), nil) })
	t.Cleanup(s.stop)
	return s
}

func (s *site) stop() {
	s.Stop()
	s.awaitHeld("the server to hold nothing", func(h sitetosite.Held) bool { return h == sitetosite.Held{} })
}

func (s *site) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *site) Uploads() *receiver.Uploads { return s.uploads }

func (s *site) Refused(netip.Addr, string) {}

func (s *site) Offer(_ context.Context, _ netip.Addr, files []sitetosite.FlowFile) (sitetosite.Commit, error) {
	if err := s.call(&s.onOffer); err != nil {
		return nil, err
	}
	return func(context.Context) error {
		err := s.call(&s.onCommit)
		if err == nil {
			s.with(func() { s.stored = append(s.stored, files) })
		}
		return err
	}, nil
}

func (s *site) call(hook *func() error) error {
	var call func() error
	if s.with(func() { call = *hook }); call == nil {
		return nil
	}
	return call()
}

func (s *site) transactions() (stored [][]sitetosite.FlowFile) {
	s.with(func() { stored = slices.Clone(s.stored) })
	return stored
}

func (s *site) expectStored(want ...[]sitetosite.FlowFile) {
	s.T.Helper()
	if got := s.transactions(); !slices.EqualFunc(got, want, sameFiles) {
		s.T.Errorf("stored %.100q, want %.100q", got, want)
	}
}

func sameFiles(a, b []sitetosite.FlowFile) bool {
	return slices.EqualFunc(a, b, func(a, b sitetosite.FlowFile) bool {
		return maps.Equal(a.Attributes, b.Attributes) && bytes.Equal(a.Content, b.Content)
	})
}

// expectOutcomes waits for the counters to add up, and wants those that are not 0 written like "http committed=2 raw busy=1".
func (s *site) expectOutcomes(want string) {
	s.T.Helper()
	var total int
	for _, word := range strings.Fields(want) {
		var n int
		_, digits, _ := strings.Cut(word, "=")
		_, _ = fmt.Sscan(digits, &n)
		total += n
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(s.Server)
	var got []string
	testkit.Await(s.T, want, func() bool {
		families, err := registry.Gather()
		testkit.NoError(s.T, err)
		sum := 0
		got = nil
		for _, series := range families[0].GetMetric() {
			if n := int(series.GetCounter().GetValue()); n > 0 {
				sum += n
				got = append(got, fmt.Sprintf("%s %s=%d", series.GetLabel()[1].GetValue(), series.GetLabel()[0].GetValue(), n))
			}
		}
		return sum >= total
	})
	if slices.Sort(got); strings.Join(got, " ") != want {
		s.T.Errorf("outcomes are %q, want %q", got, want)
	}
}

func (s *site) awaitHeld(what string, holds func(sitetosite.Held) bool) {
	s.T.Helper()
	testkit.Await(s.T, what, func() bool { return holds(s.Held()) })
}

// send makes one transaction on connections of its own.
func (s *site) send(o sender.Options, files ...sitetosite.FlowFile) error {
	o.URL, o.Port = s.url, "S2SBulletin"
	if o.TLS == nil {
		o.TLS = s.tls
	}
	client := sender.New(o)
	defer client.Close()
	return client.Send(s.T.Context(), files...)
}

// overBoth runs a test for each transport, with compression as NiFi's default has it.
func overBoth(t *testing.T, test func(t *testing.T, transport string, o sender.Options)) {
	t.Parallel()
	for _, transport := range []string{"http", "raw"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			test(t, transport, sender.Options{Raw: transport == "raw", Compress: true})
		})
	}
}

func (s *site) callFrom(address string) { s.with(func() { s.from = netip.MustParseAddr(address) }) }

// disguiseSenders changes only what the server is told: every connection stays on 127.0.0.1.
func (s *site) disguiseSenders() {
	inner := http.NewServeMux()
	s.Mount(inner)
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if from := s.disguise(); from != nil {
			r = r.Clone(r.Context())
			r.RemoteAddr = from.String()
		}
		inner.ServeHTTP(w, r)
	})
	s.WrapListener(func(l net.Listener) net.Listener { return disguisingListener{l, s} })
}

func (s *site) disguise() (from net.Addr) {
	s.with(func() {
		if s.from.IsValid() {
			from = net.TCPAddrFromAddrPort(netip.AddrPortFrom(s.from, 1))
		}
	})
	return from
}

type disguisingListener struct {
	net.Listener
	site *site
}

func (l disguisingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if from := l.site.disguise(); err == nil && from != nil {
		conn = disguisedConn{conn, from}
	}
	return conn, err
}

type disguisedConn struct {
	net.Conn
	from net.Addr
}

func (c disguisedConn) RemoteAddr() net.Addr { return c.from }
