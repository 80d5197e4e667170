# The size of the query log.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: only an account strictly above the limit fires, once for both replicas
    interval: 1m
    input_series:
      - {series: 'snowflake_qli_queries_daily_average{account="prod", job="snowgauge", instance="a"}', values: '500000 500001'}
      - {series: 'snowflake_qli_queries_daily_average{account="prod", job="snowgauge", instance="b"}', values: '400000 400000'}
      - {series: 'snowflake_qli_queries_daily_average{account="dev", job="snowgauge", instance="a"}', values: '10 2345678.4'}
      - {series: 'snowflake_qli_queries_daily_average{account="dev", job="snowgauge", instance="b"}', values: '10 2345678.4'}
      - {series: 'snowflake_qli_queries_daily_average{account="test", job="snowgauge", instance="a"}', values: '499999x1'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeQueryLogLarge, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeQueryLogLarge
        exp_alerts:
          - exp_labels: {severity: info, account: prod}
            exp_annotations:
              <<: &QueryLogLarge
                summary: The Snowflake query log is large.
                runbook_url: ''
              description: 'Account prod ran 500001 queries a day over the last 7 whole days, more than the limit of 500000. Find in QUERY_HISTORY the user who sends most, and batch its queries. If they are expected, raise queryLogDailyLimit.'
          - exp_labels: {severity: info, account: dev}
            exp_annotations:
              <<: *QueryLogLarge
              description: 'Account dev ran 2345678 queries a day over the last 7 whole days, more than the limit of 500000. Find in QUERY_HISTORY the user who sends most, and batch its queries. If they are expected, raise queryLogDailyLimit.'

  - name: it lasts through an outage and ends when the log shrinks
    interval: 1m
    input_series:
      - {series: 'snowflake_qli_queries_daily_average{account="prod", job="snowgauge", instance="a"}', values: '400000 600000x8 stale _x54 600000x14 300000x70'}
    alert_rule_test:
      - eval_time: 64m
        alertname: SnowflakeQueryLogLarge
        exp_alerts:
          - exp_labels: {severity: info, account: prod}
            exp_annotations:
              <<: *QueryLogLarge
              description: 'Account prod ran 600000 queries a day over the last 7 whole days, more than the limit of 500000. Find in QUERY_HISTORY the user who sends most, and batch its queries. If they are expected, raise queryLogDailyLimit.'
      - {eval_time: 141m, alertname: SnowflakeQueryLogLarge, exp_alerts: []}
    promql_expr_test:
      - eval_time: 150m
        expr: max by (account) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeQueryLogLarge"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod"}', value: 1}

  - name: a log that was large from the start fires only where it is ingested
    interval: 1m
    input_series:
      - {series: 'snowflake_qli_queries_daily_average{account="prod", job="snowgauge", instance="a"}', values: '600000x5'}
      - {series: 'snowflake_qli_queries_daily_average{account="dev", job="snowgauge", instance="a"}', values: '600000x5'}
      - {series: 'snowgauge_qli_due_timestamp_seconds{account="dev", job="snowgauge", instance="a"}', values: '3600x5'}
    promql_expr_test:
      - eval_time: 5m
        expr: max by (account) (max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeQueryLogLarge"}[1w])) / 60
        exp_samples:
          - {labels: '{account="dev"}', value: 0}
