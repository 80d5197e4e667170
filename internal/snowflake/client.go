package snowflake

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

// Client is one account. One serves the whole process, since it alone knows
// whether the warehouse was woken, and whether a login was refused.
type Client struct {
	Config     *Config
	clock      clock.Clock
	statements atomic.Uint64
	logins     loginGate
	// wokeAny and wokeOwn say that a statement since the last Suspend needed any warehouse, or the account's own.
	wokeAny, wokeOwn atomic.Bool

	mu   sync.Mutex
	idle []*Session
}

// NewClient makes no connection yet.
func NewClient(config *Config, clk clock.Clock, backOff BackOff) *Client {
	return &Client{Config: config, clock: clk, logins: loginGate{BackOff: backOff, startedAt: clk.Now()}}
}

// Statements counts the statements sent so far.
func (c *Client) Statements() uint64 { return c.statements.Load() }

// SessionOptions say how a session differs from the account's settings.
type SessionOptions struct {
	// StatementTimeout is when Snowflake ends any statement, even if this process has died.
	StatementTimeout time.Duration
	// TimeoutKey is its setting, for hints. It is query_timeout if empty.
	TimeoutKey string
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
	// SingleUse is for work that may change its session, which must then reach no other work.
	SingleUse bool
}

// asksForMore reports whether a login may be refused for what is this session's alone.
func (o SessionOptions) asksForMore() bool {
	return o.Role != nil || o.Warehouse != nil || o.Database != nil || o.TimeZone != "" || o.Parameters != nil
}
