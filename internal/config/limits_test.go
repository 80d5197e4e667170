package config_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

type anyFile struct {
	file
	Open []struct {
		Others config.Foreign `yaml:",inline"`
	} `yaml:"open"`
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func mergesThatDouble(levels int) string {
	text := "items:\n- &m0 {user: a}\n"
	for i := range levels {
		text += fmt.Sprintf("- &m%d {<<: [*m%d, *m%[2]d]}\n", i+1, i)
	}
	return text
}

// costlyFiles are each within the limit on size. want is a part of the first error.
var costlyFiles = []struct{ name, text, want string }{
	{"repeated keys", "items:\n- user: a\n" + strings.Repeat("  user: abc\n", 8000), `line 3: mapping key "user" already defined at line 2`},
	{"repeated keys to the limit", "{" + strings.Repeat("a: 1,", 200_000) + "}", `mapping key "a" already defined`},
	{"unknown keys under aliases", "items:\n- &a {" + numbered(1000, "k%d: 1,") + "}\n" + strings.Repeat("- *a\n", 1000), "items[0].k0: unknown key"},
	{"a long value under aliases", "items:\n- &a {user: " + strings.Repeat("x", 500_000) + "}\n" + strings.Repeat("- *a\n", 50_000), "limit of 8 MiB"},
	{"a long key under aliases", "items:\n- &a\n  ? " + strings.Repeat("x", 500_000) + "\n  : 1\n" + strings.Repeat("- *a\n", 50_000), "unknown key"},
	{"a long list", "items: [" + strings.Repeat("a,", 500_000) + "]", `items[0]: must hold "key: value" pairs`},
	{"merges that double", mergesThatDouble(30), "limit of 100000 values"},
	{"a merge of itself", "items:\n- &a {<<: *a}", "holds an alias of itself"},
	{"a list in itself", "open:\n- k: &a [*a]", "holds an alias of itself"},
	{"lists of lists", "open:\n- a: &a [" + strings.Repeat("1,", 1000) + "]\n  b: &b [" + strings.Repeat("*a,", 1000) + "]", "limit of 100000 values"},
}

func TestACostlyFileGivesItsFirstFewErrors(t *testing.T) {
	for _, c := range costlyFiles {
		_, err := testkit.LoadConfig[anyFile](t, c.text)
		lines := strings.Split(fmt.Sprint(err), "\n")
		if !strings.Contains(lines[0], c.want) || len(lines) > 21 || len(fmt.Sprint(err)) > 16<<10 {
			t.Errorf("%s: got %d lines: %.600v\nwant %s", c.name, len(lines), err, c.want)
		}
	}
}

// BenchmarkCostlyFiles reports time as a ratio to a valid file of 96 KB, and all memory that a load allocates.
func BenchmarkCostlyFiles(b *testing.B) {
	load := func(b *testing.B, text string) (each time.Duration) {
		path := testkit.WriteFile(b, b.TempDir(), "c.yml", text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for b.Loop() {
			_ = config.Load(path, &anyFile{}) // the test above looks at it
		}
		runtime.ReadMemStats(&after)
		allocated := float64(after.TotalAlloc-before.TotalAlloc) / float64(b.N) / (1 << 20)
		if b.ReportMetric(allocated, "MiB/op"); allocated > 200 {
			b.Errorf("a load allocates %.0f MiB, and the budget is 200", allocated)
		}
		return b.Elapsed() / time.Duration(b.N)
	}
	var valid time.Duration
	b.Run("valid", func(b *testing.B) { valid = load(b, "items:\n"+strings.Repeat("- user: abc\n", 8000)) })
	for _, c := range costlyFiles {
		b.Run(c.name, func(b *testing.B) { b.ReportMetric(float64(load(b, c.text))/float64(valid), "x-valid") })
	}
}
