package sitetosite

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
)

// openTransactions finds the transactions of the HTTP transport, whose steps may come on different connections.
type openTransactions struct {
	mu     sync.Mutex
	byID   map[string]*leasedTransaction
	closed bool
}

type leasedTransaction struct {
	*transaction
	lease *lease
}

// add keeps a transaction until it ends, and returns an id that nobody can guess.
func (o *openTransactions) add(t *transaction) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		err := refuse(busy, "it is stopping")
		t.abort(err)
		return "", err
	}
	id, lease := rand.Text(), newLease(t.server.clock, transactionTTL, maxTransactionTime, t.abort)
	o.byID[id] = &leasedTransaction{t, lease}
	context.AfterFunc(t.ctx, func() {
		lease.stop()
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.byID, id)
	})
	return id, nil
}

// find counts as a sign of life.
func (o *openTransactions) find(id string) (*leasedTransaction, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	t := o.byID[id]
	if t == nil || t.ctx.Err() != nil {
		return nil, refuse(abandoned, "the transaction is unknown: it has ended, or was silent for %s, or snowgauge has restarted, "+
			"or a load balancer spreads its steps over several instances", transactionTTL)
	}
	t.lease.renew()
	return t, nil
}

func (o *openTransactions) close() {
	o.mu.Lock()
	o.closed = true
	open := slices.Collect(maps.Values(o.byID))
	o.mu.Unlock()
	for _, t := range open {
		t.abort(refuse(abandoned, "it is stopping"))
	}
}
