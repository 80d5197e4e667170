// Package e2e_test runs the built binary as users do.
package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binaryVariable passes the path of the built snowgauge from TestMain to the tests.
const binaryVariable = "SNOWGAUGE_TEST_BINARY"

func TestMain(m *testing.M) {
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "snowgauge-e2e")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "snowgauge")
	if output, err := exec.Command("go", "build", "-race", "-tags", "minicore_disabled", "-o", binary, "../../cmd/snowgauge").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("build snowgauge: %w\n%s", err, output)
	}
	for name, value := range map[string]string{
		binaryVariable: binary,
		// A race ends the process, so that it fails the test that is running it.
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	} {
		if err := os.Setenv(name, value); err != nil {
			return 0, err
		}
	}
	return m.Run(), nil
}

// snowgaugeBinary returns the path of snowgauge, built with the race detector.
func snowgaugeBinary(t testing.TB) string {
	t.Helper()
	return os.Getenv(binaryVariable)
}
