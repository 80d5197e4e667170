package sandbox

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
)

// It goes around the driver, through which this much text would take many seconds.
func TestKeptStatementsAreBoundedInNumberAndSize(t *testing.T) {
	t.Parallel()
	for size, want := range map[int]int{1: 10_000, 1 << 20: 32} {
		var s Server
		request := queryRequest{SQL: strings.Repeat("x", size)}
		for range want + 5 {
			s.logStatement(account.Session{}, request)
		}
		if got := len(s.Statements()); got != want {
			t.Errorf("%d statements of %d bytes were kept, want %d", got, size, want)
		}
	}
}
