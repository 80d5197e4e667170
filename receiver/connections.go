package receiver

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// One address is served on enough connections for a proxy, and cannot shut out the others.
	maxConnections, maxConnectionsPerAddress = 1024, 256
	// In a storm Alertmanager opens a connection for each group at once. One that waits costs no more than its socket.
	maxWaiting, maxWaitingPerAddress = 8192, 4096
	// maxWait is NiFi's own timeout.
	maxWait = 30 * time.Second
)

// limitedListener lets connections past the limits wait, each address's in a line of its own.
// In the kernel's queue, they would hold up everyone's. Only one goroutine may call Accept.
type limitedListener struct {
	*net.TCPListener
	quota   *Quota
	logger  *slog.Logger
	warning rate.Sometimes

	lines   map[netip.Addr][]waitingConn
	waiting int
}

type waitingConn struct {
	*net.TCPConn
	until time.Time
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		// The deadline is the alarm, which a connection that closes brings forward. So it is set before looking for room.
		_ = l.SetDeadline(l.closeOverdue(time.Now())) // AcceptTCP reports a closed listener
		for address := range l.lines {
			if l.quota.Take(address, 1) {
				return &countedConn{l.leaveLine(address), sync.OnceFunc(func() {
					l.quota.Give(address, 1)
					_ = l.SetDeadline(time.Unix(1, 0))
				})}, nil
			}
		}
		switch conn, err := l.AcceptTCP(); {
		case err == nil:
			l.joinLine(conn)
		case errors.Is(err, net.ErrClosed):
			l.closeOverdue(time.Now().Add(maxWait))
			return nil, err
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return nil, err
		}
	}
}

func (l *limitedListener) joinLine(conn *net.TCPConn) {
	address := AddressOf(conn.RemoteAddr().String())
	if l.waiting >= maxWaiting || len(l.lines[address]) >= maxWaitingPerAddress {
		l.turnAway(conn, address)
		return
	}
	if l.lines == nil {
		l.lines = map[netip.Addr][]waitingConn{}
	}
	l.lines[address] = append(l.lines[address], waitingConn{conn, time.Now().Add(maxWait)})
	l.waiting++
}

func (l *limitedListener) leaveLine(address netip.Addr) *net.TCPConn {
	line := l.lines[address]
	if l.lines[address] = line[1:]; len(line) == 1 {
		delete(l.lines, address)
	}
	l.waiting--
	return line[0].TCPConn
}

// closeOverdue returns when the next connection will be overdue, or zero if none waits.
func (l *limitedListener) closeOverdue(now time.Time) (next time.Time) {
	for address := range l.lines {
		for len(l.lines[address]) > 0 && !l.lines[address][0].until.After(now) {
			l.turnAway(l.leaveLine(address), address)
		}
		if line := l.lines[address]; len(line) > 0 && (next.IsZero() || line[0].until.Before(next)) {
			next = line[0].until
		}
	}
	return next
}

func (l *limitedListener) turnAway(conn *net.TCPConn, address netip.Addr) {
	l.warning.Do(func() {
		open, addresses := l.quota.Held()
		l.logger.Warn("the receiver has too many connections, and closes new ones", "from", address.String(), "open", open,
			"waiting", l.waiting, "addresses", addresses, "limit", maxConnections, "limit_per_address", maxConnectionsPerAddress)
	})
	conn.Close()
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
