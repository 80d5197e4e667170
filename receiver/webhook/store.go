package webhook

import (
	"context"
	"database/sql"
	"time"

	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/state"
)

// threadLifetime is how long a message is remembered without news of its group, whose end may never be told.
const threadLifetime = 30 * 24 * time.Hour

// record is a group's last delivery.
type record struct {
	Content string    `json:"content"`
	At      time.Time `json:"at"`
	// Message is a bot's, until the group resolves. Firing has the Unix start of each alert in it, by fingerprint.
	Message slack.Posted     `json:"message,omitzero"`
	Firing  map[string]int64 `json:"firing,omitempty"`
}

// load returns the zero record for a group that is not known.
func load(ctx context.Context, db *sql.DB, group string, now time.Time) (record, error) {
	var r record
	err := state.Load(ctx, db, &r, "SELECT record FROM slack_groups WHERE id = ? AND expires_at >= ?", group, now.Unix())
	return r, err
}

// save also forgets what has expired.
func save(ctx context.Context, db *sql.DB, group string, r record) error {
	lifetime := copyWindow
	if r.Message.TS != "" {
		lifetime = threadLifetime
	}
	return state.Update(ctx, db, func(tx *state.Tx) {
		tx.Exec("REPLACE INTO slack_groups VALUES (?, ?, ?)", group, state.JSON(r), r.At.Add(lifetime).Unix())
		tx.Exec("DELETE FROM slack_groups WHERE expires_at < ?", r.At.Unix())
	})
}
