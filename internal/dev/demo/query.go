package demo

import (
	_ "embed"
	"os"
	"path/filepath"
)

//go:embed query.html
var queryPage []byte

// writeQueryPage gives alerts' Source links somewhere to lead. A Prometheus that is built from its Go module has no
// web UI in it, and serves the one in its working directory. A released one never looks there.
func (w Workspace) writeQueryPage() error {
	dir := filepath.Join(w.Examples(), "static", "mantine-ui")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "index.html"), queryPage, 0o600)
}
