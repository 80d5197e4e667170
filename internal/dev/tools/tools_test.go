package tools_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

const (
	module        = "github.com/prometheus/alertmanager"
	version       = "v0.31.1"
	workingSource = `package main; func main() { print("pinned") }`
)

// useProxy leaves the real go command alone on PATH, and has it download from a
// loopback proxy into an empty module cache. It returns the folder on PATH.
func useProxy(t *testing.T, proxy http.Handler) string {
	t.Helper()
	goCommand, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if err := os.Symlink(goCommand, filepath.Join(bin, "go")); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"PATH": bin, "GOPROXY": server.URL, "GONOPROXY": "none", "GOSUMDB": "off",
		"GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw", "GOTOOLCHAIN": "local",
	} {
		t.Setenv(name, value)
	}
	return bin
}

// tinyRelease serves a module with Alertmanager's name and version that builds in a moment.
func tinyRelease(t *testing.T, source string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if path.Dir(r.URL.Path) != "/"+module+"/@v" {
			http.NotFound(w, r)
			return
		}
		switch path.Base(r.URL.Path) {
		case "list":
			fmt.Fprintln(w, version)
		case version + ".info":
			fmt.Fprintf(w, `{"Version":%q}`, version)
		case version + ".mod":
			fmt.Fprintln(w, "module", module)
		case version + ".zip":
			archive := zip.NewWriter(w)
			defer archive.Close()
			for _, program := range []string{"alertmanager", "amtool"} {
				file, err := archive.Create(module + "@" + version + "/cmd/" + program + "/main.go")
				if err != nil {
					t.Error(err)
					return
				}
				fmt.Fprintln(file, source)
			}
		default:
			http.NotFound(w, r)
		}
	}
}

func wantPinnedProgram(t *testing.T, program string, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
		return
	}
	if out, err := exec.Command(program).CombinedOutput(); err != nil || string(out) != "pinned" {
		t.Errorf("%s printed %q, %v; want the program that the proxy serves", program, out, err)
	}
}

func TestAProgramOnPathIsNotBuilt(t *testing.T) {
	bin := useProxy(t, http.NotFoundHandler())
	want := filepath.Join(bin, "promtool")
	if err := os.WriteFile(want, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	if got, err := tools.Find(t.Context(), t.TempDir(), tools.Promtool, io.Discard); got != want || err != nil {
		t.Errorf("Find = %q, %v; want %q", got, err, want)
	}
}

func TestConcurrentCallersShareOneBuild(t *testing.T) {
	useProxy(t, tinyRelease(t, workingSource))
	checkout := t.TempDir()
	programs := []string{tools.Alertmanager, tools.Amtool, tools.Alertmanager, tools.Amtool}
	progress := make([]strings.Builder, len(programs))
	var callers sync.WaitGroup
	for i, program := range programs {
		callers.Go(func() {
			found, err := tools.Find(t.Context(), checkout, program, &progress[i])
			wantPinnedProgram(t, found, err)
		})
	}
	callers.Wait()

	builds := 0
	for i := range progress {
		builds += strings.Count(progress[i].String(), "Building alertmanager v0.31.1")
	}
	if builds != 1 {
		t.Errorf("%d builds were announced, want 1", builds)
	}

	t.Setenv("PATH", "") // Without a go command, only the earlier build can answer.
	found, err := tools.Find(t.Context(), checkout, tools.Amtool, io.Discard)
	wantPinnedProgram(t, found, err)
}

func TestAnInterruptedBuildIsEndedAndLaterRedone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	hungUp := make(chan struct{})
	var first sync.Once
	useProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".zip") {
			first.Do(func() {
				interrupt()
				<-r.Context().Done()
				close(hungUp)
			})
		}
		if r.Context().Err() == nil {
			tinyRelease(t, workingSource)(w, r)
		}
	}))
	checkout := t.TempDir()

	if _, err := tools.Find(ctx, checkout, tools.Amtool, io.Discard); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted Find returned %v, want context.Canceled", err)
	}
	<-hungUp // The go command is gone.

	// A build that is killed outright also leaves its half-written results.
	scratch := filepath.Join(checkout, ".tools", "alertmanager-"+version, ".partial")
	if err := errors.Join(os.Mkdir(scratch, 0o755), os.WriteFile(filepath.Join(scratch, "amtool"), []byte("cut"), 0o755)); err != nil {
		t.Fatal(err)
	}
	found, err := tools.Find(t.Context(), checkout, tools.Amtool, io.Discard)
	wantPinnedProgram(t, found, err)
}

func TestAFailedBuildQuotesTheCompiler(t *testing.T) {
	useProxy(t, tinyRelease(t, `package main; func main() { missing() }`))
	_, err := tools.Find(t.Context(), t.TempDir(), tools.Alertmanager, io.Discard)
	for _, want := range []string{"alertmanager is not on PATH", "undefined: missing"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to contain %q", err, want)
		}
	}
}
