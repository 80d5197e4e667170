// Package e2e_test runs the built binary as users do.
package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

type buildTarget struct {
	name string
	race bool
}

// programs holds the binaries, each built when a test first asks for it.
var programs = map[buildTarget]func() (string, error){}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "snowgauge-e2e")
	if err == nil {
		// A race ends the process, so that it fails the test that is running it.
		err = os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	for _, p := range []buildTarget{{"snowgauge", true}, {"snowgauge", false}, {"snowgauge-sandbox", true}} {
		programs[p] = sync.OnceValues(func() (string, error) {
			binary := filepath.Join(dir, fmt.Sprint(p.race), p.name)
			build := exec.Command("go", "build", fmt.Sprint("-race=", p.race), "-tags=minicore_disabled", "-o", binary, "../../../cmd/"+p.name)
			if output, err := build.CombinedOutput(); err != nil {
				return "", fmt.Errorf("build %s: %w\n%s", p.name, err, output)
			}
			return binary, nil
		})
	}
	m.Run()
}

func builtProgram(t testing.TB, p buildTarget) string {
	t.Helper()
	path, err := programs[p]()
	testkit.NoError(t, err)
	return path
}

func snowgaugeBinary(t testing.TB) string { return builtProgram(t, buildTarget{"snowgauge", true}) }

func sandboxBinary(t testing.TB) string {
	return builtProgram(t, buildTarget{"snowgauge-sandbox", true})
}

// plainSnowgaugeBinary lacks the race detector, which multiplies both time and memory.
func plainSnowgaugeBinary(t testing.TB) string {
	return builtProgram(t, buildTarget{"snowgauge", false})
}
