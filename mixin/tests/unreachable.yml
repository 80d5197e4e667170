# Snowflake cannot be reached.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it fires after 15 minutes, once for both replicas, and resolves at once
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '1x9 0x19 1x5'}
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="b"}', values: '1x9 0x25'}
      - {series: 'snowflake_up{account="dev", job="snowgauge", instance="a"}', values: '1x35'}
    alert_rule_test:
      - {eval_time: 24m, alertname: SnowflakeUnreachable, exp_alerts: []}
      - eval_time: 25m
        alertname: SnowflakeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &Unreachable
                summary: Snowflake cannot be reached.
                runbook_url: ''
              description: 'snowgauge has not been able to reach or log in to account prod for at least 15m, so new spending goes unseen. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
      - {eval_time: 30m, alertname: SnowflakeUnreachable, exp_alerts: []}

  - name: a fault that the last retry gets past raises nothing
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '1x9 0x11 1x20'}
    promql_expr_test:
      - {eval_time: 40m, expr: 'last_over_time(ALERTS{alertname="SnowflakeUnreachable", alertstate="firing"}[1w])', exp_samples: []}

  - name: one replica that gets through is enough, also while it restarts
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '0x60'}
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="b"}', values: '1x19 stale _x4 1x35'}
    promql_expr_test:
      - {eval_time: 60m, expr: 'last_over_time(ALERTS{alertname="SnowflakeUnreachable", alertstate="firing"}[1w])', exp_samples: []}

  - name: a replica that is gone does not vouch for the account
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '0x40'}
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="b"}', values: '1x9 stale'}
    alert_rule_test:
      - eval_time: 25m
        alertname: SnowflakeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: *Unreachable
              description: 'snowgauge has not been able to reach or log in to account prod for at least 15m, so new spending goes unseen. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'

  - name: it lasts through an outage of snowgauge, and a new address
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '0x19 stale'}
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="b"}', values: '_x75 0x25'}
    alert_rule_test:
      - eval_time: 74m
        alertname: SnowflakeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: *Unreachable
              description: 'snowgauge has not been able to reach or log in to account prod for at least 15m, so new spending goes unseen. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
      - eval_time: 100m
        alertname: SnowflakeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: *Unreachable
              description: 'snowgauge has not been able to reach or log in to account prod for at least 15m, so new spending goes unseen. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
    promql_expr_test:
      - eval_time: 100m
        expr: max by (account) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeUnreachable"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod"}', value: 0}

  - name: frequent restarts do not put it off
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '0x4 stale 0x4 stale 0x4 stale'}
    alert_rule_test:
      - eval_time: 15m
        alertname: SnowflakeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: *Unreachable
              description: 'snowgauge has not been able to reach or log in to account prod for at least 15m, so new spending goes unseen. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'

  - name: an account that was removed is forgotten after an hour
    interval: 1m
    input_series:
      - {series: 'snowflake_up{account="prod", job="snowgauge", instance="a"}', values: '0x19 stale'}
    alert_rule_test:
      - {eval_time: 85m, alertname: SnowflakeUnreachable, exp_alerts: []}
