# A breach is told again at each step, and under each threshold.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: each step that is seen is an alert, a jump is one, and all last
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '13.7x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="a"}', values: '_x5 21x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="100", job="snowgauge", instance="a"}', values: '_x10 1014x90'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x100'}
    promql_expr_test:
      - eval_time: 100m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}
          - {labels: '{step="2"}', value: 5}
          - {labels: '{step="100"}', value: 10}
      - eval_time: 100m
        expr: count by (step) (ALERTS{alertname="SnowflakeCreditsOverThreshold", alertstate="firing"})
        exp_samples:
          - {labels: '{step="1"}', value: 1}
          - {labels: '{step="2"}', value: 1}
          - {labels: '{step="100"}', value: 1}

  - name: it says how far over it is, and links to snowgauge's runbook
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="100", job="snowgauge", instance="a"}', values: '1014'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1'}
      - {series: 'snowgauge_web_info{url="https://b.example.com", job="snowgauge", instance="b"}', values: '1'}
      - {series: 'snowgauge_web_info{url="https://a.example.com/gauge", job="snowgauge", instance="a"}', values: '1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '100'}
            exp_annotations:
              summary: A Snowflake service is over its daily credit threshold.
              causes: ''
              cost_url: https://a.example.com/gauge/cost?account=prod&service=PIPE&day=2026-03-01
              runbook_url: https://a.example.com/gauge/runbooks#snowflakecreditsoverthreshold
              description: |-
                PIPE in account prod was billed 1,014.00 credits on 2026-03-01 (UTC), at least 100 times its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: a raised threshold is breached afresh, while the old breach is still held
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="50", job="snowgauge", instance="a"}', values: '707x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="900", step="0", job="snowgauge", instance="a"}', values: '_x5 707x24 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="900", step="2", job="snowgauge", instance="a"}', values: '_x30 2207x70'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x100'}
    promql_expr_test:
      - eval_time: 100m
        expr: max by (threshold, step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{threshold="10", step="50"}', value: 0}
          - {labels: '{threshold="900", step="2"}', value: 30}
      - eval_time: 100m
        expr: count by (threshold) (ALERTS{alertname="SnowflakeCreditsOverThreshold", alertstate="firing"})
        exp_samples:
          - {labels: '{threshold="900"}', value: 1}

  - name: a replica that lags tells no lower step, even once the other is gone
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="5", job="snowgauge", instance="a"}', values: '55x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="b"}', values: '_x2 21x148'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1x150'}
    promql_expr_test:
      - eval_time: 150m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{step="5"}', value: 0}
      - eval_time: 150m
        expr: count by (step) (ALERTS{alertname="SnowflakeCreditsOverThreshold", alertstate="firing"})
        exp_samples:
          - {labels: '{step="5"}', value: 1}

  - name: a figure that is corrected downwards for hours is not told again
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '10.1x4 stale _x144 10.2x10'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="0", job="snowgauge", instance="a"}', values: '_x5 9.95x144 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '10x160'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x160'}
    promql_expr_test:
      - eval_time: 160m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}
      - eval_time: 160m
        expr: max by (threshold) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsNearThreshold"}[1w])) / 60
        exp_samples: []

  - name: it outlasts an outage of hours
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="a"}', values: '_x5 21x4 stale _x189 21x10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale _x189 1x10'}
    promql_expr_test:
      - eval_time: 210m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}
          - {labels: '{step="2"}', value: 5}
      - eval_time: 199m
        expr: count by (step) (ALERTS{alertname="SnowflakeCreditsOverThreshold", alertstate="firing"})
        exp_samples:
          - {labels: '{step="1"}', value: 1}
          - {labels: '{step="2"}', value: 1}

  - name: it outlasts a restart without the state, after which the credits cannot be read for hours
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x4 stale _x94 12x10'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '1x4 0x94 6000x10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x110'}
    promql_expr_test:
      - eval_time: 110m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}

  - name: a threshold that is changed back is told afresh if its alerts have ended, and not twice if they have not
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="a"}', values: '_x5 21x4 stale _x9 21x4 stale _x74 21x5'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="900", step="0", job="snowgauge", instance="a"}', values: '_x10 21x9 stale _x4 21x74 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x105'}
    promql_expr_test:
      - eval_time: 80m
        expr: max by (step) (ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}) / 60
        exp_samples:
          - {labels: '{step="1"}', value: 0}
          - {labels: '{step="2"}', value: 5}
      - eval_time: 105m
        expr: max by (step) (ALERTS_FOR_STATE{alertname="SnowflakeCreditsOverThreshold"}) / 60
        exp_samples:
          - {labels: '{step="2"}', value: 100}

  - name: unusual spend becomes critical when it is extreme, and a breach does not mute that
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '13.7x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="a"}', values: '_x5 49x4 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="5", job="snowgauge", instance="a"}', values: '_x10 54.9x4 55x5'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '5x20'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x20'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowflakeSpendUnusual, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowflakeSpendUnusual
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake service is spending far more than usual.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                PIPE in account prod was billed 55.00 credits on 2026-03-01 (UTC), more than 5 times what is usual for that day of the week (5.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01

  - name: a warning that was told goes on beside the critical alert
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '300x4 500x4 501x90'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '100x100'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x100'}
    promql_expr_test:
      - eval_time: 100m
        expr: max by (severity) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeSpendUnusual"}[1w])) / 60
        exp_samples:
          - {labels: '{severity="warning"}', value: 0}
          - {labels: '{severity="critical"}', value: 10}
      - eval_time: 100m
        expr: count by (severity) (ALERTS{alertname="SnowflakeSpendUnusual", alertstate="firing"})
        exp_samples:
          - {labels: '{severity="warning"}', value: 1}
          - {labels: '{severity="critical"}', value: 1}

  - name: a jump to extreme is one alert
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '100 2400x9'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '100x10'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x10'}
    promql_expr_test:
      - eval_time: 10m
        expr: max by (severity) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeSpendUnusual"}[1w])) / 60
        exp_samples:
          - {labels: '{severity="critical"}', value: 1}
