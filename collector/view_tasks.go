package collector

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/web"
)

const (
	// tasksScan is how far back each read looks.
	tasksScan = 7 * 24 * time.Hour
	// taskHistoryKept is how long Snowflake keeps a task's runs.
	taskHistoryKept = 365 * 24 * time.Hour
	// taskListLag is well beyond the time that TASKS takes to list a new task.
	taskListLag = 6 * time.Hour
	// maxTaskNames keeps taskListSQL within Snowflake's limit on a list.
	maxTaskNames = 10_000

	succeededColumn = "SUCCEEDED_AT"
	lastRunColumn   = "LAST_RUN_AT"
)

const taskListSQL = `SELECT TASK_DATABASE, TASK_SCHEMA, TASK_NAME, MAX(IFF(DELETED IS NULL, 1, 0)) AS IS_THERE
FROM SNOWFLAKE.ACCOUNT_USAGE.TASKS
WHERE TASK_NAME IN ({names})
GROUP BY TASK_DATABASE, TASK_SCHEMA, TASK_NAME`

var tasksUnlisted = newDesc("snowflake_tasks_failing_unlisted",
	"Failing tasks that are summed as (other), once for each step that their number has reached."+cachedHelp, "team", "step")

// Only a task without a failure, whose success an earlier read has seen, cannot be one that is remembered as failing.
// Every other comes back by its name. FAILING is settled afterwards.
func tasksView() view {
	labels := []string{"database", "schema", "task", "team"}
	return view{
		name: "tasks", needs: usageViewer, interval: time.Hour,
		sql: `SELECT DATABASE_NAME, SCHEMA_NAME, NAME,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'SUCCEEDED', 1, 0)) AS SUCCEEDED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'FAILED', 1, 0)) AS FAILED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'CANCELLED', 1, 0)) AS CANCELED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'SKIPPED', 1, 0)) AS SKIPPED_RUNS,
  0 AS FAILING,
  MAX(IFF(COMPLETED_TIME >= {168h ago}, COMPLETED_TIME, NULL)) AS LAST_RUN_AT,
  MAX(IFF(OUTCOME = 'FAILED', COMPLETED_TIME, NULL)) AS FAILED_AT,
  MAX(IFF(OUTCOME = 'SUCCEEDED', COMPLETED_TIME, NULL)) AS SUCCEEDED_AT,
  SUM(IFF(OUTCOME = 'SUCCEEDED' AND COMPLETED_TIME < CAST(? AS TIMESTAMP_LTZ), 1, 0)) AS SEEN_SUCCESSES
FROM (
  SELECT DATABASE_NAME, SCHEMA_NAME, NAME, COMPLETED_TIME, IFF(UPPER(STATE) LIKE 'FAILED%', 'FAILED', UPPER(STATE)) AS OUTCOME
  FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY
  WHERE COMPLETED_TIME >= CAST(? AS TIMESTAMP_LTZ)
)
GROUP BY DATABASE_NAME, SCHEMA_NAME, NAME`,
		labels: []string{"DATABASE_NAME", "SCHEMA_NAME", "NAME"}, database: "DATABASE_NAME",
		measures: append(
			byKind(newDesc("snowflake_task_runs_24h", "Runs of a task that ended"+windowHelp, append(labels, "state")...),
				"_RUNS", "succeeded", "failed", "canceled", "skipped"),
			measure{column: failingColumn, desc: newDesc("snowflake_task_failing",
				"Whether the task has failed, and has neither succeeded nor been dropped since."+cachedHelp, labels...)},
			measure{column: lastRunColumn, desc: newDesc("snowflake_task_last_run_timestamp_seconds",
				"When the task's latest run of the last 7 days ended."+cachedHelp, labels...)}),
		top: 25, rankBy: []string{"FAILED_RUNS", "SUCCEEDED_RUNS"},
		keepIf: "FAILED_AT IS NOT NULL OR SEEN_SUCCESSES = 0", unexported: []string{failedColumn, succeededColumn, "SEEN_SUCCESSES"},
	}
}

// tasks remembers the failing tasks, so that only one read has to scan more than a week.
type tasks struct {
	viewRows
	// HasLookedBack says that the year before the first read has been dealt with.
	HasLookedBack bool `json:"looked_back"`
	// ListProblem is why TASKS could not be read.
	ListProblem string `json:"list_problem,omitempty"`
}

func tasksCollector(v view) collector {
	s := v.failuresCollector(tasksUnlisted)
	s.decode = decodeRowsAnd[tasks]
	s.read = func(ctx context.Context, session *snowflake.Session, now time.Time, before snapshot) (any, error) {
		return readTasks(ctx, session, v, now, before)
	}
	s.shortfall = func(s snapshot) string {
		if problem := valuesOf[tasks](s, v.name).ListProblem; problem != "" {
			return "a failing task that is dropped will go on failing, since the list of tasks cannot be read: " + problem
		}
		return ""
	}
	return s
}

