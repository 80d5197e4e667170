//go:build live

package e2e_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// TestLive runs `check` and one refresh against the accounts of a real config. See `make test-live`.
func TestLive(t *testing.T) {
	dir, config := t.TempDir(), "--config.file="+os.Getenv("SNOWGAUGE_LIVE_CONFIG")
	t.Log("\n" + cliRun(t, dir, 0, "check", config))

	e := exporterStart(t, dir, nil, config, "--standby") // which sends no report and opens no receiver
	testkit.AwaitWithin(t, 25*time.Minute, "a burst", e.hasEndedABurst)
	got := e.scrape()
	for _, prefix := range []string{"snowflake_up", "snowgauge_collector_success"} {
		for series, value := range got.Only(prefix) {
			if value != 1 {
				t.Errorf("%s = %v", series, value)
			}
		}
	}
	_, page := e.get("/metrics")
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "snow") {
			t.Log(strings.TrimSpace(line))
		}
	}
	if status := e.stop(syscall.SIGTERM); status != 0 || strings.Contains(e.log(), "level=error") {
		t.Errorf("exit status %d:\n%s", status, e.log())
	}
}
