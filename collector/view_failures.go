package collector

import "time"

// A client reports its own type and version, so anybody who can reach the account can make up new ones.
func loginsView() view {
	return view{
		name: "logins", needs: securityViewer, interval: time.Hour,
		sql: `SELECT REPORTED_CLIENT_TYPE, REPORTED_CLIENT_VERSION,
  SUM(IFF(UPPER(IS_SUCCESS) = 'YES', 1, 0)) AS SUCCEEDED_LOGINS,
  SUM(IFF(UPPER(IS_SUCCESS) = 'YES', 0, 1)) AS FAILED_LOGINS
FROM SNOWFLAKE.ACCOUNT_USAGE.LOGIN_HISTORY
WHERE EVENT_TIMESTAMP >= {24h ago}
GROUP BY REPORTED_CLIENT_TYPE, REPORTED_CLIENT_VERSION`,
		labels:   []string{"REPORTED_CLIENT_TYPE", "REPORTED_CLIENT_VERSION"},
		measures: byKind(newDesc("snowflake_logins_24h", "Attempts to log in"+windowHelp, "client_type", "client_version", "result"), "_LOGINS", "succeeded", "failed"),
		top:      25, rankBy: []string{"FAILED_LOGINS", "SUCCEEDED_LOGINS"},
	}
}

// A failure counts for 25 hours, so that a daily task stays failing until the view shows its next run.
func tasksView() view {
	labels := []string{"database", "schema", "task"}
	return view{
		name: "tasks", needs: usageViewer, interval: time.Hour,
		sql: `SELECT DATABASE_NAME, SCHEMA_NAME, NAME,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'SUCCEEDED', 1, 0)) AS SUCCEEDED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'FAILED', 1, 0)) AS FAILED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'CANCELLED', 1, 0)) AS CANCELED_RUNS,
  SUM(IFF(COMPLETED_TIME >= {24h ago} AND OUTCOME = 'SKIPPED', 1, 0)) AS SKIPPED_RUNS,
  IFF(MAX(IFF(OUTCOME = 'FAILED', COMPLETED_TIME, NULL))
    >= COALESCE(MAX(IFF(OUTCOME = 'SUCCEEDED' AND COMPLETED_TIME >= {25h ago}, COMPLETED_TIME, NULL)), {25h ago}), 1, 0) AS FAILING,
  MAX(COMPLETED_TIME) AS LAST_RUN_AT
FROM (
  SELECT DATABASE_NAME, SCHEMA_NAME, NAME, COMPLETED_TIME, IFF(UPPER(STATE) LIKE 'FAILED%', 'FAILED', UPPER(STATE)) AS OUTCOME
  FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY
  WHERE COMPLETED_TIME >= {168h ago}
)
GROUP BY DATABASE_NAME, SCHEMA_NAME, NAME`,
		labels: []string{"DATABASE_NAME", "SCHEMA_NAME", "NAME"},
		measures: append(
			byKind(newDesc("snowflake_task_runs_24h", "Runs of a task that ended"+windowHelp, append(labels, "state")...), "_RUNS", "succeeded", "failed", "canceled", "skipped"),
			measure{column: "FAILING", desc: newDesc("snowflake_task_failing", "Whether the task failed in the last 25 hours and has not succeeded since."+cachedHelp, labels...)},
			measure{column: "LAST_RUN_AT", desc: newDesc("snowflake_task_last_run_timestamp_seconds", "When the task's latest run of the last 7 days ended."+cachedHelp, labels...)}),
		top: 25, rankBy: []string{"FAILING", "FAILED_RUNS", "SUCCEEDED_RUNS"},
	}
}

func loadsView() view {
	labels := []string{"database", "schema", "table"}
	return view{
		name: "loads", needs: usageViewer, interval: time.Hour,
		sql: `SELECT TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME,
  SUM(IFF(UPPER(STATUS) = 'LOADED', 1, 0)) AS LOADED_FILES,
  SUM(IFF(UPPER(STATUS) = 'LOAD FAILED', 1, 0)) AS FAILED_FILES,
  SUM(IFF(UPPER(STATUS) = 'PARTIALLY LOADED', 1, 0)) AS PARTIAL_FILES,
  SUM(IFF(UPPER(STATUS) = 'LOAD SKIPPED', 1, 0)) AS SKIPPED_FILES,
  SUM(ERROR_COUNT) AS ERROR_ROWS,
  MAX(IFF(UPPER(STATUS) IN ('LOAD FAILED', 'PARTIALLY LOADED'), LAST_LOAD_TIME, NULL)) AS LAST_FAILURE_AT
FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY
WHERE LAST_LOAD_TIME >= {24h ago}
GROUP BY TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME`,
		labels: []string{"TABLE_CATALOG_NAME", "TABLE_SCHEMA_NAME", "TABLE_NAME"},
		measures: append(
			byKind(newDesc("snowflake_load_files_24h", "Files that COPY and Snowpipe took"+windowHelp, append(labels, "status")...), "_FILES", "loaded", "failed", "partial", "skipped"),
			measure{column: "ERROR_ROWS", desc: newDesc("snowflake_load_errors_24h", "Rows with errors in the files taken"+windowHelp, labels...)},
			measure{column: "LAST_FAILURE_AT", desc: newDesc("snowflake_load_last_failure_timestamp_seconds", "When a file last failed or loaded in part"+windowHelp, labels...)}),
		top: 25, rankBy: []string{"FAILED_FILES + PARTIAL_FILES", "LOADED_FILES"},
	}
}
