# Credit alerts with two replicas, and through restarts and outages.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: two replicas give one alert, with the higher figure
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '13.5'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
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
                PIPE in account prod was billed 13.50 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - {eval_time: 0m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}

  - name: one replica is enough when the other lags
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="b"}', values: '2'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: one replica is enough when the other has a threshold and no credits yet
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: one replica's usage is not held to the other's threshold
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="20", step="0", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="b"}', values: '4'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '20'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}
      - {eval_time: 0m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}

  - name: replicas with different thresholds quote one that was passed
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="20", step="0", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '12'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '20'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: replicas told apart by labels other than instance
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", zone="east", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", zone="west", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", zone="east", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", zone="east", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", zone="west", job="snowgauge", instance="a"}', values: '10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", zone="west", job="snowgauge", instance="a"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: the replica that saw the breach goes down before the other catches up
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="b"}', values: '2x59 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '_x60 12x60'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10x120'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1x120'}
    alert_rule_test:
      - eval_time: 120m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 120m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}

  - name: snowgauge is away for 55 minutes and returns at another address
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '_x65 12x55'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '_x65 10x55'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '_x65 1x55'}
    alert_rule_test:
      - eval_time: 64m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - eval_time: 120m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 120m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}
