# Reads that succeed, and yet leave something unwatched.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: SnowgaugeMonitorUnseen lasts as long as its gauge is 1
    interval: 1m
    input_series:
      - {series: 'snowflake_resource_monitor_unseen{account="prod", monitor="MAIN", job="snowgauge", instance="a"}', values: '0 1x16 0'}
    alert_rule_test:
      - {eval_time: 15m, alertname: SnowgaugeMonitorUnseen, exp_alerts: []}
      - eval_time: 16m
        alertname: SnowgaugeMonitorUnseen
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, monitor: MAIN}
            exp_annotations:
              summary: A Snowflake resource monitor is out of sight.
              runbook_url: ''
              description: 'snowgauge''s role may not see resource monitor MAIN in account prod, so nothing warns you before it suspends its warehouses. Have an account administrator grant that role MONITOR ON RESOURCE MONITOR "MAIN".'
      - {eval_time: 18m, alertname: SnowgaugeMonitorUnseen, exp_alerts: []}

  - name: SnowgaugeCreditsStalled lasts as long as its gauge is 1
    interval: 1m
    input_series:
      - {series: 'snowgauge_credits_view_stalled{account="prod", job="snowgauge", instance="a"}', values: '0 1x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowgaugeCreditsStalled, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowgaugeCreditsStalled
        exp_alerts:
          - exp_labels: {severity: critical, account: prod}
            exp_annotations:
              summary: Snowflake has stopped reporting credits.
              runbook_url: ''
              description: 'Warehouses have run in account prod, but METERING_DAILY_HISTORY has no credits for them, so the day''s spending reads as 0 and no threshold can be breached. Watch the spending in Snowsight meanwhile. Query that view as snowgauge''s role, and ask Snowflake''s support if its rows have stopped.'
      - {eval_time: 3m, alertname: SnowgaugeCreditsStalled, exp_alerts: []}

  - name: SnowgaugeThresholdsEmpty lasts as long as its gauge is 1
    interval: 1m
    input_series:
      - {series: 'snowgauge_thresholds_table_empty{account="prod", job="snowgauge", instance="a"}', values: '0 1x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowgaugeThresholdsEmpty, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowgaugeThresholdsEmpty
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: A table of thresholds has lost its rows.
              runbook_url: ''
              description: 'A table of thresholds or burn limits in account prod is empty. snowgauge goes on with the last ones that it read there. Put the rows back, or take the table out of the config. "snowgauge check" names it.'
      - {eval_time: 3m, alertname: SnowgaugeThresholdsEmpty, exp_alerts: []}

  - name: SnowgaugeGaugeTruncated lasts as long as its gauge is 1
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_truncated{account="prod", collector="orders", job="snowgauge", instance="a"}', values: '0 1x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowgaugeGaugeTruncated, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowgaugeGaugeTruncated
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: orders}
            exp_annotations:
              summary: A gauge has more rows than snowgauge exports.
              runbook_url: ''
              description: 'The query of gauge orders in account prod returns more rows than its max_series, so some are left out, and raise no alert of yours. Group its rows in the query, or raise max_series.'
      - {eval_time: 3m, alertname: SnowgaugeGaugeTruncated, exp_alerts: []}
