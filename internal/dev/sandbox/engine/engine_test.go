package engine_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/engine"
)

func TestEngineIsCutOffFromTheMachine(t *testing.T) {
	e, err := engine.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()

	path := filepath.Join(t.TempDir(), "rows.csv")
	_, err = e.Write(t.Context(), time.UTC, "COPY (SELECT 1) TO '"+path+"'")
	if _, statErr := os.Stat(path); err == nil || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("writing a file gave %v, and looking for it %v", err, statErr)
	}

	var got []any
	err = e.Query(t.Context(), time.UTC, `SELECT current_setting('autoinstall_known_extensions'),
		current_setting('autoload_known_extensions'), current_setting('temp_directory')`, func(rows *engine.Rows) error {
		return rows.Each(func(row []any) error {
			got = append(got, row...)
			return nil
		})
	})
	if diff := cmp.Diff([]any{false, false, ""}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
