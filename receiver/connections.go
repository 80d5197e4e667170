package receiver

import (
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/snowgauge/snowgauge/receiver/internal/quota"
)

// One address gets a share that is enough for a proxy, and cannot shut out the others.
const maxConnections, maxConnectionsPerAddress = 1024, 256

// sharedListener closes connections past the limits at once. In the kernel's queue, they would hold up everyone's.
type sharedListener struct {
	*net.TCPListener
	seats   *quota.Quota
	logger  *slog.Logger
	warning rate.Sometimes
}

func share(listener *net.TCPListener, logger *slog.Logger) net.Listener {
	return &sharedListener{listener, quota.New(maxConnections, maxConnectionsPerAddress), logger, rate.Sometimes{Interval: time.Minute}}
}

func (l *sharedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		address := quota.AddressOf(conn.RemoteAddr().String())
		if l.seats.Take(address, 1) {
			return &seatedConn{conn, sync.OnceFunc(func() { l.seats.Give(address, 1) })}, nil
		}
		l.warning.Do(func() {
			open, addresses := l.seats.Held()
			l.logger.Warn("the receiver has too many connections, and closes new ones", "from", address.String(),
				"open", open, "addresses", addresses, "limit", maxConnections, "limit_per_address", maxConnectionsPerAddress)
		})
		conn.Close()
	}
}

// seatedConn keeps CloseWrite, with which net/http gets a refusal to a sender that still uploads.
type seatedConn struct {
	*net.TCPConn
	leave func()
}

func (c *seatedConn) Close() error {
	c.leave()
	return c.TCPConn.Close()
}
