package webhook

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/snowgauge/snowgauge/internal/slack"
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
	var text []byte
	var r record
	err := db.QueryRowContext(ctx, "SELECT record FROM slack_groups WHERE id = ? AND expires_at >= ?", group, now.Unix()).Scan(&text)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return r, err
}

// save also forgets what has expired.
func save(ctx context.Context, db *sql.DB, group string, r record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	lifetime := copyWindow
	if r.Message.TS != "" {
		lifetime = threadLifetime
	}
	if _, err := db.ExecContext(ctx, "REPLACE INTO slack_groups VALUES (?, ?, ?)", group, string(text), r.At.Add(lifetime).Unix()); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "DELETE FROM slack_groups WHERE expires_at < ?", r.At.Unix())
	return err
}
