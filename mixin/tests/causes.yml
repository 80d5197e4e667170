# The annotation that names who spent the credits.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a breach names the causes of its own warehouse and day by rank, and stays one alert when they change
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '50x9'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="3", cause="(idle)", estimated="false", job="snowgauge", instance="a"}', values: '0.001x9'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="role:LOADER", estimated="false", job="snowgauge", instance="a"}', values: '1200.5x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="model.shop.sessions", estimated="true", job="snowgauge", instance="a"}', values: '30x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="role:LOADER", estimated="false", job="snowgauge", instance="a"}', values: '_x5 9x4'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="(other teams)", estimated="false", job="snowgauge", instance="a"}', values: '_x5 8x4'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-02-28", rank="1", cause="another day", estimated="false", job="snowgauge", instance="a"}', values: '7x9'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="BI", team="t1", day="2026-03-01", rank="1", cause="another warehouse", estimated="false", job="snowgauge", instance="a"}', values: '7x9'}
    alert_rule_test:
      - eval_time: 4m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. model.shop.sessions: 30.00 credits (estimated)
                2. role:LOADER: 1,200.50 credits
                3. (idle): 0.0010 credits
      - eval_time: 9m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. role:LOADER: 9.00 credits
                2. (other teams): 8.00 credits
                3. (idle): 0.0010 credits
    promql_expr_test:
      - eval_time: 9m
        expr: max by (alertname) (max_over_time(ALERTS_FOR_STATE{alertname=~"Snowflake.*"}[1w])) / 60
        exp_samples:
          - {labels: '{alertname="SnowflakeWarehouseOverThreshold"}', value: 0}

  - name: of two replicas, the list of the one that explains more is shown whole
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="a"}', values: '15x2'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="10", step="1", job="snowgauge", instance="b"}', values: '14x2'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="1", cause="DB.S.ORDERS", estimated="false", job="snowgauge", instance="a"}', values: '7x2'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="2", cause="DB.S.CLICKS", estimated="false", job="snowgauge", instance="a"}', values: '4x2'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="3", cause="(unknown)", estimated="true", job="snowgauge", instance="a"}', values: '4x2'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="1", cause="DB.S.CLICKS", estimated="false", job="snowgauge", instance="b"}', values: '7.5x2'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="2", cause="DB.S.ORDERS", estimated="false", job="snowgauge", instance="b"}', values: '6.5x2'}
    alert_rule_test:
      - eval_time: 2m
        alertname: SnowflakeCreditsOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '10', step: '1'}
            exp_annotations:
              summary: A Snowflake service is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                PIPE in account prod was billed 15.00 credits on 2026-03-01 (UTC), over its daily threshold of 10. Stop it or, if it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
              causes: |-
                Top causes:
                1. DB.S.CLICKS: 7.50 credits
                2. DB.S.ORDERS: 6.50 credits

  - name: while snowgauge is away, the last causes stand, and no earlier ones
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '50x9 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="early", estimated="false", job="snowgauge", instance="a"}', values: '45x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="gone", estimated="false", job="snowgauge", instance="a"}', values: '3x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="late", estimated="false", job="snowgauge", instance="a"}', values: '_x5 44x4 stale'}
    alert_rule_test:
      - eval_time: 10m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. late: 44.00 credits
      - eval_time: 40m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. late: 44.00 credits

  - name: without honor_labels the owner is in exported_team, and a former owner is not told the new one's causes
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="sre", day="2026-03-01", exported_team="sre", threshold="40", step="1", job="snowgauge", instance="a"}', values: '50x4 stale'}
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="ETL", team="sre", day="2026-03-01", exported_team="t1", threshold="40", step="1", job="snowgauge", instance="a"}', values: '_x5 50x4'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="sre", day="2026-03-01", exported_team="sre", rank="1", cause="of sre", estimated="false", job="snowgauge", instance="a"}', values: '50x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="sre", day="2026-03-01", exported_team="t1", rank="1", cause="of t1", estimated="false", job="snowgauge", instance="a"}', values: '_x5 50x4'}
    alert_rule_test:
      - eval_time: 9m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: sre, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. of sre: 50.00 credits
          - exp_labels: {severity: critical, account: prod, warehouse: "ETL", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. of t1: 50.00 credits

  - name: names stay text, in the causes and in the command
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_day_credits{account="prod", warehouse="O''B $(id) %s", team="t1", day="2026-03-01", threshold="40", step="1", job="snowgauge", instance="a"}', values: '50x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="O''B $(id) %s", team="t1", day="2026-03-01", rank="1", cause="<!channel> [a](b)\n@all {x} `y` R&D", estimated="false", job="snowgauge", instance="a"}', values: '50x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeWarehouseOverThreshold
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: "O'B $(id) %s", team: t1, day: '2026-03-01', threshold: '40', step: '1'}
            exp_annotations:
              summary: A Snowflake warehouse is over its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse O'B $(id) %s in account prod used 50.00 credits on 2026-03-01 (UTC), over its daily threshold of 40. If it is expected, raise the threshold. To see who spent what: snowgauge explain --account='prod' --warehouse='O'\''B $(id) %s' --from=2026-03-01 --to=2026-03-01
                To stop it: ALTER WAREHOUSE "O'B $(id) %s" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "O'B $(id) %s" ABORT ALL QUERIES
              causes: |-
                Top causes:
                1. __channel_ _a_(b)__all _x_ _y_ R&D: 50.00 credits

  - name: the warning at 80% and unusual spend name the service's causes
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", threshold="50", step="0", job="snowgauge", instance="a"}', values: '45x1'}
      - {series: 'snowflake_service_daily_threshold_credits{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '50x1'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '2x1'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="1", cause="DB.S.ORDERS", estimated="false", job="snowgauge", instance="a"}', values: '45x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeCreditsNearThreshold
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01', threshold: '50'}
            exp_annotations:
              summary: A Snowflake service is close to its daily credit threshold.
              cost_url: ''
              runbook_url: ''
              description: |-
                PIPE in account prod was billed 45.00 credits on 2026-03-01 (UTC), at least 80% of its daily threshold of 50. Look before it passes the threshold. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
              causes: |-
                Top causes:
                1. DB.S.ORDERS: 45.00 credits
      - eval_time: 1m
        alertname: SnowflakeSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01'}
            exp_annotations:
              summary: A Snowflake service is spending far more than usual.
              cost_url: ''
              runbook_url: ''
              description: |-
                PIPE in account prod was billed 45.00 credits on 2026-03-01 (UTC), more than 2 times what is usual for that day of the week (2.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
              causes: |-
                Top causes:
                1. DB.S.ORDERS: 45.00 credits

  - name: a high burn names today's causes, also while snowgauge is away
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x4 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x4 stale'}
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '64x4 stale'}
      - {series: 'snowflake_warehouse_burn_limit_credits_per_hour{account="prod", warehouse="ETL", team="t1", job="snowgauge", instance="a"}', values: '32x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="of today", estimated="true", job="snowgauge", instance="a"}', values: '3x4 stale'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-02-28", rank="1", cause="of yesterday", estimated="false", job="snowgauge", instance="a"}', values: '70x4 stale'}
    alert_rule_test:
      - eval_time: 3m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is burning credits fast.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod is running at about 64 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL'
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes today:
                1. of today: 3.00 credits (estimated)
      - eval_time: 8m
        alertname: SnowflakeWarehouseBurnHigh
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, warehouse: ETL, team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is burning credits fast.
              cost_url: ''
              runbook_url: ''
              description: |-
                Warehouse ETL in account prod is running at about 64 credits an hour, over its limit of 32. Make it smaller or, if it is meant to be this large, raise its burn limit. To see who spent what: snowgauge explain --account='prod' --warehouse='ETL'
                To stop it: ALTER WAREHOUSE "ETL" SUSPEND
                That lets running queries finish. To cancel them all: ALTER WAREHOUSE "ETL" ABORT ALL QUERIES
              causes: |-
                Top causes today:
                1. of today: 3.00 credits (estimated)

  - name: the budget's alerts name the month's causes
    interval: 1m
    input_series:
      - {series: 'snowflake_service_billed_credits_month_to_date{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '800 950'}
      - {series: 'snowflake_monthly_budget_credits{account="prod", job="snowgauge", instance="a"}', values: '900x1'}
      - {series: 'snowflake_month_forecast_credits{account="prod", job="snowgauge", instance="a"}', values: '1400x1'}
      - {series: 'snowflake_month_cause_credits{account="prod", rank="1", cause="DB.S.ORDERS", estimated="false", job="snowgauge", instance="a"}', values: '700x1'}
      - {series: 'snowflake_month_cause_credits{account="dev", rank="1", cause="of another account", estimated="false", job="snowgauge", instance="a"}', values: '900x1'}
    alert_rule_test:
      - eval_time: 0m
        alertname: SnowflakeBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: Snowflake spending is heading over the monthly budget.
              cost_url: ''
              runbook_url: ''
              description: |-
                Account prod is on course for 1,400.00 credits this month, over its budget of 900. Cut back, or raise monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --from=1970-01-01 --to=today
              causes: |-
                Top causes this month:
                1. DB.S.ORDERS: 700.00 credits
      - eval_time: 1m
        alertname: SnowflakeBudgetSpent
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: The monthly budget for Snowflake is spent.
              cost_url: ''
              runbook_url: ''
              description: |-
                Account prod has spent its monthly budget of 900: it has been billed 950.00 credits so far. Cut back, or raise monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --from=1970-01-01 --to=today
              causes: |-
                Top causes this month:
                1. DB.S.ORDERS: 700.00 credits

  - name: a monitor names today's causes on the warehouses that it governs
    interval: 1m
    input_series:
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_resource_monitor_used_credits{account="prod", monitor="ALL", job="snowgauge", instance="a"}', values: '95x1'}
      - {series: 'snowflake_resource_monitor_suspend_credits{account="prod", monitor="ALL", job="snowgauge", instance="a"}', values: '100x1'}
      - {series: 'snowflake_resource_monitor_info{account="prod", monitor="ALL", level="ACCOUNT", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_resource_monitor_used_credits{account="prod", monitor="SOME", job="snowgauge", instance="a"}', values: '100x1'}
      - {series: 'snowflake_resource_monitor_suspend_credits{account="prod", monitor="SOME", job="snowgauge", instance="a"}', values: '100x1'}
      - {series: 'snowflake_resource_monitor_info{account="prod", monitor="SOME", level="WAREHOUSE", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_monitor_suspended{account="prod", warehouse="SG", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_warehouse_info{account="prod", warehouse="ETL", team="t1", resource_monitor="SOME", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_warehouse_info{account="prod", warehouse="BI", team="t1", resource_monitor="SOME", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_warehouse_info{account="prod", warehouse="FREE", team="t1", resource_monitor="", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="1", cause="a", estimated="false", job="snowgauge", instance="a"}', values: '9x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="ETL", team="t1", day="2026-03-01", rank="2", cause="b", estimated="false", job="snowgauge", instance="a"}', values: '2x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="BI", team="t1", day="2026-03-01", rank="1", cause="c", estimated="false", job="snowgauge", instance="a"}', values: '20x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="BI", team="t1", day="2026-03-01", rank="2", cause="d", estimated="false", job="snowgauge", instance="a"}', values: '5x1'}
      - {series: 'snowflake_warehouse_cause_credits{account="prod", warehouse="FREE", team="t1", day="2026-03-01", rank="1", cause="e", estimated="false", job="snowgauge", instance="a"}', values: '50x1'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="WAREHOUSE_METERING", day="2026-03-01", rank="1", cause="e", estimated="false", job="snowgauge", instance="a"}', values: '50x1'}
      - {series: 'snowflake_service_cause_credits{account="prod", service_type="PIPE", day="2026-03-01", rank="1", cause="DB.S.ORDERS", estimated="false", job="snowgauge", instance="a"}', values: '80x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: SnowflakeMonitorNearSuspension
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, monitor: ALL}
            exp_annotations:
              summary: A Snowflake resource monitor is about to suspend warehouses.
              cost_url: ''
              runbook_url: ''
              description: |-
                Resource monitor ALL in account prod has used 95% of the 100 credits at which it suspends its warehouses. Stop what should not be running, or have an account administrator raise its CREDIT_QUOTA. To see who spent what: snowgauge explain --account='prod'
              causes: |-
                Top causes today:
                1. e: 50.00 credits
      - eval_time: 1m
        alertname: SnowflakeMonitorSuspended
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, monitor: SOME}
            exp_annotations:
              summary: A Snowflake resource monitor has suspended warehouses.
              cost_url: ''
              runbook_url: ''
              description: |-
                Resource monitor SOME in account prod has used 100% of the 100 credits at which it suspends its warehouses, so they run nothing. Have an account administrator run SHOW RESOURCE MONITORS, and raise the CREDIT_QUOTA that is used up. To see who spent what: snowgauge explain --account='prod'
              causes: |-
                Top causes today:
                1. c on BI: 20.00 credits
                2. a on ETL: 9.00 credits
                3. d on BI: 5.00 credits
          - exp_labels: {severity: critical, account: prod, warehouse: SG}
            exp_annotations:
              summary: A Snowflake resource monitor has suspended warehouses.
              cost_url: ''
              runbook_url: ''
              description: |-
                A resource monitor in account prod has suspended snowgauge's warehouse SG, and perhaps all others. New spending goes unseen. Have an account administrator run SHOW RESOURCE MONITORS, and raise the CREDIT_QUOTA that is used up. To see who spent what: snowgauge explain --account='prod'
              causes: ''
