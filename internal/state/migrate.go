package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
)

const migrationFiles = "migrations/*.sql"

// migrate writes nothing to a file that is damaged or from a newer release.
// SQLite's user_version holds the number of migrations that have been applied.
func migrate(ctx context.Context, db *sql.DB, path string, steps fs.FS) error {
	names, err := fs.Glob(steps, migrationFiles)
	if err != nil {
		return err
	}
	version, err := usableVersion(ctx, db, path, len(names))
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	if version == len(names) {
		return nil
	}
	if version > 0 {
		if err := backUp(ctx, db, backupPath(path, version)); err != nil {
			return fmt.Errorf("save a copy before migrating: %w", err)
		}
	}
	return apply(ctx, db, steps, names, version)
}

func usableVersion(ctx context.Context, db *sql.DB, path string, newest int) (int, error) {
	version, err := inspect(ctx, db)
	if err != nil {
		return 0, fmt.Errorf("%w; if the file is damaged, restore it from a backup, or move it away to start afresh", err)
	}
	if version > newest {
		return 0, fmt.Errorf("it has format %d, from a newer snowgauge, and this one reads up to %d; upgrade, or restore %s", version, newest, backupPath(path, newest))
	}
	return version, nil
}

// checkBeforeRecovery refuses an unusable file that has a write-ahead log, as after a kill.
// A connection that may write would merge that into the file, even if it only reads.
func checkBeforeRecovery(ctx context.Context, path string, steps fs.FS) error {
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	names, err := fs.Glob(steps, migrationFiles)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", address(path, url.Values{"mode": {"ro"}, "_pragma": {busyTimeout}}))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = usableVersion(ctx, db, path, len(names))
	return err
}

// isCurrent reports whether the file needs no migration. Whatever else is wrong with it, migrate explains.
func isCurrent(ctx context.Context, db *sql.DB, steps fs.FS) bool {
	names, globErr := fs.Glob(steps, migrationFiles)
	version, err := inspect(ctx, db)
	return globErr == nil && err == nil && version == len(names)
}

func inspect(ctx context.Context, db *sql.DB) (version int, err error) {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, fmt.Errorf("SQLite's check found %q", verdict)
	}
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if version < 0 {
		return 0, fmt.Errorf("it claims format %d", version)
	}
	return version, err
}

func backupPath(path string, version int) string {
	return fmt.Sprintf("%s.format-%d", path, version)
}

func backUp(ctx context.Context, db *sql.DB, path string) error {
	if err := createOwnerOnly(path, os.O_TRUNC); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "VACUUM INTO ?", path)
	return err
}

// apply runs the migrations after version in one transaction, so a failure leaves the old format.
func apply(ctx context.Context, db *sql.DB, steps fs.FS, names []string, version int) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	for _, name := range names[version:] {
		script, err := fs.ReadFile(steps, name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(names))); err != nil {
		return err
	}
	return tx.Commit()
}
