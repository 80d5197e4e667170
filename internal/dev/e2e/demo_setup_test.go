package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// demoRun is one run of `snowgauge-sandbox demo`. Its folders may be changed until start.
type demoRun struct {
	t        *testing.T
	ports    demo.Ports
	checkout string // a copy of the files that the demo loads
	bin      string // all that is on its PATH
	temp     string

	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	// lifeline is a pipe that every descendant inherits: it ends when the last of them does.
	lifeline *os.File
}

func newDemoRun(t *testing.T) *demoRun {
	t.Helper()
	d := &demoRun{t: t, checkout: t.TempDir(), bin: t.TempDir(), temp: t.TempDir()}
	flags := d.ports.Flags()
	for i, port := range unusedPorts(t, len(flags)) {
		*flags[i].Port = port
	}
	for _, dir := range []string{"examples", "mixin/dist"} {
		d.check(os.CopyFS(filepath.Join(d.checkout, dir), os.DirFS(filepath.Join(checkoutDir, dir))))
	}
	return d
}

func (d *demoRun) check(err error) {
	d.t.Helper()
	testkit.NoError(d.t, err)
}

func (d *demoRun) putOnPath(name, script string) {
	d.t.Helper()
	// A file that is open for writing while a parallel test forks cannot be executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	d.check(os.WriteFile(filepath.Join(d.bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// withTools puts the real programs on PATH, each noting its process id beside itself.
func (d *demoRun) withTools(programs ...string) {
	d.t.Helper()
	for _, program := range programs {
		d.putOnPath(program, fmt.Sprintf(`echo $$ > "$0.pid"; exec '%s' "$@"`, toolPath(d.t, program)))
	}
}

func (d *demoRun) editExample(file, old, replacement string) {
	d.t.Helper()
	path := filepath.Join(d.checkout, "examples", file)
	content, err := os.ReadFile(path)
	d.check(err)
	if !strings.Contains(string(content), old) {
		d.t.Fatalf("%s has no %q", file, old)
	}
	d.check(os.WriteFile(path, []byte(strings.ReplaceAll(string(content), old, replacement)), 0o600))
}

func (d *demoRun) start(args ...string) {
	d.t.Helper()
	args = append([]string{"demo", "--checkout=" + d.checkout, "--snowgauge=" + snowgaugeBinary(d.t)}, args...)
	for _, flag := range d.ports.Flags() {
		args = append(args, fmt.Sprintf("--%s=%d", flag.Name, *flag.Port))
	}
	d.logPath = filepath.Join(d.t.TempDir(), "output")
	log, err := os.Create(d.logPath)
	d.check(err)
	defer log.Close()
	lifeline, inherited, err := os.Pipe()
	d.check(err)
	defer inherited.Close()

	d.lifeline, d.exited = lifeline, make(chan struct{})
	d.cmd = exec.Command(sandboxBinary(d.t), args...)
	d.cmd.Env = append(os.Environ(), "PATH="+d.bin, "TMPDIR="+d.temp)
	d.cmd.Stdout, d.cmd.Stderr, d.cmd.ExtraFiles = log, log, []*os.File{inherited}
	d.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell starts a job
	d.check(d.cmd.Start())
	go func() {
		defer close(d.exited)
		_ = d.cmd.Wait() // finish reads the status.
	}()
	d.t.Cleanup(func() {
		_ = d.cmd.Process.Signal(syscall.SIGTERM) // It has ended already, unless the test failed.
		<-d.exited
		lifeline.Close()
		if d.t.Failed() {
			d.t.Logf("the demo printed:\n%s", d.output())
		}
	})
}

func (d *demoRun) output() string {
	d.t.Helper()
	content, err := os.ReadFile(d.logPath)
	d.check(err)
	return string(content)
}

func (d *demoRun) hasExited() bool {
	select {
	case <-d.exited:
		return true
	default:
		return false
	}
}

func (d *demoRun) await(what string, holds func() bool) {
	d.t.Helper()
	testkit.Await(d.t, what, func() bool { return d.hasExited() || holds() })
	if d.hasExited() {
		d.t.Fatalf("the demo exited while %q was awaited", what)
	}
}

func (d *demoRun) awaitOutput(phrase string) {
	d.t.Helper()
	d.await(phrase, func() bool { return strings.Contains(d.output(), phrase) })
}

// awaitFile waits for a script on PATH to leave its mark.
func (d *demoRun) awaitFile(name string) {
	d.t.Helper()
	d.await(name, func() bool {
		_, err := os.Stat(filepath.Join(d.bin, name))
		return err == nil
	})
}

func (d *demoRun) get(url string) string {
	d.t.Helper()
	response, err := http.Get(url)
	d.check(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	d.check(err)
	return string(page)
}

// signal does what a terminal does: it signals the job's process group.
func (d *demoRun) signal(signal syscall.Signal) {
	d.t.Helper()
	d.check(syscall.Kill(-d.cmd.Process.Pid, signal))
}

// finish checks how the demo ends, and that it leaves no process or file behind.
func (d *demoRun) finish(status int, phrases ...string) {
	d.t.Helper()
	testkit.Await(d.t, "the demo to exit", d.hasExited)
	if got := d.cmd.ProcessState.ExitCode(); got != status {
		d.t.Errorf("exit status %d, want %d", got, status)
	}
	testkit.ExpectPhrases(d.t, d.output(), phrases...)

	d.check(d.lifeline.SetReadDeadline(time.Now().Add(testkit.Patience)))
	if _, err := io.ReadAll(d.lifeline); err != nil {
		d.t.Errorf("a process outlived the demo: %v", err)
	}
	left, err := filepath.Glob(filepath.Join(d.temp, "*"))
	if err != nil || len(left) > 0 {
		d.t.Errorf("temporary files were left: %v %v", left, err)
	}
}
