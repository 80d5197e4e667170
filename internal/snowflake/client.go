package snowflake

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Client is one account. It alone knows who is using the warehouse.
type Client struct {
	config     *Config
	statements atomic.Uint64

	mu       sync.Mutex
	sessions int
	awake    bool // a statement may have resumed the warehouse since it was last suspended

	digested, digest string // CredentialDigest's last input and result
}

// NewClient makes no connection yet.
func NewClient(config *Config) *Client { return &Client{config: config} }

// Statements counts the statements sent so far.
func (c *Client) Statements() uint64 { return c.statements.Load() }

// Login starts a session in which Snowflake ends any statement after statementTimeout,
// even if this process has died. Its error is an *Error.
func (c *Client) Login(ctx context.Context, statementTimeout time.Duration) (*Session, error) {
	session := &Session{client: c, statementTimeout: statementTimeout}
	if err := session.login(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions++
	return session, nil
}

func (c *Client) noteWarehouseUse() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awake = true
}

// leave ends one session's use of the warehouse, and calls suspend if it was the last.
// No new session starts meanwhile, so none has the warehouse suspended under it.
func (c *Client) leave(suspend func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions--; c.sessions > 0 || !c.awake || !c.config.SuspendWarehouse {
		return nil
	}
	c.awake = false
	return suspend()
}
