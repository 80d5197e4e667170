# Tasks, loads and logins that fail.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a task is its owner's alert until it succeeds or is dropped
    interval: 1m
    input_series:
      - {series: 'snowflake_task_failing{account="prod", database="DB", schema="S", task="NIGHTLY", team="t1", job="snowgauge", instance="a"}', values: '0 1x1 stale'}
      - {series: 'snowflake_task_failing{account="prod", database="(other)", schema="(other)", task="(other)", team="unassigned", job="snowgauge", instance="a"}', values: '0x3'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeTasksFailing, exp_alerts: []}
      - eval_time: 2m
        alertname: SnowflakeTasksFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, team: t1, database: DB, schema: S, task: NIGHTLY}
            exp_annotations:
              summary: A Snowflake task is failing.
              runbook_url: ''
              description: 'Task DB.S.NIGHTLY in account prod failed, with no success since. Read the error in Snowsight''s task history, and mend it. Then run the task, and resume it if Snowflake has suspended it.'
      - {eval_time: 3m, alertname: SnowflakeTasksFailing, exp_alerts: []}

  - name: failed files are not added up over replicas
    interval: 1m
    input_series:
      - {series: 'snowflake_load_recent_failed_files{account="prod", database="DB", schema="S", table="ORDERS", team="t1", job="snowgauge", instance="a"}', values: '0 3x1 0'}
      - {series: 'snowflake_load_recent_failed_files{account="prod", database="DB", schema="S", table="ORDERS", team="t1", job="snowgauge", instance="b"}', values: '0 2x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeLoadsFailing, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeLoadsFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, team: t1, database: DB, schema: S, table: ORDERS}
            exp_annotations:
              summary: Files are failing to load into Snowflake.
              runbook_url: ''
              description: '3 files failed to load, wholly or in part, into DB.S.ORDERS in account prod. Read the error in Snowsight''s copy history, mend the file or its format, and load it again.'
      - {eval_time: 3m, alertname: SnowflakeLoadsFailing, exp_alerts: []}

  - name: failures past the cap are told, and again as they grow
    interval: 1m
    input_series:
      - {series: 'snowflake_task_failing{account="prod", database="(other)", schema="(other)", task="(other)", team="t2", job="snowgauge", instance="a"}', values: '1x4 2x5'}
      - {series: 'snowflake_tasks_failing_unlisted{account="prod", team="t2", step="1", job="snowgauge", instance="a"}', values: '1x4 2x5'}
      - {series: 'snowflake_tasks_failing_unlisted{account="prod", team="t2", step="2", job="snowgauge", instance="a"}', values: '_x5 2x5'}
      - {series: 'snowflake_load_recent_failed_files{account="prod", database="(other)", schema="(other)", table="(other)", team="t2", job="snowgauge", instance="a"}', values: '70x10'}
      - {series: 'snowflake_loads_failing_unlisted{account="prod", team="t2", step="1", job="snowgauge", instance="a"}', values: '1x10'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeTasksFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, team: t2, step: '1'}
            exp_annotations:
              summary: A Snowflake task is failing.
              runbook_url: ''
              description: '1 more task, too many to list, in account prod failed, with no success since. Read the error in Snowsight''s task history, and mend it. Then run the task, and resume it if Snowflake has suspended it.'
      - eval_time: 0m
        alertname: SnowflakeLoadsFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, team: t2, step: '1'}
            exp_annotations:
              summary: Files are failing to load into Snowflake.
              runbook_url: ''
              description: 'Files failed to load into 1 more table, too many to list, in account prod. Read the error in Snowsight''s copy history, mend the file or its format, and load it again.'
    promql_expr_test:
      - eval_time: 10m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeTasksFailing"}[1w])) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}
          - {labels: '{step="2"}', value: 5}

  - name: logins need both the number and the share
    interval: 1m
    input_series:
      - {series: 'snowflake_logins_24h{account="prod", client_type="JDBC", result="failed", job="snowgauge", instance="a"}', values: '10 12'}
      - {series: 'snowflake_logins_24h{account="prod", client_type="ODBC", result="failed", job="snowgauge", instance="a"}', values: '9 8'}
      - {series: 'snowflake_logins_24h{account="prod", client_type="JDBC", result="succeeded", job="snowgauge", instance="a"}', values: '0 180'}
      - {series: 'snowflake_logins_24h{account="prod", client_type="(other)", result="failed", job="snowgauge", instance="b"}', values: '19 20'}
      - {series: 'snowflake_logins_24h{account="prod", client_type="JDBC", result="succeeded", job="snowgauge", instance="b"}', values: '0 180'}
      - {series: 'snowflake_logins_24h{account="busy", client_type="JDBC", result="failed", job="snowgauge", instance="a"}', values: '500x1'}
      - {series: 'snowflake_logins_24h{account="busy", client_type="JDBC", result="succeeded", job="snowgauge", instance="a"}', values: '90000x1'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeLoginsFailing, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeLoginsFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &SnowflakeLoginsFailing
                summary: Many logins to Snowflake are failing.
                runbook_url: ''
              description: '20 logins to account prod failed in the last 24 hours, at least 10% of all attempts. Look in LOGIN_HISTORY for the user and address: a job with an old key, or a matter for your security team.'
