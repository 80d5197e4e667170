package routing_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestTheExampleTemplatesAreTheEmbeddedOnes(t *testing.T) {
	read := func(dir string) map[string]string {
		files := map[string]string{}
		for _, path := range testkit.Must(filepath.Glob(dir + "/*.tmpl")) {
			files[filepath.Base(path)] = string(testkit.Must(os.ReadFile(path)))
		}
		return files
	}
	embedded := read("templates")
	if diff := cmp.Diff(embedded, read("../../examples/templates")); diff != "" || len(embedded) == 0 {
		t.Errorf("examples/templates is out of date: run `make examples`\n%s", diff)
	}
}
