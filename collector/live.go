package collector

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// liveSession is the poller's one long login.
type liveSession struct {
	session *snowflake.Session // nil while logged out
	timeout time.Duration
}

func (l *liveSession) close() {
	if l.session != nil {
		l.session.Close()
		l.session = nil
	}
}

// Poll reads the live collectors until ctx is done, beside the bursts. Their statements cost
// no warehouse time, so it simply tries each once in each of its slots. A store has one Poll at a time.
func (e *Exporter) Poll(ctx context.Context) {
	collectors := collectorsWhere(e.collectors, func(s collector) bool { return s.isLive })
	if timeout := longestTimeout(collectors); timeout != e.live.timeout {
		e.live.close()
		e.live.timeout = timeout
		e.liveLogin.Store(nil)
	}
	triedAt := map[string]time.Time{}
	for len(collectors) > 0 && ctx.Err() == nil {
		now := e.Clock.Now()
		next := now.Add(24 * time.Hour)
		var due []collector
		for _, s := range collectors {
			at := s.nextRead(clock.Later(e.last(s).LastSuccess, triedAt[s.name]), now)
			if next = clock.Earlier(next, at); !at.After(now) {
				due, triedAt[s.name] = append(due, s), now
			}
		}
		if len(due) > 0 {
			e.poll(ctx, due, now)
		}
		clock.Doze(ctx, e.Clock, next)
	}
}

func (e *Exporter) poll(ctx context.Context, due []collector, start time.Time) {
	if e.live.session == nil {
		var err error
		e.live.session, err = e.Client.Login(ctx, snowflake.SessionOptions{StatementTimeout: e.live.timeout})
		if ctx.Err() != nil {
			return
		}
		if e.liveLogin.Store(new(err == nil)); err != nil {
			e.fail(ctx, err, 0, due...)
			return
		}
		e.Log.Note(snowflake.ReasonLogin, nil)
	}
	isAnswering := false
	for _, s := range due {
		err := e.read(ctx, e.live.session, s, start)
		isAnswering = isAnswering || !fault.IsTransient(err)
	}
	switch {
	case ctx.Err() != nil:
	case e.live.session.IsLost():
		e.liveLogin.Store(new(false))
		e.live.close()
	case !isAnswering:
		e.live.close() // the connection may be broken for good, and a login shows whether the account is there
	}
}
