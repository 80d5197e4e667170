# Breaches that the live polls find before Snowflake has metered them.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: an estimate says so, through an outage and past midnight at minute 10, and is the same alert once it is metered
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x4 stale _x2 1x1 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x10'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x10'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '45x4 stale _x2 45x6 46x5'}
      - {series: 'snowflake_warehouse_used_credits_today{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '12x4 stale _x2 12x1 99x10'}
      - {series: 'snowflake_warehouse_used_credits_yesterday{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '99x4 stale _x2 99x1 12x4 46x5'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 45.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''
      - eval_time: 6m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 45.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''
      - eval_time: 12m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod has used an estimated 45.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''
      - eval_time: 16m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 46.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: ''
    promql_expr_test:
      - eval_time: 20m
        expr: max by (alertname) (max_over_time(ALERTS_FOR_STATE{alertname=~"Snowflake.*"}[1w])) / 60
        exp_samples:
          - {labels: '{alertname="SnowflakeWarehouseOverThreshold"}', value: 0}

  - name: what has no metered figure is an estimate, until any replica has one
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x3'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="b"}', values: '1x3'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '12x3'}
      - {series: 'snowflake_service_estimated_credits_today{account="prod", service_type="WAREHOUSE_METERING", job="snowgauge", instance="a"}', values: '12x3'}
      - {series: 'snowflake_service_billed_credits_today{account="prod", service_type="WAREHOUSE_METERING", job="snowgauge", instance="a"}', values: '_ 3x2'}
      - {series: 'snowflake_service_billed_credits_today{account="prod", service_type="WAREHOUSE_METERING", job="snowgauge", instance="b"}', values: '_ _ 12x1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: WAREHOUSE_METERING, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              summary: A Snowflake service is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                WAREHOUSE_METERING in account prod has used an estimated 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='WAREHOUSE_METERING' --from=2026-03-01 --to=2026-03-01
              causes: ''
      - eval_time: 1m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: WAREHOUSE_METERING, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              summary: A Snowflake service is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                WAREHOUSE_METERING in account prod has used an estimated 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. The estimate is a lower bound, from what snowgauge saw running: Snowflake meters it hours later. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='WAREHOUSE_METERING' --from=2026-03-01 --to=2026-03-01
              causes: ''
      - eval_time: 2m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: WAREHOUSE_METERING, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              summary: A Snowflake service is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                WAREHOUSE_METERING in account prod was billed 12.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='WAREHOUSE_METERING' --from=2026-03-01 --to=2026-03-01
              causes: ''

  - name: a breach waits for causes that are being read
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x2 45x3'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '45x2 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="model.shop.sessions", estimated="true", job="snowgauge", instance="a"}', values: '_x3 45x2'}
    alert_rule_test:
      - {eval_time: 2m, alertname: SnowflakeWarehouseOverThreshold, exp_alerts: []}
      - eval_time: 3m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 45.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 45.00 credits (estimated)

  - name: a later step waits for its causes too, and the step that was told goes on meanwhile
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '45x9 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="2", job="snowgauge", instance="a"}', values: '_x10 85x90'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="model.shop.sessions", estimated="true", job="snowgauge", instance="a"}', values: '45x10 85x89'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '_x5 40x5 stale _x3 20x85'}
    promql_expr_test:
      - eval_time: 100m
        expr: max by (step) (max_over_time(ALERTS_FOR_STATE{alertname=~"Snowflake.*"}[1w])) / 60 and on (step) ALERTS
        exp_samples:
          - {labels: '{step="1"}', value: 0}
          - {labels: '{step="2"}', value: 11}

  - name: it waits a minute at most, however fast its steps come, and not for a small rest
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '_x2 11 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", threshold="10", step="2", job="snowgauge", instance="a"}', values: '_x3 21 stale'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", threshold="10", step="5", job="snowgauge", instance="a"}', values: '_x4 51x1'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", rank="1", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '9x5'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x2 45x3'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="model.shop.sessions", estimated="true", job="snowgauge", instance="a"}', values: '41x5'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '4x5'}
    alert_rule_test:
      - {eval_time: 2m, alertname: SnowflakeCreditsOverThreshold, exp_alerts: []}
    promql_expr_test:
      - eval_time: 5m
        expr: max by (alertname, step) (max_over_time(ALERTS_FOR_STATE{alertname=~"Snowflake.*"}[1w])) / 60
        exp_samples:
          - {labels: '{alertname="SnowflakeCreditsOverThreshold", step="2"}', value: 3}
          - {labels: '{alertname="SnowflakeCreditsOverThreshold", step="5"}', value: 5}
          - {labels: '{alertname="SnowflakeWarehouseOverThreshold", step="1"}', value: 2}