func readTasks(ctx context.Context, session *snowflake.Session, v view, now time.Time, before snapshot) (tasks, error) {
	last, seenUntil := valuesOf[tasks](before, v.name), rereadFrom(before[v.name], now)
	from, looksBack := seenUntil, !last.HasLookedBack && last.ListProblem == ""
	if looksBack {
		from = now.Add(-taskHistoryKept)
	}
	rows, err := scanTasks(ctx, session, v, now, seenUntil, from)
	if err != nil {
		return tasks{}, err
	}
	rows, earlier := v.carryFailures(rows, last.Rows)
	var failed []labeled
	for _, row := range rows {
		if settleTask(row.Values, earlier[row.object()]); row.isFailing() {
			failed = append(failed, row)
		}
	}

	result := tasks{HasLookedBack: last.HasLookedBack || looksBack}
	if len(failed) > 0 || (last.ListProblem != "" && !last.HasLookedBack) {
		if err := clearDropped(ctx, session, failed, now); err != nil {
			result.ListProblem, result.HasLookedBack = fault.Redact(err).Error(), last.HasLookedBack
			clearDoubtful(failed, earlier, now)
		}
	}
	result.Rows = slices.DeleteFunc(rows, func(row labeled) bool {
		return !row.isFailing() && row.Values[lastRunColumn] == 0 && !v.isRemainder(row)
	})
	v.chooseListed(result.Rows, earlier)
	return result, nil
}

// scanTasks reads at least a week. A longer scan gets half of the time, so that it cannot keep a large account from being read at all.
func scanTasks(ctx context.Context, session *snowflake.Session, v view, now, seenUntil, from time.Time) ([]labeled, error) {
	weekAgo := now.Truncate(time.Minute).Add(-tasksScan)
	if deadline, _ := ctx.Deadline(); from.Before(weekAgo) {
		half, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
		if rows, err := v.query(half, session, now, seenUntil, from); fault.From(err).Reason != snowflake.ReasonTimeout {
			return rows, err
		}
	}
	return v.query(ctx, session, now, seenUntil, weekAgo)
}

// settleTask finds whether a task has succeeded since its latest failure, which the scan may no longer reach.
func settleTask(task map[string]float64, was labeled) {
	if was.isFailing() {
		task[failedColumn] = max(task[failedColumn], was.Values[failedColumn])
	}
	task[failingColumn] = web.BoolGauge(task[failedColumn] > 0 && task[failedColumn] >= task[succeededColumn])
}

// clearDropped ends the failure of each task that was dropped, or whose schema or database has another name now.
// TASKS then has it only elsewhere. One that it has nowhere goes on failing.
func clearDropped(ctx context.Context, session *snowflake.Session, failed []labeled, now time.Time) error {
	names := map[string]bool{"": true} // a list cannot be empty
	for _, row := range failed[:min(len(failed), maxTaskNames)] {
		names[row.Labels[2]] = true
	}
	query := snowflake.Query{SQL: strings.Replace(taskListSQL, "{names}", "?"+strings.Repeat(", ?", len(names)-1), 1), Needs: []string{objectViewer}}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		query.Args = append(query.Args, name)
	}
	isThere, isAnywhere := map[string]bool{}, map[string]bool{}
	err := session.Query(ctx, query, func(row snowflake.Row) error {
		there, err := row.Number("IS_THERE")
		isThere[keyOf([]string{labelOf(row, "TASK_DATABASE"), labelOf(row, "TASK_SCHEMA"), labelOf(row, "TASK_NAME")})] = there > 0
		isAnywhere[labelOf(row, "TASK_NAME")] = true
		return err
	})
	if err != nil {
		return err
	}
	for _, row := range failed {
		there, isListed := isThere[row.object()]
		hasMoved := isAnywhere[row.Labels[2]] && row.Values[failedColumn] < float64(now.Add(-taskListLag).Unix())
		if !there && (isListed || hasMoved) {
			row.Values[failingColumn] = 0
		}
	}
	return nil
}

// clearDoubtful stands in for clearDropped. It lets a task fail only if it did before, or if its failure is new.
// Otherwise a role that cannot read TASKS would be alerted of every task that was dropped in the last year.
func clearDoubtful(failed []labeled, earlier map[string]labeled, now time.Time) {
	for _, row := range failed {
		was := earlier[row.object()]
		if !was.isFailing() && row.Values[failedColumn] <= max(was.Values[failedColumn], float64(now.Add(-tasksScan).Unix())) {
			row.Values[failingColumn] = 0
		}
	}
}
