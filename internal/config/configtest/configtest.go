// Package configtest lets tests state their settings as users do.
package configtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/snowgauge/snowgauge/internal/config"
)

// Write saves a file in dir and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Load reads text as the file snowgauge.yml in a new directory.
func Load[T any](t testing.TB, text string) (T, error) {
	t.Helper()
	var settings T
	err := config.Load(Write(t, t.TempDir(), "snowgauge.yml", text), &settings)
	return settings, err
}

// MustLoad is Load for text that has to be valid.
func MustLoad[T any](t testing.TB, text string) T {
	t.Helper()
	settings, err := Load[T](t, text)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}
