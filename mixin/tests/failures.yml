# Tasks, loads and logins that fail.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a task fires until it succeeds or leaves the top N, and the rest are counted
    interval: 1m
    input_series:
      - {series: 'snowflake_task_failing{account="prod", database="DB", schema="S", task="NIGHTLY", job="snowgauge", instance="a"}', values: '0 1x1 stale'}
      - {series: 'snowflake_task_failing{account="prod", database="(other)", schema="(other)", task="(other)", job="snowgauge", instance="a"}', values: '0x1 3 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeTasksFailing, exp_alerts: []}
      - eval_time: 2m
        alertname: SnowflakeTasksFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, database: DB, schema: S, task: NIGHTLY}
            exp_annotations:
              <<: &SnowflakeTasksFailing
                summary: A Snowflake task is failing.
                runbook_url: ''
              description: 'Task DB.S.NIGHTLY in account prod failed, with no success since. Read the error in Snowsight''s task history, and mend it. Then run the task, and resume it if Snowflake has suspended it.'
          - exp_labels: {severity: warning, account: prod, database: '(other)', schema: '(other)', task: '(other)'}
            exp_annotations:
              <<: *SnowflakeTasksFailing
              description: '3 other tasks in account prod failed, with no success since. Read the error in Snowsight''s task history, and mend it. Then run the task, and resume it if Snowflake has suspended it.'
      - {eval_time: 3m, alertname: SnowflakeTasksFailing, exp_alerts: []}

  - name: failed and partial files are added up, but not over replicas, and end with their series
    interval: 1m
    input_series:
      - {series: 'snowflake_load_files_24h{account="prod", database="DB", schema="S", table="ORDERS", status="loaded", job="snowgauge", instance="a"}', values: '50x3'}
      - {series: 'snowflake_load_files_24h{account="prod", database="DB", schema="S", table="ORDERS", status="skipped", job="snowgauge", instance="a"}', values: '7x3'}
      - {series: 'snowflake_load_files_24h{account="prod", database="DB", schema="S", table="ORDERS", status="failed", job="snowgauge", instance="a"}', values: '_ 2x1 stale'}
      - {series: 'snowflake_load_files_24h{account="prod", database="DB", schema="S", table="ORDERS", status="partial", job="snowgauge", instance="a"}', values: '_ 1x1 stale'}
      - {series: 'snowflake_load_files_24h{account="prod", database="DB", schema="S", table="ORDERS", status="failed", job="snowgauge", instance="b"}', values: '_ 2x1 stale'}
      - {series: 'snowflake_load_files_24h{account="prod", database="(other)", schema="(other)", table="(other)", status="failed", job="snowgauge", instance="a"}', values: '0 1x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeLoadsFailing, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeLoadsFailing
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, database: DB, schema: S, table: ORDERS}
            exp_annotations:
              <<: &SnowflakeLoadsFailing
                summary: Files are failing to load into Snowflake.
                runbook_url: ''
              description: '3 files failed to load, wholly or in part, into DB.S.ORDERS in account prod in the last 24 hours. Read the error in Snowsight''s copy history, mend the file or its format, and load it again.'
          - exp_labels: {severity: warning, account: prod, database: '(other)', schema: '(other)', table: '(other)'}
            exp_annotations:
              <<: *SnowflakeLoadsFailing
              description: '1 file failed to load, wholly or in part, into other tables in account prod in the last 24 hours. Read the error in Snowsight''s copy history, mend the file or its format, and load it again.'
      - {eval_time: 3m, alertname: SnowflakeLoadsFailing, exp_alerts: []}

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
