package state

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"sync"
)

// Records holds one account's values of one kind, by name. They are read from memory, and never wait for the disk.
type Records[T any] struct {
	db            *sql.DB
	kind, account string
	// disk is held while the rows are read or written.
	disk sync.Mutex

	mu      sync.Mutex
	values  map[string]T
	unsaved map[string]bool
}

// LoadRecords reads what is stored.
func LoadRecords[T any](ctx context.Context, db *sql.DB, kind, account string) (*Records[T], error) {
	r := &Records[T]{db: db, kind: kind, account: account, values: map[string]T{}, unsaved: map[string]bool{}}
	return r, r.Refresh(ctx)
}

// Refresh picks up what another process has stored.
func (r *Records[T]) Refresh(ctx context.Context) error {
	r.disk.Lock()
	defer r.disk.Unlock()
	stored := map[string]T{}
	err := Each(ctx, r.db, func(rows *sql.Rows) error {
		var name string
		var value T
		err := rows.Scan(&name, JSON(&value))
		stored[name] = value
		return err
	}, "SELECT name, value FROM records WHERE kind = ? AND account = ?", r.kind, r.account)
	if err != nil {
		return fmt.Errorf("read the stored %s of account %q: %w", r.kind, r.account, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(stored, func(name string, _ T) bool { return r.unsaved[name] })
	maps.Copy(r.values, stored)
	return nil
}

// Get returns the zero value for an unknown name.
func (r *Records[T]) Get(name string) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.values[name]
}

// All returns a copy.
func (r *Records[T]) All() map[string]T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.values)
}

// Update changes a value in memory, and returns it. change must replace a slice or map in it, and not edit one.
func (r *Records[T]) Update(name string, change func(*T)) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	value := r.values[name]
	change(&value)
	r.values[name], r.unsaved[name] = value, true
	return value
}

// Keep deletes the other values from memory.
func (r *Records[T]) Keep(isKept func(name string, value T) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, value := range r.values {
		if !isKept(name, value) {
			delete(r.values, name)
			r.unsaved[name] = true
		}
	}
}

// Save stores the changes in one transaction, even once ctx is done. If that fails, the next call tries them again.
func (r *Records[T]) Save(ctx context.Context) error {
	r.disk.Lock()
	defer r.disk.Unlock()
	r.mu.Lock()
	unsaved, values := r.unsaved, map[string]T{}
	for name := range unsaved {
		if value, exists := r.values[name]; exists {
			values[name] = value
		}
	}
	r.unsaved = map[string]bool{}
	r.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}

	err := Update(context.WithoutCancel(ctx), r.db, func(tx *Tx) {
		for name := range unsaved {
			if value, exists := values[name]; exists {
				tx.Exec("REPLACE INTO records VALUES (?, ?, ?, ?)", r.kind, r.account, name, JSON(value))
			} else {
				tx.Exec("DELETE FROM records WHERE kind = ? AND account = ? AND name = ?", r.kind, r.account, name)
			}
		}
	})
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		maps.Copy(r.unsaved, unsaved)
	}
	return err
}
