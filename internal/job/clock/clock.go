// Package clock is the wall clock as schedules need it, so that tests can replace it.
package clock

import (
	"context"
	"slices"
	"time"
)

// Clock tells the time and waits for it.
type Clock interface {
	// Now returns the time in UTC.
	Now() time.Time
	// SleepUntil returns nil once Now has reached t, or the context's error.
	SleepUntil(ctx context.Context, t time.Time) error
}

// System is the machine's clock.
type System struct{}

// Now implements Clock.
func (System) Now() time.Time { return time.Now().UTC().Round(0) }

// SleepUntil implements Clock. Timers stand still while a machine is suspended
// and ignore clock corrections, so it looks at the wall clock every minute.
func (s System) SleepUntil(ctx context.Context, t time.Time) error {
	for ctx.Err() == nil && s.Now().Before(t) {
		select {
		case <-ctx.Done():
		case <-time.After(min(t.Sub(s.Now()), time.Minute)):
		}
	}
	return ctx.Err()
}

// Doze is SleepUntil for a loop that looks at the clock itself. It returns within a minute
// of real time, so that a time which was planned under a wrong clock is planned again.
func Doze(ctx context.Context, clock Clock, until time.Time) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_ = clock.SleepUntil(ctx, until)
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }

// Later returns the later of two times.
func Later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
