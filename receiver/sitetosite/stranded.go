package sitetosite

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/receiver"
)

// A task can fail before it begins a transaction, and so is never refused. It is known by how it tries again.

const (
	// followUp is how soon after discovery a task that works asks for peers, or sends.
	followUp = 3 * time.Second
	// NiFi repeats a failed handshake every five seconds, for ever. A person whose browser doubts the certificate does not.
	maxHandshakeGap, minHandshakeStreak = 30 * time.Second, 2 * time.Minute
	// maxStranded is how many senders are watched. Past it, watching starts afresh.
	maxStranded = 1024
)

// stranded watches the senders that have not got as far as a transaction. It is safe for concurrent use.
type stranded struct {
	mu sync.Mutex
	// asked has the time of each sender's discovery that nothing has followed.
	asked   map[netip.Addr]time.Time
	streaks map[netip.Addr]streak
}

// streak is failed handshakes without a pause.
type streak struct{ first, last time.Time }

// ask notes a discovery, and reports whether the sender's previous one led to nothing.
func (s *stranded) ask(sender netip.Addr, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous, isOpen := s.asked[sender]
	if isOpen && now.Sub(previous) <= followUp {
		return false
	}
	s.asked = withRoom(s.asked)
	s.asked[sender] = now
	return isOpen
}

// follow answers every recent discovery, since a task may ask through a proxy and then send from another address.
func (s *stranded) follow(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.asked, func(_ netip.Addr, at time.Time) bool { return now.Sub(at) <= followUp })
}

// failHandshake reports whether the sender keeps failing as NiFi would.
func (s *stranded) failHandshake(sender netip.Addr, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.streaks[sender]
	if now.Sub(current.last) > maxHandshakeGap {
		current.first = now
	}
	s.streaks = withRoom(s.streaks)
	s.streaks[sender] = streak{current.first, now}
	return now.Sub(current.first) >= minHandshakeStreak
}

func withRoom[V any](bySender map[netip.Addr]V) map[netip.Addr]V {
	if bySender == nil || len(bySender) >= maxStranded {
		return map[netip.Addr]V{}
	}
	return bySender
}

// noteDiscovery finds a wrong Input Port Name. A task never says the name: it misses it in the list, and asks again at its next run.
func (s *Server) noteDiscovery(sender netip.Addr) {
	if s.stranded.ask(sender, s.clock.Now()) {
		s.strand(sender, CauseUnknownPort, "it asks where to send, and then does not; "+
			"its Input Port Name is not in nifi.input_ports, or it cannot reach the address that it is told")
	}
}

// HandshakeFailed is for the HTTP listener, where both transports begin. It heeds only addresses that NiFi may have.
func (s *Server) HandshakeFailed(sender netip.Addr, err error) {
	mayBeNifi := s.ClientCAs != nil || s.admit(caller{address: sender, local: receiver.IsLocalAddress(sender)}) == nil
	if mayBeNifi && !s.config().IsImplied && s.stranded.failHandshake(sender, s.clock.Now()) {
		s.strand(sender, CauseTLS, "its TLS handshakes fail: "+err.Error())
	}
}
