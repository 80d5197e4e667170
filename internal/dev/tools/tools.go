// Package tools provides the real Prometheus and Alertmanager programs that the
// demo and the tests run beside snowgauge.
package tools

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
)

// The programs that Find knows.
const (
	Prometheus   = "prometheus"
	Promtool     = "promtool"
	Alertmanager = "alertmanager"
	Amtool       = "amtool"
)

// release is a pinned module version. Its programs share most of their
// packages, so they are built together.
type release struct {
	name     string
	version  string
	tags     string
	programs []string
	coldTime string // on two cores with empty Go caches
}

func releases() []release {
	return []release{
		// v0.35 cannot be built from its module, which lacks the web UI's files.
		{name: "alertmanager", version: "v0.31.1", programs: []string{Alertmanager, Amtool}, coldTime: "a minute or two"},
		// The tag leaves out the cloud SDKs of service discovery, most of the build.
		{name: "prometheus", version: "v0.316.0", tags: "remove_all_sd", programs: []string{Prometheus, Promtool}, coldTime: "about five minutes"},
	}
}

// Find returns the absolute path of a program: the one on PATH, or else the
// pinned version in checkout's .tools folder, which it builds on first use while
// reporting to progress. Any number of processes may call it at once.
func Find(ctx context.Context, checkout, program string, progress io.Writer) (string, error) {
	all := releases()
	i := slices.IndexFunc(all, func(r release) bool { return slices.Contains(r.programs, program) })
	if i < 0 {
		return "", fmt.Errorf("%q is not a program of Prometheus or Alertmanager", program)
	}
	if path, err := exec.LookPath(program); err == nil {
		return filepath.Abs(path)
	}

	r := all[i]
	dir, err := filepath.Abs(filepath.Join(checkout, ".tools", r.name+"-"+r.version))
	if err != nil {
		return "", err
	}
	if err := r.install(ctx, dir, progress); err != nil {
		return "", fmt.Errorf("%s is not on PATH, and building %s failed: %w", program, r.version, err)
	}
	return filepath.Join(dir, program), nil
}
