package snowflake

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

// Client is one account. One serves the whole process, since it alone knows who
// is using the warehouse, and whether a login was refused.
type Client struct {
	config     *Config
	clock      clock.Clock
	statements atomic.Uint64
	warehouse  warehouseUse
	logins     loginGate
}

// NewClient makes no connection yet.
func NewClient(config *Config, clk clock.Clock) *Client {
	return &Client{config: config, clock: clk, warehouse: warehouseUse{bookings: map[*Booking]bool{}}}
}

// Statements counts the statements sent so far.
func (c *Client) Statements() uint64 { return c.statements.Load() }

// SessionOptions say how a session differs from the account's settings.
type SessionOptions struct {
	// StatementTimeout is when Snowflake ends any statement, even if this process has died.
	StatementTimeout time.Duration
	// Role, if set, is all that the session may do: its secondary roles are off.
	Role Name
	// Warehouse, if it is not the account's, is never suspended by snowgauge.
	Warehouse, Database, Schema Name
	// TimeZone is UTC if empty.
	TimeZone string
	// KeepsFormats leaves the account's input formats in force, for SQL that people wrote for them. Ours needs ISO 8601.
	KeepsFormats bool
	// Parameters are further session parameters, by their lower-case names.
	Parameters map[string]string
	// Live marks a long session for statements that need no warehouse. It does not keep the warehouse running.
	Live bool
}

// asksForMore reports whether a login may be refused for what is this session's alone.
func (o SessionOptions) asksForMore() bool {
	return o.Role != nil || o.Warehouse != nil || o.Database != nil || o.TimeZone != "" || o.Parameters != nil
}

// Login starts a session. Its error is an *Error.
func (c *Client) Login(ctx context.Context, options SessionOptions) (*Session, error) {
	session := &Session{client: c, options: options}
	if err := session.login(ctx); err != nil {
		return nil, err
	}
	if session.usesWarehouse() {
		c.warehouse.enter()
	}
	return session, nil
}
