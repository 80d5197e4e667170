# Reports and query-log ingestion. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a report fires once its retries have failed, and resolves when its row is switched off
    interval: 1m
    input_series:
      - {series: 'snowgauge_report_success{account="prod", report="row-7", job="snowgauge", instance="a"}', values: '1x4 0x19 stale'}
      - {series: 'snowgauge_report_success{account="prod", report="retried", job="snowgauge", instance="a"}', values: '1x4 0x10 1x15'}
    alert_rule_test:
      - {eval_time: 19m, alertname: SnowgaugeReportFailed, exp_alerts: []}
      - eval_time: 20m
        alertname: SnowgaugeReportFailed
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, report: row-7}
            exp_annotations:
              <<: &SnowgaugeReportFailed
                summary: A scheduled report failed.
                runbook_url: ''
              description: 'Report row-7 of account prod failed or was refused. Run "snowgauge report list" for the reason. Mend it, and send the report with "snowgauge report run".'
      - {eval_time: 25m, alertname: SnowgaugeReportFailed, exp_alerts: []}

  - name: a report that another instance on the table has sent is well
    interval: 1m
    input_series:
      - {series: 'snowgauge_report_success{account="prod", report="row-7", job="snowgauge", instance="a"}', values: '0x90'}
      - {series: 'snowgauge_report_next_run_timestamp_seconds{account="prod", report="row-7", job="snowgauge", instance="a"}', values: '60x90'}
      - {series: 'snowgauge_report_success{account="prod", report="row-7", job="snowgauge", instance="b"}', values: '1x90'}
      - {series: 'snowgauge_report_next_run_timestamp_seconds{account="prod", report="row-7", job="snowgauge", instance="b"}', values: '86460x90'}
    promql_expr_test:
      - {eval_time: 90m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeReportFailed", alertstate="firing"}[1w])', exp_samples: []}
      - {eval_time: 90m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeReportOverdue", alertstate="firing"}[1w])', exp_samples: []}

  - name: a slot that is not done fires after 75 minutes, and resolves when it is
    interval: 1m
    input_series:
      - {series: 'snowgauge_report_next_run_timestamp_seconds{account="prod", report="row-7", job="snowgauge", instance="a"}', values: '600x89 87000'}
    alert_rule_test:
      - {eval_time: 85m, alertname: SnowgaugeReportOverdue, exp_alerts: []}
      - eval_time: 86m
        alertname: SnowgaugeReportOverdue
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, report: row-7}
            exp_annotations:
              <<: &SnowgaugeReportOverdue
                summary: A scheduled report is overdue.
                runbook_url: ''
              description: 'Report row-7 of account prod was due at 1970-01-01 00:10 UTC, and has been neither sent nor given up. Look in Snowsight''s query history for a report that is still running or queued.'
      - {eval_time: 90m, alertname: SnowgaugeReportOverdue, exp_alerts: []}

  - name: slots that are missed in a long stop, and made up for on return, raise nothing
    interval: 1m
    input_series:
      - {series: 'snowgauge_report_next_run_timestamp_seconds{account="prod", report="row-7", job="snowgauge", instance="a"}', values: '600x4 stale _x234 600x9 87000x10'}
      - {series: 'snowgauge_qli_due_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '600x4 stale _x234 600x9 87000x10'}
    promql_expr_test:
      - {eval_time: 260m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeReportOverdue", alertstate="firing"}[1w])', exp_samples: []}
      - {eval_time: 260m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeIngestionBehind", alertstate="firing"}[1w])', exp_samples: []}

  - name: a failed job fires after its retry, and gives way to a partial one and then to none
    interval: 1m
    input_series:
      - {series: 'snowgauge_qli_last_job_status{account="prod", status="failed", job="snowgauge", instance="a"}', values: '0x4 1x19 0x10'}
      - {series: 'snowgauge_qli_last_job_status{account="prod", status="partial", job="snowgauge", instance="a"}', values: '0x24 1x4 0x5'}
      - {series: 'snowgauge_qli_last_job_status{account="prod", status="succeeded", job="snowgauge", instance="a"}', values: '0x29 1x5'}
      - {series: 'snowgauge_qli_last_job_status{account="retried", status="failed", job="snowgauge", instance="a"}', values: '1x5 0x30'}
    alert_rule_test:
      - {eval_time: 19m, alertname: SnowgaugeIngestionFailed, exp_alerts: []}
      - {eval_time: 20m, alertname: SnowgaugeIngestionPartial, exp_alerts: []}
      - eval_time: 20m
        alertname: SnowgaugeIngestionFailed
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &SnowgaugeIngestionFailed
                summary: Query-log ingestion failed.
                runbook_url: ''
              description: 'The last job that ingested the query log of account prod failed. Run "snowgauge qli jobs", which lists the jobs, and gives the errors of each.'
      - {eval_time: 25m, alertname: SnowgaugeIngestionFailed, exp_alerts: []}
      - eval_time: 25m
        alertname: SnowgaugeIngestionPartial
        exp_alerts:
          - exp_labels: {severity: info, account: prod}
            exp_annotations:
              <<: &SnowgaugeIngestionPartial
                summary: Query-log ingestion skipped some rows.
                runbook_url: ''
              description: 'The last job that ingested the query log of account prod left out rows that it could not read. Run "snowgauge qli jobs", which lists the jobs, and gives the errors of each.'
      - {eval_time: 30m, alertname: SnowgaugeIngestionPartial, exp_alerts: []}

  - name: ingestion is behind 3 hours and 15 minutes after its slot, and a quarterly one is not
    interval: 1m
    input_series:
      - {series: 'snowgauge_qli_due_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '600x209 43800'}
      - {series: 'snowgauge_qli_due_timestamp_seconds{account="quarterly", job="snowgauge", instance="a"}', values: '7776000x210'}
      - {series: 'snowgauge_qli_reached_timestamp_seconds{account="quarterly", job="snowgauge", instance="a"}', values: '0x210'}
    alert_rule_test:
      - {eval_time: 205m, alertname: SnowgaugeIngestionBehind, exp_alerts: []}
      - eval_time: 206m
        alertname: SnowgaugeIngestionBehind
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &SnowgaugeIngestionBehind
                summary: Query-log ingestion is falling behind.
                runbook_url: ''
              description: 'Ingestion of the query log of account prod has not finished the run that was due at 1970-01-01 00:10 UTC. Run "snowgauge qli jobs", which lists the jobs, and gives the errors of each.'
      - {eval_time: 210m, alertname: SnowgaugeIngestionBehind, exp_alerts: []}
