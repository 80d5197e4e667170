# A warehouse that spends far more than is usual for it.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it is one alert across midnight, which is minute 10, and is told again when it gets far worse
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '12x4 13x4 0x90'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '4x9 7x90'}
      - {series: 'snowflake_warehouse_estimated_credits_yesterday{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '4x9 14x9 54x80'}
      - {series: 'snowflake_warehouse_usual_credits_yesterday{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '5x9 4x90'}
      - {series: 'snowflake_warehouse_used_credits_yesterday{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '4x9 14x9 54x80'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="model.shop.sessions", estimated="false", job="snowgauge", instance="a"}', values: '11x100'}
    alert_rule_test:
      - {eval_time: 4m, alertname: SnowflakeWarehouseSpendUnusual, exp_alerts: []}
      - eval_time: 5m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 13.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (4.00). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 11.00 credits
      - eval_time: 15m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 14.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (4.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 11.00 credits
      - eval_time: 100m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 54.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (4.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 11.00 credits
          - exp_labels: {severity: critical, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 54.00 credits on 2026-03-01 (UTC), more than 10 times what is usual for that day of the week (4.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 11.00 credits
    promql_expr_test:
      - eval_time: 100m
        expr: max by (severity, day) (max_over_time(ALERTS_FOR_STATE{alertname=~"Snowflake.*"}[1w])) / 60
        exp_samples:
          - {labels: '{severity="warning", day="2026-03-01"}', value: 5}
          - {labels: '{severity="critical", day="2026-03-01"}', value: 20}

  - name: a modest warehouse at 24 times its usual fires; a small rise, a large warehouse's busy day and a young account do not
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '6x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0.25x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="SMALL", team="t1", job="snowgauge", instance="a"}', values: '4.9x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="SMALL", team="t1", job="snowgauge", instance="a"}', values: '0x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="LARGE", team="t1", job="snowgauge", instance="a"}', values: '290x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="LARGE", team="t1", job="snowgauge", instance="a"}', values: '100x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="YOUNG", team="t1", job="snowgauge", instance="a"}', values: '900x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 6.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (0.25). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''

  - name: two replicas without honor_labels give the owner one alert, and the warning does not begin beside the critical one
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="sre", exported_team="t1", job="snowgauge", instance="a"}', values: '70x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="sre", exported_team="t1", job="snowgauge", instance="a"}', values: '2x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="sre", exported_team="t1", job="snowgauge", instance="b"}', values: '77x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="sre", exported_team="t1", job="snowgauge", instance="b"}', values: '2x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 77.00 credits on 2026-03-01 (UTC), more than 10 times what is usual for that day of the week (2.00). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''

  - name: it does not begin beside a breach of the same warehouse and day, and goes on if it came first
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x100'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '77x100'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '2x100'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '77x100'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="BI", team="t1", job="snowgauge", instance="a"}', values: '20x4 77x95'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="BI", team="t1", job="snowgauge", instance="a"}', values: '2x100'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="BI", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x5 77x95'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="BI", team="t1", day="2026-02-28", threshold="40", step="1", job="snowgauge", instance="a"}', values: '77x100'}
    alert_rule_test:
      - eval_time: 100m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: BI, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse BI in account prod has used an estimated 77.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (2.00). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='BI' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "BI" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "BI" ABORT ALL QUERIES
              causes: ''

  - name: after a restart of Prometheus over midnight, the date that lingers is not used
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-02-28", job="snowgauge", instance="a"}', values: '1 _x3'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x2 1x1'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '0 _ 24x1'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '1 _ 1x1'}
    alert_rule_test:
      - eval_time: 3m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 24.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (1.00). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''

  - name: it waits a minute for causes that are being read
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x3'}
      - {series: 'snowflake_warehouse_estimated_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '1 1 24 25'}
      - {series: 'snowflake_warehouse_usual_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '1x3'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '1 1 24 25'}
    alert_rule_test:
      - {eval_time: 2m, alertname: SnowflakeWarehouseSpendUnusual, exp_alerts: []}
      - eval_time: 3m
        alertname: SnowflakeWarehouseSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake warehouse is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 25.00 credits on 2026-03-01 (UTC), more than 3 times what is usual for that day of the week (1.00). The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''
