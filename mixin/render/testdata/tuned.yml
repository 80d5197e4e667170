rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: selector, runbook, ratio and hold
    interval: 1m
    input_series:
      - {series: 'snowflake_service_billed_credits_today{account="prod", service_type="PIPE", job="finops"}', values: '5.4 5.6 stale'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="finops"}', values: '10 10 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="finops"}', values: '1 1 stale'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}
      - eval_time: 11m
        alertname: SnowflakeCreditsNearThreshold
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake service is close to its daily credit threshold.
              runbook_url: https://wiki.example.com/snow%20gauge#snowflakecreditsnearthreshold
              description: PIPE in account prod was billed 5.6 credits on 2026-03-01 (UTC), at least 55% of its daily threshold of 10.
      - {eval_time: 12m, alertname: SnowflakeCreditsNearThreshold, exp_alerts: []}

  - name: limits and durations
    interval: 1m
    input_series:
      - {series: 'snowflake_qli_queries_daily_average{account="prod", job="finops"}', values: '1000 1001x9'}
      - {series: 'snowflake_up{account="prod", job="finops"}', values: '0x10'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="qli", job="finops"}', values: '0x10'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="qli", job="finops"}', values: '60x10'}
      - {series: 'up{job="finops"}', values: '1x6 0x3'}
    promql_expr_test:
      - eval_time: 10m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1h])) # minutes of firing
        exp_samples:
          - {labels: '{alertname="SnowflakeQueryLogLarge"}', value: 10} # from minute 1
          - {labels: '{alertname="SnowflakeUnreachable"}', value: 9} # from minute 2
          - {labels: '{alertname="SnowgaugeSourceStale"}', value: 6} # stale at minute 4, firing from 5
          - {labels: '{alertname="SnowgaugeDown"}', value: 3} # down at minute 7, firing from 8

  - name: one of several jobs vanishes, and is missed for downMemory
    interval: 1m
    input_series:
      - {series: 'up{job="finops-eu"}', values: '1x60'}
      - {series: 'up{job="finops-us"}', values: '1x9 stale'}
    promql_expr_test:
      - eval_time: 35m
        expr: count by (job) (ALERTS{alertname="SnowgaugeDown", alertstate="firing"})
        exp_samples: [{labels: '{job="finops-us"}', value: 1}]
      - {eval_time: 45m, expr: ALERTS, exp_samples: []}
