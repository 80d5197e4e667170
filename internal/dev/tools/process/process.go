// Package process runs child programs so that none outlives its parent.
package process

import (
	"context"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// gracePeriod is how long a child may take to obey SIGTERM before it is killed.
const gracePeriod = 10 * time.Second

// Command prepares a program for Run. It gets a process group of its own, so a
// terminal's Ctrl-C reaches only the parent, which then ends ctx. That way a
// child that exits while ctx is live has always failed.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = groupAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = gracePeriod
	return cmd
}

// Run runs a Command to its end, and then kills whatever it had started.
func Run(cmd *exec.Cmd) error {
	// Linux ties the parent-death signal to the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Fails when the group is already empty.
	return err
}
