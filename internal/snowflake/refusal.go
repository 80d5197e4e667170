package snowflake

import (
	"fmt"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/job/clock"
)

// Refusal is a run of refused logins with the same credentials.
type Refusal struct {
	Count       int       `json:"count"`
	At          time.Time `json:"at"`
	Password    bool      `json:"password"`
	Credentials string    `json:"credentials"`
	Message     string    `json:"message"`
	// Until is when the next login is tried.
	Until time.Time `json:"-"`
}

// loginGate keeps every part of the process from logging in for a while after a refusal.
type loginGate struct {
	// oneAtATime is held over a login with a password, so that jobs which start together get it wrong once.
	oneAtATime sync.Mutex

	mu        sync.Mutex
	firstWait time.Duration
	store     func(*Refusal) // nil while the gate is off
	refusal   *Refusal

	digested, digest string // credentialDigest's last input and result
}

// BackOff makes the client wait after a refused login, for firstWait and then longer. It calls store with each
// new refusal, and with nil when a run has ended. stored is what an earlier process last gave it: its
// wait is cut to the shortest, since somebody may have mended the cause, unless another wrong password would lock the user.
func (c *Client) BackOff(firstWait time.Duration, stored *Refusal, store func(*Refusal)) {
	g := &c.logins
	g.mu.Lock()
	defer g.mu.Unlock()
	g.firstWait, g.store, g.refusal = firstWait, store, stored
	if stored != nil {
		count := 1
		if stored.Password && stored.Count >= lockingPasswords-1 {
			count = stored.Count
		}
		stored.At = clock.Earlier(stored.At, c.clock.Now())
		stored.Until = stored.At.Add(g.wait(stored.Password, count))
	}
}

// lockingPasswords is how many wrong ones in a row lock a user, by Snowflake's default.
const lockingPasswords = 5

// wait keeps a day before the password that would lock the user.
func (g *loginGate) wait(password bool, count int) time.Duration {
	waits := []time.Duration{g.firstWait, 3 * g.firstWait, 12 * g.firstWait, time.Hour}
	if password {
		waits = []time.Duration{15 * time.Minute, time.Hour, 4 * time.Hour, 24 * time.Hour}
	}
	return waits[min(count, len(waits))-1]
}

// Refusal returns nil unless the last login was refused and the credentials are still the same.
func (c *Client) Refusal() *Refusal { return c.refusalOf(c.config.readCredentials) }

func (c *Client) refusalOf(read func() *credentials) *Refusal {
	g := &c.logins
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.refusal != nil && g.refusal.Credentials != c.credentialDigest(read()) {
		g.refusal = nil
	}
	return g.refusal
}

// guardLogin calls login unless it is too soon after a refusal, and notes how it went.
func (c *Client) guardLogin(options SessionOptions, login func(*credentials) *Error) *Error {
	g := &c.logins
	if c.config.Password.IsSet() {
		g.oneAtATime.Lock()
		defer g.oneAtATime.Unlock()
	}
	// One reading, so that a secret which is rotated meanwhile is not blamed for the old one's refusal.
	cr := c.config.readCredentials()
	before := c.refusalOf(func() *credentials { return cr })
	if before != nil && c.clock.Now().Before(before.Until) {
		return &Error{Kind: Refused, Message: fmt.Sprintf("not logging in before %s, after a refusal: %s", before.Until.Format(time.RFC3339), before.Message)}
	}
	failure := login(cr)

	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.store == nil:
	case failure == nil && g.refusal != nil:
		g.refusal = nil
		g.store(nil)
	case failure != nil && failure.Kind == Refused && options.asksForMore():
		// It may be for this job's own settings, which must not keep the others from logging in.
	case failure != nil && failure.IsRefusal():
		r := &Refusal{Count: 1, At: c.clock.Now(), Password: failure.Kind == RefusedPassword, Credentials: c.credentialDigest(cr), Message: failure.Error()}
		if before != nil {
			r.Count += before.Count
		}
		r.Until = r.At.Add(g.wait(r.Password, r.Count))
		g.refusal = r
		g.store(r)
	}
	return failure
}
