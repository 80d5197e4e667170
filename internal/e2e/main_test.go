// Package e2e_test runs the built binary as users do.
package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// programs holds the binaries, each built with the race detector when a test first asks for it.
var programs = map[string]func() (string, error){}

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
	for _, name := range []string{"snowgauge", "snowgauge-sandbox"} {
		programs[name] = sync.OnceValues(func() (string, error) {
			binary := filepath.Join(dir, name)
			if output, err := exec.Command("go", "build", "-race", "-tags", "minicore_disabled", "-o", binary, "../../cmd/"+name).CombinedOutput(); err != nil {
				return "", fmt.Errorf("build %s: %w\n%s", name, err, output)
			}
			return binary, nil
		})
	}
	m.Run()
}

func builtProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := programs[name]()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func snowgaugeBinary(t testing.TB) string { return builtProgram(t, "snowgauge") }

func sandboxBinary(t testing.TB) string { return builtProgram(t, "snowgauge-sandbox") }
