package testkit

import (
	"testing"
	"time"
)

// Patience turns a hang into a failure with a message. It measures nothing.
const Patience = 3 * time.Minute

// Await polls until holds returns true, and fails the test if it never does.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	AwaitWithin(t, Patience, what, holds)
}

// AwaitWithin is Await for what may take longer than Patience.
func AwaitWithin(t testing.TB, patience time.Duration, what string, holds func() bool) {
	t.Helper()
	pause := time.Millisecond
	for deadline := time.Now().Add(patience); !holds(); <-time.After(pause) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
		pause = min(2*pause, 100*time.Millisecond)
	}
}
