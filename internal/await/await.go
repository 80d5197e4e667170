// Package await lets tests wait for what happens in real time.
package await

import (
	"testing"
	"time"
)

// Patience turns a hang into a failure with a message. It measures nothing.
const Patience = 3 * time.Minute

// Until polls until holds returns true, and fails the test if it never does.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Within(t, Patience, what, holds)
}

// Within is Until for what may take longer than Patience.
func Within(t testing.TB, patience time.Duration, what string, holds func() bool) {
	t.Helper()
	pause := time.Millisecond
	for deadline := time.Now().Add(patience); !holds(); <-time.After(pause) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
		pause = min(2*pause, 100*time.Millisecond)
	}
}
