package sitetosite

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

// What one transaction may hold. Sizes are those after decompression.
const (
	MaxTransactionBytes = 64 << 20
	maxFlowFiles        = 10_000
	maxAttributes       = 100_000
	maxAttributeBytes   = 64 << 10
	// maxCompressedChunk leaves room for content that does not compress.
	maxCompressedChunk = wire.ChunkBytes + 64
	// maxDiscardedBytes is how much of a refused upload is read, so that its sender comes to hear why.
	maxDiscardedBytes = 1 << 30
)

// What may be held at once. One address gets only a share, so that it cannot shut out the others.
const (
	maxTransactions, maxTransactionsPerSender = 256, 64
	// RAW connections whose sender is not admitted, or not yet, are counted apart, with the same limits.
	maxConnections, maxConnectionsPerSender = 512, 64
	maxProperties                           = 32
)

const (
	// transactionTTL is how long a transaction may be silent. NiFi is told so, and then sends signs of life.
	transactionTTL     = 30 * time.Second
	maxTransactionTime = 2 * time.Minute
	// handshakeTimeout is for the TLS and Site-to-Site handshakes of a RAW connection, together.
	handshakeTimeout = 10 * time.Second
	// A RAW connection may be idle for twice its sender's timeout, within these bounds.
	// NiFi reuses a connection without testing it, so closing one early would fail a run.
	minIdleTimeout, maxIdleTimeout = 2 * time.Minute, 10 * time.Minute
)

// lease is the time that a sender has for something. It runs out after a silence, and
// at a fixed end however busy the sender keeps it.
type lease struct {
	clock clock.Clock
	heard atomic.Int64 // Unix nanoseconds
	// stop ends the lease. If it ran out at that very moment, its function may still be called.
	stop context.CancelFunc
}

// newLease calls expire, from another goroutine, when the lease runs out.
func newLease(clk clock.Clock, silence, lifetime time.Duration, expire func(reason error)) *lease {
	ctx, stop := context.WithCancel(context.Background())
	l := &lease{clock: clk, stop: stop}
	start := clk.Now()
	l.heard.Store(start.UnixNano())
	go func() {
		for {
			now := clk.Now() // first, so that no renewal before it is missed
			deadline := time.Unix(0, l.heard.Load()).Add(silence)
			reason := refuse(abandoned, "nothing arrived for %s", silence)
			if end := start.Add(lifetime); end.Before(deadline) {
				deadline, reason = end, refuse(abandoned, "the transaction took longer than the limit of %s", lifetime)
			}
			if !now.Before(deadline) && ctx.Err() == nil {
				expire(reason)
				return
			}
			if clk.SleepUntil(ctx, deadline) != nil {
				return
			}
		}
	}()
	return l
}

func (l *lease) renew() { l.heard.Store(l.clock.Now().UnixNano()) }

// leasedReader renews a lease with whatever arrives, and tells a broken connection from broken data.
type leasedReader struct {
	io.Reader
	lease *lease
	// isEndless makes the end of the stream mean that the sender has gone, and not that its data is cut short.
	isEndless bool
}

func (r *leasedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.lease.renew()
	}
	if r.isEndless && errors.Is(err, io.EOF) {
		err = refuse(abandoned, "the connection broke: the sender closed it")
	} else if err != nil && !errors.Is(err, io.EOF) {
		err = refuse(abandoned, "the connection broke: %v", err)
	}
	return n, err
}
