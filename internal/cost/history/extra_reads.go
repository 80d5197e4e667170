package history

import (
	"cmp"
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/state"
)

// ExtraRead says how one of the reads beside the days has gone.
type ExtraRead struct {
	Name, Settings string
	// ReadAt is when it last succeeded with these settings, and zero if never.
	ReadAt time.Time
	// Problem says why the latest attempt failed, and is empty if it did not.
	Problem string
}

// PutExtraRead replaces what is known of a read.
func (a *Account) PutExtraRead(ctx context.Context, r ExtraRead) error {
	return a.file.Update(ctx, func(tx *state.Tx) {
		tx.Exec("REPLACE INTO extra_reads VALUES (?, ?, ?, ?, ?, ?)", a.name, a.source, r.Name, r.Settings, max(r.ReadAt.Unix(), 0), r.Problem)
	})
}

// ExtraRead is zero for one that was never tried.
func (v *View) ExtraRead(name string) ExtraRead {
	read := cmp.Or(rowsOf(v, func(r *ExtraRead) []any { return []any{&r.Name, &r.Settings, (*unixTime)(&r.ReadAt), &r.Problem} },
		"SELECT name, settings, read_at, problem FROM extra_reads WHERE account = ? AND source = ? AND name = ?",
		v.account.name, v.account.source, name)...)
	if read.ReadAt.Unix() == 0 {
		read.ReadAt = time.Time{}
	}
	return read
}
