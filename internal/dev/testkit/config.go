package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/snowgauge/snowgauge/internal/config"
)

// WriteFile saves a file in dir and returns its path.
func WriteFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// LoadConfig reads text as the file snowgauge.yml in a new directory.
func LoadConfig[T any](t testing.TB, text string) (T, error) {
	t.Helper()
	var settings T
	err := config.Load(WriteFile(t, t.TempDir(), "snowgauge.yml", text), &settings)
	return settings, err
}

// MustLoadConfig is LoadConfig for text that has to be valid.
func MustLoadConfig[T any](t testing.TB, text string) T {
	t.Helper()
	settings, err := LoadConfig[T](t, text)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}
