package e2e_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox"
	"github.com/snowgauge/snowgauge/internal/sandbox/sandboxtest"
)

// sourcesPeakMiB reads a process's highest resident memory from Linux.
func sourcesPeakMiB(b *testing.B, e *exporter) float64 {
	status := cliRead(b, fmt.Sprintf("/proc/%d/status", e.process.Process.Pid))
	kib, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
	if err != nil {
		b.Fatal(err)
	}
	return kib / 1024
}

// sourcesWithoutRaceDetector has a benchmark run the binary that users do: the detector multiplies both time and memory.
func sourcesWithoutRaceDetector(b *testing.B) {
	binary, usual := filepath.Join(b.TempDir(), "snowgauge"), programs["snowgauge"]
	if output, err := exec.Command("go", "build", "-tags", "minicore_disabled", "-o", binary, "../../cmd/snowgauge").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	programs["snowgauge"] = func() (string, error) { return binary, nil }
	b.Cleanup(func() { programs["snowgauge"] = usual })
}

// BenchmarkSourcesScrapeOfALargeAccount scrapes the binary, with the default sources, on 200 warehouses,
// 50,000 tables and 5 million queries. Its baseline is the same on the demo's account.
func BenchmarkSourcesScrapeOfALargeAccount(b *testing.B) {
	sourcesWithoutRaceDetector(b)
	start := func(data string) *exporter {
		dir := b.TempDir()
		serveConfigure(b, dir, sandboxtest.Start(b, sandbox.Options{Data: data}), "")
		e := exporterStart(b, dir, nil)
		e.awaitBurst()
		if strings.Contains(e.log(), "level=error") {
			b.Fatal(e.log())
		}
		return e
	}
	demo, large := start("demo"), start("large")
	spent := map[*exporter]time.Duration{}
	for b.Loop() {
		for _, e := range []*exporter{demo, large} {
			began := time.Now()
			e.get("/metrics")
			spent[e] += time.Since(began)
		}
	}
	_, body := large.get("/metrics")
	b.ReportMetric(float64(len(large.scrape())), "series")
	b.ReportMetric(float64(len(body))/1e6, "MB/scrape")
	b.ReportMetric(spent[large].Seconds()*1000/float64(b.N), "ms/scrape")
	b.ReportMetric(sourcesPeakMiB(b, large), "peak-MiB")
	b.ReportMetric(float64(spent[large])/float64(spent[demo]), "time-large/demo")
	b.ReportMetric(sourcesPeakMiB(b, large)/sourcesPeakMiB(b, demo), "memory-large/demo")
}
