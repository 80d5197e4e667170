package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/snowgauge/snowgauge/internal/dev/tools/process"
)

const (
	lockRetryInterval = 200 * time.Millisecond
	progressInterval  = 10 * time.Second
)

// install makes sure that dir holds the release's programs. They are built
// elsewhere and moved in whole, so an interrupted build leaves no half-written
// program to be found later.
func (r release) install(ctx context.Context, dir string, progress io.Writer) error {
	if r.installed(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}

	lock := flock.New(filepath.Join(dir, ".lock"))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(progress, "Waiting for another process that is building %s %s.\n", r.name, r.version)
		_, err = lock.TryLockContext(ctx, lockRetryInterval)
	}
	if err != nil || r.installed(dir) {
		return err
	}

	// The name is fixed so that the next build clears up after one that was killed.
	scratch := filepath.Join(dir, ".partial")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := r.build(ctx, scratch, progress); err != nil {
		return err
	}
	for _, program := range r.programs {
		if err := os.Rename(filepath.Join(scratch, program), filepath.Join(dir, program)); err != nil {
			return err
		}
	}
	return nil
}

func (r release) installed(dir string) bool {
	for _, program := range r.programs {
		if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
			return false
		}
	}
	return true
}

// build runs `go install` with dir for both its results and its temporary files.
func (r release) build(ctx context.Context, dir string, progress io.Writer) error {
	args := []string{"install", "-v", "-tags=" + r.tags}
	for _, program := range r.programs {
		args = append(args, fmt.Sprintf("github.com/prometheus/%s/cmd/%s@%s", r.name, program, r.version))
	}
	var output buildOutput
	cmd := process.Command(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+dir, "GOTMPDIR="+dir)
	cmd.Stderr = &output

	fmt.Fprintf(progress, "Building %s %s into %s, once. With empty Go caches this takes %s.\n",
		r.name, r.version, filepath.Dir(dir), r.coldTime)
	started := time.Now()
	done := make(chan error, 1)
	go func() { done <- process.Run(cmd) }()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			fmt.Fprintf(progress, "  %s, after %s: %s\n", r.name, time.Since(started).Round(time.Second), output.counts())
		case err := <-done:
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil {
				return fmt.Errorf("go install: %w\n%s", err, output.complaints())
			}
			fmt.Fprintf(progress, "Built %s in %s.\n", r.name, time.Since(started).Round(time.Second))
			return nil
		}
	}
}
