package collector

import (
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

// maxAttempts is how many bursts any stretch of one refresh interval may hold: one, and two retries.
const maxAttempts = 3

// ledger is an account's record of its attempts. It is stored before each one,
// so that neither a fault nor a crash loop can keep waking the warehouse.
type ledger struct {
	// Attempts holds the starts of the latest bursts that may have woken it, oldest first.
	Attempts []time.Time `json:"attempts"`
	// Plan digests the settings under which they were made. New settings are tried at once.
	Plan string `json:"plan"`
	// Up is whether the last attempt logged in, and nil before the first has ended.
	Up *bool `json:"up"`

	// unreached holds the latest attempts that could not log in. They use up retries, but woke
	// nothing, so a restart forgets them: somebody may have mended the network path.
	unreached []time.Time
}

func withLatest(times []time.Time, t time.Time) []time.Time {
	return append(slices.Clone(times[max(0, len(times)-maxAttempts+1):]), t)
}

func (l *ledger) noteAttempt(start time.Time) { l.Attempts = withLatest(l.Attempts, start) }

func (l *ledger) noteUnreached(start time.Time) { l.unreached = withLatest(l.unreached, start) }

func (l *ledger) forgetLatestAttempt() { l.Attempts = l.Attempts[:len(l.Attempts)-1] }

// allowedAt returns the earliest time for another burst.
func (l *ledger) allowedAt(interval time.Duration) (at time.Time) {
	if len(l.Attempts) >= maxAttempts {
		at = l.Attempts[0].Add(interval)
	}
	return at
}

// retryAt returns when to try again after the attempt that began at start has failed: at the next slot,
// or sooner for a passing fault that has a retry left.
func (l *ledger) retryAt(passing bool, start, now time.Time, interval time.Duration) time.Time {
	inSlot := len(slices.DeleteFunc(slices.Concat(l.Attempts, l.unreached), start.Truncate(interval).After))
	next := nextSlot(start, interval)
	if delays := [maxAttempts - 1]time.Duration{interval / 60, interval / 6}; passing && inSlot <= len(delays) {
		return clock.Earlier(now.Add(delays[inSlot-1]), next)
	}
	return next
}

// nextSlot returns the first multiple of interval after t. Slots are the same for every
// process, and begin at UTC midnight when the interval divides a day.
func nextSlot(t time.Time, interval time.Duration) time.Time {
	return t.Truncate(interval).Add(interval)
}
