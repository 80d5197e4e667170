package report

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
)

// scope differs between two configs in which a report's name may mean different things.
func (a *Account) scope() string {
	return fmt.Sprint(a.Connection.Identifier.Host, " ", a.Config.Table)
}

// loadPlan returns the config's items and the stored rows. db may be nil.
func (a *Account) loadPlan(ctx context.Context, db *sql.DB) (*plan, error) {
	p := &plan{Account: a, entries: map[string]*entry{}, outcomes: map[string]outcome{}, unsaved: map[string]bool{}, unsavedOutcomes: map[string]bool{}}
	if db != nil {
		if err := p.load(ctx, db); err != nil {
			return nil, fmt.Errorf("read the stored reports of account %q: %w", a.Name, err)
		}
	}
	for i := range a.Config.Items {
		p.define(a.Config.defineItem(&a.Config.Items[i]), a.Clock.Now())
	}
	for name, e := range p.entries {
		if e.definition == nil {
			p.remove(name)
		}
	}
	return p, nil
}

func (p *plan) load(ctx context.Context, db *sql.DB) error {
	err := db.QueryRowContext(ctx, "SELECT ledger FROM report_accounts WHERE account = ? AND scope = ?", p.Name, p.scope()).Scan(asJSON{&p.ledger})
	if errors.Is(err, sql.ErrNoRows) {
		p.replacesAll = true
		return nil
	} else if err != nil {
		return err
	}
	err = p.eachStored(ctx, db, "SELECT report, content, progress FROM report_plans WHERE account = ?", func(rows *sql.Rows) error {
		var name string
		var content *rowContent
		e := &entry{}
		if err := rows.Scan(&name, asJSON{&content}, asJSON{&e.progress}); err != nil {
			return err
		}
		if p.entries[name] = e; content != nil {
			p.define(p.Config.defineRow(*content), p.Clock.Now()) // by today's config, which may refuse it
		}
		return nil
	})
	return errors.Join(err, p.loadOutcomes(ctx, db))
}

// loadOutcomes picks up what `report run` has stored meanwhile.
func (p *plan) loadOutcomes(ctx context.Context, db *sql.DB) error {
	return p.eachStored(ctx, db, "SELECT report, outcome FROM report_outcomes WHERE account = ?", func(rows *sql.Rows) error {
		var name string
		var o outcome
		if err := rows.Scan(&name, asJSON{&o}); err != nil {
			return err
		}
		if !p.unsavedOutcomes[name] {
			p.outcomes[name] = o
		}
		return nil
	})
}

func (p *plan) eachStored(ctx context.Context, db *sql.DB, query string, each func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query, p.Name)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// save stores what has changed, in one transaction.
func (p *plan) save(ctx context.Context, db *sql.DB) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, append([]any{p.Name}, args...)...)
		}
	}
	if p.replacesAll {
		exec("DELETE FROM report_plans WHERE account = ?")
		exec("DELETE FROM report_outcomes WHERE account = ?")
	}
	exec("REPLACE INTO report_accounts VALUES (?, ?, ?)", p.scope(), asJSON{p.ledger})
	for name := range p.unsavedOutcomes {
		exec(replaceOutcome, name, asJSON{p.outcomes[name]})
	}
	for name := range p.unsaved {
		if e := p.entries[name]; e != nil {
			exec("REPLACE INTO report_plans VALUES (?, ?, ?, ?)", name, asJSON{e.row}, asJSON{e.progress})
		} else {
			exec("DELETE FROM report_plans WHERE account = ? AND report = ?", name)
			exec("DELETE FROM report_outcomes WHERE account = ? AND report = ?", name)
		}
	}
	if err == nil {
		err = tx.Commit()
	}
	if err == nil {
		p.replacesAll = false
		clear(p.unsaved)
		clear(p.unsavedOutcomes)
	}
	return err
}

const replaceOutcome = "REPLACE INTO report_outcomes VALUES (?, ?, ?)"

// asJSON is a column that holds its value as JSON. To scan into it, the value is a pointer.
type asJSON struct{ value any }

// Scan implements sql.Scanner.
func (j asJSON) Scan(stored any) error {
	return json.Unmarshal(fmt.Appendf(nil, "%s", stored), j.value)
}

// Value implements driver.Valuer.
func (j asJSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}
