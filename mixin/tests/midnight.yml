# A breach is one alert per account, service and day, wherever midnight falls.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a breach stays one alert past midnight, and the warning lapses
    # Midnight is at minute 10.
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="a"}', values: '5x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x5 12x95'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x10 0x90'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x90'}
    alert_rule_test:
      - eval_time: 100m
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
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - {eval_time: 100m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 5}

  - name: usage that shows up after midnight breaches the day it belongs to, with no warning
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="a"}', values: '5x19 9x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x10 0x30'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x30 12x10'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x40'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x30'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x30'}
    alert_rule_test:
      - {eval_time: 29m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}
      - eval_time: 30m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - {eval_time: 40m, expr: 'last_over_time(ALERTS{alertname="SnowflakeCreditsNearThreshold", alertstate="firing"}[1w])', exp_samples: []}

  - name: a second day over the threshold is a second alert, and each ends after its morrow
    # Midnights are at minutes 10 and 30.
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x29 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x10 0x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x20 15x80'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-03", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x30 0x70'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x19 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x19 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-03", job="snowgauge", instance="a"}', values: '_x30 1x70'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x30 1x70'}
    alert_rule_test:
      - eval_time: 25m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-02', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 15.00 credits on 2026-03-02 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-02 --to=2026-03-02
      - eval_time: 100m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-02', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 15.00 credits on 2026-03-02 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-02 --to=2026-03-02
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-02"}', value: 20}

  - name: replicas on either side of midnight agree on the day
    # Replica b's clock is three minutes behind.
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x100'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x10 0x90'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '12x100'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="b"}', values: '_x13 0x87'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="b"}', values: '3x12 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '10x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1x12 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="b"}', values: '1x12 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="b"}', values: '_x13 1x87'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="b"}', values: '_x13 1x87'}
    alert_rule_test:
      - eval_time: 11m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}

  - name: a stale collector, which knows nothing of the new day, keeps its breach
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x100'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x90'}
    alert_rule_test:
      - eval_time: 100m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}

  - name: snowgauge is away over midnight
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x9 stale _x39 12x50'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x50 0x50'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x9 stale _x39 10x50'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x50 1x50'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x50 1x50'}
    alert_rule_test:
      - eval_time: 100m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              <<: *CreditsOverThreshold
              description: |-
                PIPE in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}

  - name: Prometheus restarts over midnight, so the old series linger beside the new
    # No series gets a stale marker. PIPE's last value for today belongs to the day before.
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x20'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '3x9'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="UNKNOWN", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="UNKNOWN", day="2026-03-02", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x10 0x10'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="UNKNOWN", day="2026-02-28", threshold="10", step="0", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="UNKNOWN", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x10 11x10'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x20'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="UNKNOWN", job="snowgauge", instance="a"}', values: '10x20'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x10'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x10'}
    promql_expr_test:
      - eval_time: 20m
        expr: max by (account, service_type, day) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", service_type="PIPE", day="2026-03-01"}', value: 0}
          - {labels: '{account="prod", service_type="UNKNOWN", day="2026-03-01"}', value: 10}
