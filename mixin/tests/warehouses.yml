# Alerts about one warehouse.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  # The worst case. Created and resumed just after the read at 10:00, it is read at 11:00, which just
  # misses that scrape. It is scraped at 12:00, which just misses that evaluation, so rules see it at 13:00.
  - name: a 4X-Large fires within 5 minutes of its resume, and resolves when it is suspended
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '_x13 128x6 0'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '_x13 32x7'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '1x20'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '32x20'}
    alert_rule_test:
      - {eval_time: 12m, alertname: SnowflakeWarehouseBurnHigh, exp_alerts: []}
      - eval_time: 14m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              <<: &SnowflakeWarehouseBurnHigh
                summary: A Snowflake warehouse is burning credits fast.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                Warehouse ETL in account prod is running at about 128 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL'
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
      - {eval_time: 20m, alertname: SnowflakeWarehouseBurnHigh, exp_alerts: []}

  - name: a warehouse at its limit raises nothing, nor does a large one that is allowed
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '32x10'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '32x10'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '128x10'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '200x10'}
    promql_expr_test:
      - {eval_time: 10m, expr: 'last_over_time(ALERTS{alertname="SnowflakeWarehouseBurnHigh", alertstate="firing"}[1w])', exp_samples: []}

  - name: one that is dropped resolves at once, and an outage of snowgauge does not bring it back
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '128x9 stale'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '32x9 stale'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '1x14 stale'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '32x14 stale'}
    alert_rule_test:
      - {eval_time: 10m, alertname: SnowflakeWarehouseBurnHigh, exp_alerts: []}
      - {eval_time: 30m, alertname: SnowflakeWarehouseBurnHigh, exp_alerts: []}
    promql_expr_test:
      - eval_time: 30m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeWarehouseBurnHigh"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 0}

  - name: while nothing is known of the account it is held, for an hour
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '128x9 stale'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '32x9 stale'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="dev", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '1x80'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="dev", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '32x80'}
    alert_rule_test:
      - eval_time: 65m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              <<: *SnowflakeWarehouseBurnHigh
              description: |-
                Warehouse ETL in account prod is running at about 128 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL'
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
      - {eval_time: 71m, alertname: SnowflakeWarehouseBurnHigh, exp_alerts: []}

  - name: idle for an hour fires, and a statement ends it
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '8x70'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '1x4 0x60 1'}
      - {series: 'snowflake_warehouse_auto_suspend_seconds{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0x70'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '2x70'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '0x70'}
      - {series: 'snowflake_warehouse_auto_suspend_seconds{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '7200x70'}
    alert_rule_test:
      - {eval_time: 59m, alertname: SnowflakeWarehouseIdle, exp_alerts: []}
      - eval_time: 65m
        alertname: SnowflakeWarehouseIdle
        exp_alerts:
          - exp_labels: {severity: info, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              <<: &SnowflakeWarehouseIdle
                summary: A Snowflake warehouse is running idle.
                cost_url: ''
                runbook_url: ''
              description: 'Warehouse ETL in account prod has run for at least 1h with no statement seen, at about 8 credits an hour. It never suspends by itself. Have it suspend sooner: ALTER WAREHOUSE "ETL" SET AUTO_SUSPEND = 60'
          - exp_labels: {severity: info, account: prod, warehouse: BI, team: t2}
            exp_annotations:
              <<: *SnowflakeWarehouseIdle
              description: 'Warehouse BI in account prod has run for at least 1h with no statement seen, at about 2 credits an hour. It suspends after 2h 0m 0s without one. Have it suspend sooner: ALTER WAREHOUSE "BI" SET AUTO_SUSPEND = 60'
    promql_expr_test:
      - eval_time: 66m
        expr: count by (warehouse) (ALERTS{alertname="SnowflakeWarehouseIdle"})
        exp_samples:
          - {labels: '{warehouse="BI"}', value: 1}

  - name: suspended is not idle, nor is work that only one replica sees
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '0x80'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '0x80'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '8x80'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0x80'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="b"}', values: '8x80'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="b"}', values: '0x39 1 0x39'}
    promql_expr_test:
      - {eval_time: 80m, expr: 'last_over_time(ALERTS{alertname="SnowflakeWarehouseIdle", alertstate="firing"}[1w])', exp_samples: []}

  - name: a queue fires after 15 minutes and resolves after 10 clear ones
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_queued_statements{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '3x14 1 0x12'}
      - {series: 'snowflake_warehouse_queued_statements{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '5x9 0 5x9 0x7'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowflakeWarehouseQueueing, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowflakeWarehouseQueueing
        exp_alerts:
          - exp_labels: {severity: info, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              <<: &SnowflakeWarehouseQueueing
                summary: Statements are queueing on a Snowflake warehouse.
                runbook_url: ''
              description: 'Warehouse ETL in account prod has had a queue for at least 15m, last seen with 1 statement waiting. Look in Snowsight''s query history for long statements that fill it, or give it another cluster.'
      - {eval_time: 26m, alertname: SnowflakeWarehouseQueueing, exp_alerts: []}

  - name: unseen fires after 15 minutes and resolves with the grant
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_unseen{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '1x19 0'}
      - {series: 'snowflake_warehouse_unseen{account="prod", warehouse="BI", team="t2", job="snowgauge", instance="a"}', values: '1x2 0x17'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowflakeWarehouseUnseen, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowflakeWarehouseUnseen
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              <<: &SnowflakeWarehouseUnseen
                summary: A Snowflake warehouse is spending out of sight.
                runbook_url: ''
              description: 'Warehouse ETL in account prod has used credits, but SHOW WAREHOUSES does not list it for snowgauge''s role, so nothing watches how fast it burns them. Have an account administrator grant that role MONITOR USAGE ON ACCOUNT.'
      - {eval_time: 20m, alertname: SnowflakeWarehouseUnseen, exp_alerts: []}

  - name: a breach stays one alert across midnight, which is minute 10, though the target has a team of its own
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="0", job="snowgauge", instance="a"}', values: '40x4 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x5 41.5x4 44x90'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-02", threshold="40", step="0", job="snowgauge", instance="a"}', values: '_x10 0x90'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-02-28", threshold="40", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", team="sre", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", team="sre", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", team="sre", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", team="sre", job="snowgauge", instance="a"}', values: '_x10 1x90'}
    alert_rule_test:
      - {eval_time: 4m, alertname: SnowflakeWarehouseOverThreshold, exp_alerts: []}
      - eval_time: 5m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: ETL, team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              <<: &SnowflakeWarehouseOverThreshold
                summary: A Snowflake warehouse is over its daily credit threshold.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 41.50 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
      - eval_time: 100m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: ETL, team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              <<: *SnowflakeWarehouseOverThreshold
              description: |-
                Warehouse ETL in account prod used 44.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
    promql_expr_test:
      - eval_time: 100m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeWarehouseOverThreshold"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 5}

  - name: usage that is reported after midnight counts for its day, and only against a threshold
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="0", job="snowgauge", instance="a"}', values: '39x19 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-02", threshold="40", step="0", job="snowgauge", instance="a"}', values: '_x10 0x20'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-02-28", threshold="40", step="0", job="snowgauge", instance="a"}', values: '3x9 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x20 45x10'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="BI", team="t2", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '900x9 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="BI", team="t2", day="2026-03-02", step="0", job="snowgauge", instance="a"}', values: '_x10 900x20'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x20'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x20'}
    alert_rule_test:
      - {eval_time: 19m, alertname: SnowflakeWarehouseOverThreshold, exp_alerts: []}
      - eval_time: 20m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: ETL, team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              <<: *SnowflakeWarehouseOverThreshold
              description: |-
                Warehouse ETL in account prod used 45.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES

  - name: one that would have suspended without statements is not idle
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '8x70'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0x70'}
      - {series: 'snowflake_warehouse_auto_suspend_seconds{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '600x70'}
    alert_rule_test:
      - {eval_time: 70m, alertname: SnowflakeWarehouseIdle, exp_alerts: []}

  - name: one without a known rate fires
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_unknown{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0 1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeWarehouseRateUnknown, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeWarehouseRateUnknown
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is running at an unknown rate.
              runbook_url: ''
              description: 'Warehouse ETL in account prod has run with a size or kind for which snowgauge knows no rate, so nothing watches how fast it burns credits. Add its credits an hour to burn_rates in snowgauge''s config. If it is adaptive, "snowgauge check" has the fix instead.'
      - {eval_time: 2m, alertname: SnowflakeWarehouseRateUnknown, exp_alerts: []}

  - name: a quote in its name does not end the name in the statement
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="a\"; DROP", team="t1", job="snowgauge", instance="a"}', values: '64x1'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="a\"; DROP", team="t1", job="snowgauge", instance="a"}', values: '32x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: 'a"; DROP', team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is burning credits fast.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse a"; DROP in account prod is running at about 64 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='a"; DROP'
                To stop it: ALTER WAREHOUSE "a""; DROP" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "a""; DROP" ABORT ALL QUERIES

  - name: an adaptive warehouse cannot be suspended
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_info{account="prod", warehouse="AD", team="t1", state="ENABLED", type="ADAPTIVE", job="snowgauge", instance="a"}', values: '1x2'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="AD", team="t1", job="snowgauge", instance="a"}', values: '80x2'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="AD", team="t1", job="snowgauge", instance="a"}', values: '32x2'}
    alert_rule_test:
      - eval_time: 2m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: AD, team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is burning credits fast.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse AD in account prod is running at about 80 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='AD'
                To stop it: ALTER WAREHOUSE "AD" DISABLE
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "AD" ABORT ALL QUERIES
