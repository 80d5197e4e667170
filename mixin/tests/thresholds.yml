# Which usage is near or over its threshold, and what the alert then says.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: the warning starts at 80% and the breach strictly above 100%
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="a"}', values: '7.99 8 10 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x3 10.001'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x3'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x3'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeCreditsNearThreshold
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10'}
            exp_annotations:
              <<: &CreditsNearThreshold
                summary: A Snowflake service is close to its daily credit threshold.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                PIPE in account prod was billed 8.00 credits on 2026-03-01 (UTC), at least 80% of its daily threshold of 10. Look before it passes the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - {eval_time: 2m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}
      - eval_time: 3m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: &CreditsOverThreshold
                summary: A Snowflake service is over its daily credit threshold.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                PIPE in account prod was billed 10.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - eval_time: 3m
        alertname: SnowflakeCreditsNearThreshold
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10'}
            exp_annotations:
              <<: *CreditsNearThreshold
              description: |-
                PIPE in account prod was billed 10.00 credits on 2026-03-01 (UTC), at least 80% of its daily threshold of 10. Look before it passes the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: a threshold of 0 is breached by any use, and not by none or a refund
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="0", step="0", job="snowgauge", instance="a"}', values: '0 -0.5 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="0", step="1", job="snowgauge", instance="a"}', values: '_x2 0.002'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '0x2'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x2'}
    alert_rule_test:
      - {eval_time: 1m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}
      - {eval_time: 1m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}
      - eval_time: 2m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '0', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 0.0020 credits on 2026-03-01 (UTC), over its daily threshold of 0. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: usage without a threshold, a threshold without usage and other jobs raise nothing
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="AI_SERVICES", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '900'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="5", job="other", instance="a"}', values: '50'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '0'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="other", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="other", instance="a"}', values: '1'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}
      - {eval_time: 0m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}

  - name: each account and service is held to its own threshold
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="UNKNOWN", day="2026-03-01", threshold="11.5", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="dev", service_type="PIPE", day="2026-03-01", threshold="100", step="0", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="dev", service_type="UNKNOWN", day="2026-03-01", threshold="2", step="1", job="snowgauge", instance="a"}', values: '3'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="UNKNOWN", job="snowgauge", instance="a"}', values: '11.5'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="dev", service_type="PIPE", job="snowgauge", instance="a"}', values: '100'}
      - {series: 'snowflake_service_daily_threshold_credits{account="dev", service_type="UNKNOWN", job="snowgauge", instance="a"}', values: '2'}
      - {series: 'snowflake_day_info{account="dev", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
          - exp_labels: {severity: critical, account: prod, service_type: UNKNOWN, day: '2026-03-01', threshold: '11.5', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                UNKNOWN in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 11.5. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='UNKNOWN' --from=2026-03-01 --to=2026-03-01
          - exp_labels: {severity: critical, account: dev, service_type: UNKNOWN, day: '2026-03-01', threshold: '2', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                UNKNOWN in account dev was billed 3.00 credits on 2026-03-01 (UTC), over its daily threshold of 2. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='dev' --service='UNKNOWN' --from=2026-03-01 --to=2026-03-01

  - name: quotes and verbs in a name stay text
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="A\"B\\C %d <b>", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="A\"B\\C %d <b>", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: 'A"B\C %d <b>', day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                A"B\C %d <b> in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='A"B\C %d <b>' --from=2026-03-01 --to=2026-03-01

  - name: a raised threshold ends the breach an hour later
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="20", step="0", job="snowgauge", instance="a"}', values: '_x10 12x70'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x9 20x70'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x80'}
    alert_rule_test:
      - eval_time: 69m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - {eval_time: 71m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}

  - name: rejected rows are one alert per account, through a restart, until they are mended
    interval: 1m
    input_series:
      - {series: 'snowgauge_threshold_rows_rejected{account="prod", job="snowgauge", instance="a"}', values: '2x9 stale _x39 2x29 0x70'}
      - {series: 'snowgauge_threshold_rows_rejected{account="prod", job="snowgauge", instance="b"}', values: '0x150'}
      - {series: 'snowgauge_threshold_rows_rejected{account="dev", job="snowgauge", instance="a"}', values: '1 0x149'}
      - {series: 'snowgauge_threshold_rows_rejected{account="test", job="snowgauge", instance="a"}', values: '0x150'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowgaugeThresholdsRejected
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &ThresholdsRejected
                summary: Rows of the thresholds table are being ignored.
                runbook_url: ''
              description: 'snowgauge ignores 2 bad rows in the thresholds table of account prod, so a service may lack its threshold. Run "snowgauge check", which names each row and its fix.'
          - exp_labels: {severity: warning, account: dev}
            exp_annotations:
              <<: *ThresholdsRejected
              description: 'snowgauge ignores 1 bad row in the thresholds table of account dev, so a service may lack its threshold. Run "snowgauge check", which names each row and its fix.'
      - {eval_time: 141m, alertname: SnowgaugeThresholdsRejected, exp_alerts: []}
    promql_expr_test:
      - eval_time: 150m
        expr: max by (account) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeThresholdsRejected"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod"}', value: 0}
          - {labels: '{account="dev"}', value: 0}
