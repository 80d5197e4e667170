// Package state opens the SQLite file in which snowgauge keeps what must survive a restart.
package state

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // registers the "sqlite" driver
)

const (
	fileName = "snowgauge.db"
	lockName = "serve.lock"

	busyTimeout = "busy_timeout(10000)"
)

// Each file is one format version, in order of name. A released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// DB is the state on a storage path.
type DB struct {
	*sql.DB
	lock *flock.Flock // not held by OpenBeside
}

// Open locks dir, creating it if need be, and brings its state up to the current format.
func Open(ctx context.Context, dir string) (*DB, error) {
	return open(ctx, dir, migrations)
}

// OpenBeside is Open for a command that may run while `serve` does. It takes the lock only to migrate.
func OpenBeside(ctx context.Context, dir string) (*DB, error) {
	return openBeside(ctx, dir, migrations)
}

// Exists reports whether dir holds any state, so that a command need not create it only to read it.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, fileName))
	return !errors.Is(err, fs.ErrNotExist)
}

func openBeside(ctx context.Context, dir string, steps fs.FS) (*DB, error) {
	if Exists(dir) {
		path := filepath.Join(dir, fileName)
		db, err := connect(ctx, path, steps)
		if err != nil {
			return nil, fmt.Errorf("open %s: %w", path, err)
		}
		if isCurrent(ctx, db, steps) {
			return &DB{DB: db, lock: flock.New(filepath.Join(dir, lockName))}, nil
		}
		if err := db.Close(); err != nil {
			return nil, err
		}
	}
	db, err := open(ctx, dir, steps)
	if err != nil {
		return nil, err
	}
	return db, db.lock.Unlock()
}

func open(ctx context.Context, dir string, steps fs.FS) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the storage path: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the storage path: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another snowgauge is using %s; stop it, or give this one its own --storage.path", dir)
	}
	path := filepath.Join(dir, fileName)
	db, err := connect(ctx, path, steps)
	if err == nil {
		if err = migrate(ctx, db, path, steps); err != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), lock.Unlock())
	}
	return &DB{DB: db, lock: lock}, nil
}

func connect(ctx context.Context, path string, steps fs.FS) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all. Its journals copy this file's mode.
	if err := createOwnerOnly(path, 0); err != nil {
		return nil, err
	}
	if err := checkBeforeRecovery(ctx, path, steps); err != nil {
		return nil, err
	}
	options := url.Values{"_pragma": {busyTimeout, "synchronous(FULL)"}, "_txlock": {"immediate"}}
	db, err := sql.Open("sqlite", address(path, options))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

func address(path string, options url.Values) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func createOwnerOnly(path string, flags int) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|flags, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the file and frees the storage path.
func (db *DB) Close() error {
	return errors.Join(db.DB.Close(), db.lock.Unlock())
}
