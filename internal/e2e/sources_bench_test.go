package e2e_test

import (
	"fmt"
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

// BenchmarkSourcesScrapeOfALargeAccount scrapes the binary, with the default sources, on 200 warehouses,
// 50,000 tables and 5 million queries. Its baseline is the same on the demo's account.
func BenchmarkSourcesScrapeOfALargeAccount(b *testing.B) {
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
