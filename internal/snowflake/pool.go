package snowflake

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/snowgauge/snowgauge/internal/fault"
)

// Do lends work a session, and logs in only if none with these options is idle. Suspend logs the idle ones out.
func (c *Client) Do(ctx context.Context, options SessionOptions, work func(*Session) error) (err error) {
	session := c.takeIdle(func(s *Session) bool { return reflect.DeepEqual(s.options, options) })
	if session == nil {
		if session, err = c.Login(ctx, options); err != nil {
			return err
		}
	}
	defer c.putBack(session)
	return work(session)
}

func (c *Client) takeIdle(fits func(*Session) bool) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.idle, fits)
	if i < 0 {
		return nil
	}
	session := c.idle[i]
	c.idle = slices.Delete(c.idle, i, i+1)
	return session
}

func (c *Client) putBack(session *Session) {
	if session.options.SingleUse || session.IsLost() {
		session.Close()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, session)
}

// IsAwake reports whether a statement has needed a warehouse since the last Suspend.
func (c *Client) IsAwake() bool { return c.wokeAny.Load() }

// Suspend is called once nothing needs the warehouse, even if ctx is done. It suspends the
// warehouse, if it was used and the config asks for that, and logs out the idle sessions.
func (c *Client) Suspend(ctx context.Context) (err error) {
	defer c.closeIdle()
	c.wokeAny.Store(false)
	if !c.wokeOwn.Swap(false) || !c.Config.SuspendWarehouse {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	session := c.takeIdle(func(s *Session) bool { return s.options.Role == nil })
	if session == nil {
		if session, err = c.Login(ctx, SessionOptions{StatementTimeout: cleanupTimeout}); err != nil {
			return err
		}
	}
	defer session.Close()
	name := c.Config.Warehouse
	_, err = session.Exec(ctx, Query{SQL: "ALTER WAREHOUSE " + name.SQL() + " SUSPEND", Needs: []string{"OPERATE ON WAREHOUSE " + name.String()}, NoWarehouse: true})
	if fault.From(err).Code == codeNotRunning {
		return nil
	}
	return err
}

// closeIdle logs out all at once, so that a Snowflake that hangs holds up a shutdown only once.
func (c *Client) closeIdle() {
	var closing sync.WaitGroup
	c.mu.Lock()
	for _, session := range c.idle {
		closing.Go(session.Close)
	}
	c.idle = nil
	c.mu.Unlock()
	closing.Wait()
}
