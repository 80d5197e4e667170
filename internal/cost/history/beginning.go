package history

import (
	"cmp"
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/state"
)

// PutBeginning stores the account's first day with any credits.
func (a *Account) PutBeginning(ctx context.Context, date time.Time) error {
	return a.file.Update(ctx, func(tx *state.Tx) {
		tx.Exec("REPLACE INTO beginnings VALUES (?, ?, ?)", a.name, a.source, date.Format(time.DateOnly))
	})
}

// Beginning is the account's first day, before which nothing was spent. It is zero if unknown.
func (v *View) Beginning() time.Time {
	return cmp.Or(rowsOf(v, func(t *time.Time) []any { return []any{(*unixTime)(t)} },
		"SELECT unixepoch(date) FROM beginnings WHERE account = ? AND source = ?", v.account.name, v.account.source)...)
}
