package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// writeWhole gives a file its name only once write has succeeded. Until then, one that has the name stays as it is.
func writeWhole(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if found, err := os.Stat(path); err == nil && !found.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	// Unlike os.CreateTemp, this leaves it to the umask who may read it.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".snowgauge-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(draft.Name())
		if err = cmp.Or(write(draft), draft.Close()); err == nil {
			return os.Rename(draft.Name(), path)
		}
	}
	if failure, is := errors.AsType[*fs.PathError](err); is && (draft == nil || failure.Path == draft.Name()) {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
