package report

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/snowgauge/snowgauge/internal/state"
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
	err := db.QueryRowContext(ctx, "SELECT ledger FROM report_accounts WHERE account = ? AND scope = ?", p.Name, p.scope()).Scan(state.JSON(&p.ledger))
	if errors.Is(err, sql.ErrNoRows) {
		p.replacesAll = true
		return nil
	} else if err != nil {
		return err
	}
	err = state.Each(ctx, db, func(rows *sql.Rows) error {
		var name string
		var content *rowContent
		e := &entry{}
		if err := rows.Scan(&name, state.JSON(&content), state.JSON(&e.progress)); err != nil {
			return err
		}
		if p.entries[name] = e; content != nil {
			p.define(p.Config.defineRow(*content), p.Clock.Now()) // by today's config, which may refuse it
		}
		return nil
	}, "SELECT report, content, progress FROM report_plans WHERE account = ?", p.Name)
	return errors.Join(err, p.loadOutcomes(ctx, db))
}

// loadOutcomes picks up what `report run` has stored meanwhile.
func (p *plan) loadOutcomes(ctx context.Context, db *sql.DB) error {
	return state.Each(ctx, db, func(rows *sql.Rows) error {
		var name string
		var o outcome
		if err := rows.Scan(&name, state.JSON(&o)); err != nil {
			return err
		}
		if !p.unsavedOutcomes[name] {
			p.outcomes[name] = o
		}
		return nil
	}, "SELECT report, outcome FROM report_outcomes WHERE account = ?", p.Name)
}

// save stores what has changed, in one transaction.
func (p *plan) save(ctx context.Context, db *sql.DB) error {
	err := state.Update(context.WithoutCancel(ctx), db, func(tx *state.Tx) {
		exec := func(query string, args ...any) { tx.Exec(query, append([]any{p.Name}, args...)...) }
		if p.replacesAll {
			exec("DELETE FROM report_plans WHERE account = ?")
			exec("DELETE FROM report_outcomes WHERE account = ?")
		}
		exec("REPLACE INTO report_accounts VALUES (?, ?, ?)", p.scope(), state.JSON(p.ledger))
		for name := range p.unsavedOutcomes {
			exec(replaceOutcome, name, state.JSON(p.outcomes[name]))
		}
		for name := range p.unsaved {
			if e := p.entries[name]; e != nil {
				exec("REPLACE INTO report_plans VALUES (?, ?, ?, ?)", name, state.JSON(e.row), state.JSON(e.progress))
			} else {
				exec("DELETE FROM report_plans WHERE account = ? AND report = ?", name)
				exec("DELETE FROM report_outcomes WHERE account = ? AND report = ?", name)
			}
		}
	})
	if err == nil {
		p.replacesAll = false
		clear(p.unsaved)
		clear(p.unsavedOutcomes)
	}
	return err
}

const replaceOutcome = "REPLACE INTO report_outcomes VALUES (?, ?, ?)"
