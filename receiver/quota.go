package receiver

import (
	"log/slog"
	"net"
	"net/netip"
	"sync"

	"golang.org/x/time/rate"
)

// AddressOf returns the address in "host:port", spelt in one way. That of anything else is the zero address, which is in no network.
func AddressOf(remote string) netip.Addr {
	address, _ := netip.ParseAddrPort(remote)
	return address.Addr().Unmap().WithZone("")
}

// Quota shares out a resource among the addresses of senders, so that one cannot shut out the others.
// It is safe for concurrent use.
type Quota struct {
	total, share int

	mu       sync.Mutex
	used     int
	bySender map[netip.Addr]int
}

// NewQuota returns a quota of total, of which one address may hold share.
func NewQuota(total, share int) *Quota {
	return &Quota{total: total, share: share, bySender: map[netip.Addr]int{}}
}

// Take never waits: senders that each hold a part would wait for one another.
func (q *Quota) Take(sender netip.Addr, n int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used+n > q.total || q.bySender[sender]+n > q.share {
		return false
	}
	q.used += n
	q.bySender[sender] += n
	return true
}

// Give returns what was taken.
func (q *Quota) Give(sender netip.Addr, n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used -= n
	if q.bySender[sender] -= n; q.bySender[sender] == 0 {
		delete(q.bySender, sender)
	}
}

// Held returns how much is taken, and by how many addresses.
func (q *Quota) Held() (used, addresses int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used, len(q.bySender)
}

// One address gets a share that is enough for a proxy, and cannot shut out the others.
const maxConnections, maxConnectionsPerAddress = 1024, 256

// limitedListener closes connections past the limits at once. In the kernel's queue, they would hold up everyone's.
type limitedListener struct {
	*net.TCPListener
	quota   *Quota
	logger  *slog.Logger
	warning rate.Sometimes
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		address := AddressOf(conn.RemoteAddr().String())
		if l.quota.Take(address, 1) {
			return &countedConn{conn, sync.OnceFunc(func() { l.quota.Give(address, 1) })}, nil
		}
		l.warning.Do(func() {
			open, addresses := l.quota.Held()
			l.logger.Warn("the receiver has too many connections, and closes new ones", "from", address.String(),
				"open", open, "addresses", addresses, "limit", maxConnections, "limit_per_address", maxConnectionsPerAddress)
		})
		conn.Close()
	}
}

// countedConn keeps CloseWrite, with which net/http gets a refusal to a sender that still uploads.
type countedConn struct {
	*net.TCPConn
	release func()
}

func (c *countedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}
