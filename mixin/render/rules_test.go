package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/peers"
)

func promtool(t *testing.T, args ...string) {
	t.Helper()
	program, err := peers.Find(t.Context(), "../..", peers.Promtool, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// read also tells Go's test cache that the result depends on the file.
func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func scenarioFiles(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob("../tests/*.yml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no scenarios: %v", err)
	}
	return files
}

func TestDistIsCurrent(t *testing.T) {
	dir := t.TempDir()
	if err := write("../mixin.libsonnet", dir); err != nil {
		t.Fatal(err)
	}
	if read(t, filepath.Join(dir, "alerts.yml")) != read(t, "../dist/alerts.yml") {
		t.Error("mixin/dist/alerts.yml is out of date: run `make mixin`")
	}
}

func TestPromtoolAcceptsTheRules(t *testing.T) {
	promtool(t, "check", "rules", "--lint=all", "--lint-fatal", "../dist/alerts.yml")
}

func TestScenarios(t *testing.T) {
	for _, file := range scenarioFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			promtool(t, "test", "rules", file)
		})
	}
}

// The scenarios in testdata contradict the default of every setting.
func TestEverySettingTakesEffect(t *testing.T) {
	dir := t.TempDir()
	if err := write("testdata/tuned.libsonnet", dir); err != nil {
		t.Fatal(err)
	}
	if rules := read(t, filepath.Join(dir, "alerts.yml")); strings.Contains(rules, `job="snowgauge"`) || strings.Contains(rules, `job=\"snowgauge\"`) {
		t.Errorf("the default selector is still in the rules:\n%s", rules)
	}
	scenarios := filepath.Join(dir, "tuned.yml")
	if err := os.WriteFile(scenarios, []byte(read(t, "testdata/tuned.yml")), 0o600); err != nil {
		t.Fatal(err)
	}
	promtool(t, "test", "rules", scenarios)
}

func TestABadSettingIsNamed(t *testing.T) {
	err := write("testdata/percent.libsonnet", t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "creditsNearThresholdRatio must be") {
		t.Errorf("error = %v, want one that names the setting", err)
	}
}
