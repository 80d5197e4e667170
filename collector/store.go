package collector

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/snowgauge/snowgauge/internal/state"
)

// store keeps one account's ledger and snapshot. Each row carries a fingerprint of
// the settings it belongs to, so one account's values are never served as another's.
type store struct {
	db      *sql.DB
	account *Account
}

// status is how a source's reads have gone.
type status struct {
	Success bool `json:"success"`
	// ReadAt is the start of the last burst or poll in which it succeeded.
	ReadAt   time.Time     `json:"read_at"`
	Duration time.Duration `json:"duration"`
	// Problem and Hint explain the last read, if it failed.
	Problem string `json:"problem,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (st store) fingerprint(variant string) string {
	return digest(append(st.account.Identity(), variant)...)
}

// accountRow names a table with one JSON value for each account, and that value's column.
type accountRow struct{ table, column string }

var (
	ledgerRow  = accountRow{"collector_accounts", "ledger"}
	refusalRow = accountRow{"collector_refusals", "refusal"}
)

// load leaves into as it is if nothing was stored.
func (st store) load(ctx context.Context, row accountRow, into any) error {
	return state.Load(ctx, st.db, into, "SELECT "+row.column+" FROM "+row.table+" WHERE account = ? AND fingerprint = ?", st.account.Name, st.fingerprint(""))
}

func (st store) save(ctx context.Context, row accountRow, value any) error {
	_, err := st.db.ExecContext(ctx, "INSERT OR REPLACE INTO "+row.table+" (account, fingerprint, "+row.column+") VALUES (?, ?, ?)",
		st.account.Name, st.fingerprint(""), state.JSON(value))
	return err
}

// loadSource returns the zero reading if none was stored.
func (st store) loadSource(ctx context.Context, s source) (read reading, err error) {
	var storedData []byte
	err = st.db.QueryRowContext(ctx, "SELECT status, data FROM collector_sources WHERE account = ? AND source = ? AND fingerprint = ?",
		st.account.Name, s.name, st.fingerprint(s.variant)).Scan(state.JSON(&read.status), &storedData)
	if errors.Is(err, sql.ErrNoRows) {
		return read, nil
	}
	if err != nil {
		return read, err
	}
	read.values, err = s.decode(storedData)
	return read, err
}

func (st store) saveSource(ctx context.Context, s source, read reading) error {
	_, err := st.db.ExecContext(ctx, "INSERT OR REPLACE INTO collector_sources (account, source, fingerprint, status, data) VALUES (?, ?, ?, ?, ?)",
		st.account.Name, s.name, st.fingerprint(s.variant), state.JSON(read.status), state.JSON(read.values))
	return err
}
