package snowflake

import (
	"context"
	"sync"
	"time"
)

// warehouseUse is who is using the account's warehouse, or is about to.
type warehouseUse struct {
	mu       sync.Mutex
	sessions int
	bookings map[*Booking]bool
	awake    bool // a statement may have resumed the warehouse since it was last suspended
}

func (w *warehouseUse) enter() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions++
}

func (w *warehouseUse) noteStatement() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.awake = true
}

// Booking announces work. From its time until Release the warehouse is not suspended,
// so that jobs which are due at the same moment share one resume, whichever is first.
type Booking struct {
	client *Client
	at     time.Time
}

// Book is called before sleeping until at.
func (c *Client) Book(at time.Time) *Booking {
	booking := &Booking{client: c, at: at}
	c.warehouse.mu.Lock()
	defer c.warehouse.mu.Unlock()
	c.warehouse.bookings[booking] = true
	return booking
}

// Release may be called more than once. An open session keeps the warehouse by itself, and releasing while
// one with the account's role is open saves the login that suspending takes otherwise. The error is from suspending.
func (b *Booking) Release(ctx context.Context) error {
	return b.client.leave(ctx, nil, func(w *warehouseUse) { delete(w.bookings, b) })
}

// leave applies change, and suspends the warehouse if that leaves it without a user. No other
// session enters meanwhile, so none has it suspended under it. via is a session that may suspend it, or nil.
func (c *Client) leave(ctx context.Context, via *Session, change func(*warehouseUse)) error {
	w := &c.warehouse
	w.mu.Lock()
	defer w.mu.Unlock()
	if change(w); w.sessions > 0 || !w.awake || !c.config.SuspendWarehouse {
		return nil
	}
	now := c.clock.Now()
	for booking := range w.bookings {
		if !booking.at.After(now) {
			return nil
		}
	}
	w.awake = false

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if via == nil {
		via = &Session{client: c, options: SessionOptions{StatementTimeout: cleanupTimeout}}
		if err := via.login(ctx); err != nil {
			return err
		}
		defer via.logout()
	}
	name := c.config.Warehouse
	_, err := via.Exec(ctx, Query{SQL: "ALTER WAREHOUSE " + name.SQL() + " SUSPEND", Needs: []string{"OPERATE ON WAREHOUSE " + name.String()}, NoWarehouse: true})
	if err != nil && AsError(err).Code == codeNotRunning {
		return nil
	}
	return err
}
