// Package quota shares out a resource among the addresses of senders, so that one cannot shut out the others.
package quota

import (
	"net/netip"
	"sync"
)

// AddressOf returns the address in "host:port", spelt in one way. That of anything else is the zero address, which is in no network.
func AddressOf(remote string) netip.Addr {
	address, _ := netip.ParseAddrPort(remote)
	return address.Addr().Unmap().WithZone("")
}

// Quota is safe for concurrent use.
type Quota struct {
	total, share int

	mu       sync.Mutex
	used     int
	bySender map[netip.Addr]int
}

// New returns a quota of total, of which one address may hold share.
func New(total, share int) *Quota {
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
