package qli

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// keptJobs is how many of an account's jobs stay in the table.
const keptJobs = 1000

// store is one account's part of the state.
type store struct {
	db      *sql.DB
	account string
}

func (s store) inTransaction(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// each runs a query whose first argument is the account.
func (s store) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.db.QueryContext(ctx, query, append([]any{s.account}, args...)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// load leaves into as it is if the account has no row.
func (s store) load(ctx context.Context, query string, into any) error {
	var text string
	if err := s.db.QueryRowContext(ctx, query, s.account).Scan(&text); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // cannot fail for this package's types, whose years have four digits
	return string(text)
}

func (s store) progress(ctx context.Context) (*progress, error) {
	p := &progress{Jobs: map[Status]int64{}}
	return p, s.load(ctx, "SELECT progress FROM qli_progress WHERE account = ?", p)
}

func (s store) ledger(ctx context.Context) (l ledger, err error) {
	err = s.load(ctx, "SELECT ledger FROM qli_slots WHERE account = ?", &l)
	return l, err
}

func (s store) saveLedger(ctx context.Context, l ledger) error {
	_, err := s.db.ExecContext(ctx, "REPLACE INTO qli_slots VALUES (?, ?)", s.account, asJSON(l))
	return err
}

// saveJob stores a job, which gets its ID the first time, with the progress and the skips that it has reported.
func (s store) saveJob(ctx context.Context, job *Job, p *progress, skips []string) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) (err error) {
		exec := func(query string, args ...any) {
			if err == nil {
				_, err = tx.ExecContext(ctx, query, append([]any{s.account}, args...)...)
			}
		}
		if job.ID == 0 {
			err = tx.QueryRowContext(ctx, "INSERT INTO qli_jobs (account, is_running, job) VALUES (?, 1, '') RETURNING id", s.account).Scan(&job.ID)
			exec("DELETE FROM qli_jobs WHERE account = ?1 AND id <= (SELECT id FROM qli_jobs WHERE account = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)", keptJobs)
			exec("DELETE FROM qli_skips WHERE account = ? AND job NOT IN (SELECT id FROM qli_jobs)")
		}
		exec("UPDATE qli_jobs SET is_running = ?2, job = ?3 WHERE account = ?1 AND id = ?4", job.Status == Running, asJSON(job), job.ID)
		exec("REPLACE INTO qli_progress VALUES (?, ?)", asJSON(p))
		for _, fingerprint := range skips {
			exec("REPLACE INTO qli_skips VALUES (?, ?, ?)", fingerprint, job.ID)
		}
		return err
	})
}

// jobs returns the newest jobs that meet a condition.
func (s store) jobs(ctx context.Context, limit int, condition string, args ...any) ([]Job, error) {
	jobs := []Job{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		var text string
		if err := rows.Scan(&text); err != nil {
			return err
		}
		jobs = append(jobs, Job{})
		return json.Unmarshal([]byte(text), &jobs[len(jobs)-1])
	}, "SELECT job FROM qli_jobs WHERE account = ? AND "+condition+" ORDER BY id DESC LIMIT ?", append(args, limit)...)
	return jobs, err
}

// reportedSkips returns the job that reported each fingerprint.
func (s store) reportedSkips(ctx context.Context) (map[string]int64, error) {
	reported := map[string]int64{}
	return reported, s.each(ctx, func(rows *sql.Rows) error {
		var fingerprint string
		var job int64
		err := rows.Scan(&fingerprint, &job)
		reported[fingerprint] = job
		return err
	}, "SELECT fingerprint, job FROM qli_skips WHERE account = ?")
}

// countedFiles returns the rows of those listed files that have not changed since they were counted.
func (s store) countedFiles(ctx context.Context, listed listing) (map[hour]int64, error) {
	counted := map[hour]int64{}
	return counted, s.each(ctx, func(rows *sql.Rows) error {
		var h hour
		var stamp string
		var count int64
		err := rows.Scan(&h, &stamp, &count)
		if listed[h] == stamp {
			counted[h] = count
		}
		return err
	}, "SELECT hour, stamp, row_count FROM qli_files WHERE account = ?")
}

// saveFiles notes the rows of files, and forgets all that are not listed.
func (s store) saveFiles(ctx context.Context, listed listing, counted map[hour]int64) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		for h, count := range counted {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO qli_files VALUES (?, ?, ?, ?)", s.account, h, listed[h], count); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "DELETE FROM qli_files WHERE account = ? AND hour NOT IN (SELECT value FROM json_each(?))",
			s.account, asJSON(append([]hour{}, listed.hours()...)))
		return err
	})
}

// newestFile returns the Unix epoch if there is none.
func (s store) newestFile(ctx context.Context) (time.Time, error) {
	var newest hour
	err := s.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(hour), 0) FROM qli_files WHERE account = ?", s.account).Scan(&newest)
	return newest.start(), err
}
