package history

import (
	"strings"
	"time"
)

// DatedWork is work with its day.
type DatedWork struct {
	Date time.Time
	Work
}

// WorkFilter is met by work that meets any of its three tests.
type WorkFilter struct {
	// FailedMS is the least that a failure ran on average, going by the failures' share of the credits.
	FailedMS         int64
	RemoteSpillBytes int64
	// Patterns is how many of the dearest patterns pass, with all their work, among those that
	// had Runs on a warehouse in the last seven of the days, for CreditsOfRun on average or Credits in all.
	Patterns, Runs        int
	CreditsOfRun, Credits float64
}

// NotableWork returns the work of some days, the oldest first, that cost credits and meets a filter.
func (v *View) NotableWork(dates []time.Time, f WorkFilter) []DatedWork {
	args := []any{v.account.name, v.account.source}
	for _, date := range dates {
		args = append(args, date.Format(time.DateOnly))
	}
	return rowsOf(v, func(w *DatedWork) []any {
		return []any{
			(*unixTime)(&w.Date), &w.Warehouse, &w.Workload, &w.User, &w.Role, &w.Pattern, &w.Credits, &w.FailedCredits,
			&w.Queries, &w.Failures, &w.ExecutionMS, &w.RemoteSpillBytes,
		}
	}, `WITH chosen AS MATERIALIZED (
			SELECT id, unixepoch(date) AS began FROM days
			WHERE account = ? AND source = ? AND date IN (NULL`+strings.Repeat(", ?", len(dates))+`) ORDER BY date
		), dearest AS MATERIALIZED (
			SELECT pattern || warehouse FROM work WHERE day IN (SELECT id FROM chosen ORDER BY began DESC LIMIT 7) AND pattern <> ''
			GROUP BY pattern, warehouse HAVING sum(queries) >= ? AND sum(credits) >= min(? * sum(queries), ?) ORDER BY sum(credits) DESC, 1 LIMIT ?
		)
		SELECT began, warehouse, workload, user, role, pattern, credits, failed_credits, queries, failures, execution_ms, remote_spill_bytes
		FROM chosen CROSS JOIN work ON day = id
		WHERE (failed_credits > 0 AND execution_ms * failed_credits >= ? * failures * credits
			OR remote_spill_bytes >= ? OR pattern <> '' AND pattern || warehouse IN dearest) AND credits > 0`,
		append(args, f.Runs, f.CreditsOfRun, f.Credits, f.Patterns, f.FailedMS, f.RemoteSpillBytes)...)
}
