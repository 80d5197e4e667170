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

// WorkFilter is met by work that meets any of its limits.
type WorkFilter struct {
	// FailedMS is the least that a failure ran on average, going by the failures' share of the credits.
	FailedMS         int64
	RemoteSpillBytes int64
	// CreditsOfRun is the least that a query of a known pattern cost on average.
	CreditsOfRun float64
}

// NotableWork returns the work of some days that cost credits and meets a filter.
func (v *View) NotableWork(dates []time.Time, f WorkFilter) []DatedWork {
	args := []any{f.FailedMS, f.RemoteSpillBytes, f.CreditsOfRun, v.account.name, v.account.source}
	for _, date := range dates {
		args = append(args, date.Format(time.DateOnly))
	}
	return rowsOf(v, func(w *DatedWork) []any {
		return []any{
			(*unixTime)(&w.Date), &w.Warehouse, &w.Workload, &w.User, &w.Role, &w.Pattern, &w.Credits, &w.FailedCredits,
			&w.Queries, &w.Failures, &w.ExecutionMS, &w.RemoteSpillBytes,
		}
	}, `SELECT unixepoch(date), warehouse, workload, user, role, pattern, credits, failed_credits,
			queries, failures, execution_ms, remote_spill_bytes
		FROM days CROSS JOIN work ON day = id
		WHERE credits > 0 AND (failed_credits > 0 AND execution_ms * failed_credits >= ? * failures * credits
			OR remote_spill_bytes >= ? OR pattern <> '' AND credits >= ? * queries)
			AND account = ? AND source = ? AND date IN (NULL`+strings.Repeat(", ?", len(dates))+")", args...)
}
