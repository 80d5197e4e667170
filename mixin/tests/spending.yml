# Spending against what is usual, the budget and resource monitors, and snowgauge's own.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: an unusual day stays one alert across midnight, which is minute 10, with its own day's usual figure
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '40x4 41x4 43x90'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-02", step="0", job="snowgauge", instance="a"}', values: '_x10 0x90'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-02-28", step="0", job="snowgauge", instance="a"}', values: '5x9 stale'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '20x100'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 7x90'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-02-28", job="snowgauge", instance="a"}', values: '6x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-02-28", job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-02", job="snowgauge", instance="a"}', values: '_x10 1x90'}
      - {series: 'snowflake_day_info{account="prod", period="yesterday", day="2026-03-01", job="snowgauge", instance="a"}', values: '_x10 1x90'}
    alert_rule_test:
      - {eval_time: 4m, alertname: SnowflakeSpendUnusual, exp_alerts: []}
      - eval_time: 5m
        alertname: SnowflakeSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01'}
            exp_annotations:
              <<: &SnowflakeSpendUnusual
                summary: A Snowflake service is spending far more than usual.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                PIPE in account prod was billed 41.00 credits on 2026-03-01 (UTC), more than 2 times what is usual for that day of the week (20.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
      - eval_time: 100m
        alertname: SnowflakeSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: PIPE, day: '2026-03-01'}
            exp_annotations:
              <<: *SnowflakeSpendUnusual
              description: |-
                PIPE in account prod was billed 43.00 credits on 2026-03-01 (UTC), more than 2 times what is usual for that day of the week (20.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --service='PIPE' --from=2026-03-01 --to=2026-03-01
    promql_expr_test:
      - eval_time: 100m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="SnowflakeSpendUnusual"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 5}

  - name: small amounts raise nothing, nor does an account too young to have a usual; a new service does
    interval: 1m
    input_series:
      - {series: 'snowflake_service_day_credits{account="prod", service_type="PIPE", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '10.9x5'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="PIPE", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x5'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="YOUNG", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '900x5'}
      - {series: 'snowflake_service_day_credits{account="prod", service_type="AI_SERVICES", day="2026-03-01", step="0", job="snowgauge", instance="a"}', values: '9x2 10x2'}
      - {series: 'snowflake_service_day_usual_credits{account="prod", service_type="AI_SERVICES", day="2026-03-01", job="snowgauge", instance="a"}', values: '0x5'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="2026-03-01", job="snowgauge", instance="a"}', values: '1x9 stale'}
    alert_rule_test:
      - {eval_time: 2m, alertname: SnowflakeSpendUnusual, exp_alerts: []}
      - eval_time: 3m
        alertname: SnowflakeSpendUnusual
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, service_type: AI_SERVICES, day: '2026-03-01'}
            exp_annotations:
              <<: *SnowflakeSpendUnusual
              description: |-
                AI_SERVICES in account prod was billed 10.00 credits on 2026-03-01 (UTC), more than 2 times what is usual for that day of the week (0.00). Stop it unless it is planned. To see who spent what: snowgauge explain --account='prod' --service='AI_SERVICES' --from=2026-03-01 --to=2026-03-01

  - name: a forecast above the budget fires, and ends an hour after it falls back
    interval: 1m
    input_series:
      - {series: 'snowflake_month_forecast_credits{account="prod", job="snowgauge", instance="a"}', values: '1500000 1612345.6x4 1400000x70'}
      - {series: 'snowflake_monthly_budget_credits{account="prod", job="snowgauge", instance="a"}', values: '1500000x76'}
      - {series: 'snowflake_month_forecast_credits{account="dev", job="snowgauge", instance="a"}', values: '9000000x76'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeBudgetForecastExceeded, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &SnowflakeBudgetForecastExceeded
                summary: Snowflake spending is heading over the monthly budget.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                Account prod is on course for 1,612,345.60 credits this month, over its budget of 1500000. Cut back, or raise monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --from=1970-01-01 --to=today
      - {eval_time: 66m, alertname: SnowflakeBudgetForecastExceeded, exp_alerts: []}

  - name: a monitor fires at 90% of where it suspends, and resolves with a new period
    interval: 1m
    input_series:
      - {series: 'snowflake_resource_monitor_used_credits{account="prod", monitor="MAIN", job="snowgauge", instance="a"}', values: '719 720 800 0'}
      - {series: 'snowflake_resource_monitor_suspend_credits{account="prod", monitor="MAIN", job="snowgauge", instance="a"}', values: '800x3'}
      - {series: 'snowflake_resource_monitor_used_credits{account="prod", monitor="NOTIFY_ONLY", job="snowgauge", instance="a"}', values: '5000x3'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeMonitorNearSuspension, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeMonitorNearSuspension
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, monitor: MAIN}
            exp_annotations:
              <<: &SnowflakeMonitorNearSuspension
                summary: A Snowflake resource monitor is about to suspend warehouses.
                causes: ''
                cost_url: ''
                runbook_url: ''
              description: |-
                Resource monitor MAIN in account prod has used 90% of the 800 credits at which it suspends its warehouses. Stop what should not be running, or have an account administrator raise its CREDIT_QUOTA. To see who spent what: snowgauge explain --account='prod'
      - {eval_time: 3m, alertname: SnowflakeMonitorNearSuspension, exp_alerts: []}

  - name: own cost fires for a dedicated warehouse only, and lasts past midnight
    interval: 1m
    input_series:
      - {series: 'snowgauge_own_credits_today{account="prod", warehouse="SG", dedicated="true", job="snowgauge", instance="a"}', values: '2 2.5x8 0x90'}
      - {series: 'snowgauge_own_credits_yesterday{account="prod", warehouse="SG", dedicated="true", job="snowgauge", instance="a"}', values: '0.4x9 2.75x90'}
      - {series: 'snowgauge_own_credits_today{account="dev", warehouse="SHARED", dedicated="false", job="snowgauge", instance="a"}', values: '90x100'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowgaugeOwnCostHigh, exp_alerts: []}
      - eval_time: 100m
        alertname: SnowgaugeOwnCostHigh
        exp_alerts:
          - exp_labels: {severity: info, account: prod, warehouse: SG}
            exp_annotations:
              <<: &SnowgaugeOwnCostHigh
                summary: The monitoring itself is costing more than it should.
                cost_url: ''
                runbook_url: ''
              description: 'snowgauge''s warehouse SG in account prod used 2.75 credits in a day, more than the limit of 2. Check that it is X-Small and that nothing else uses it. "snowgauge check" says what each schedule costs.'
    promql_expr_test:
      - eval_time: 100m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeOwnCostHigh"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a budget that is spent is said to be, and replicas are not added up
    interval: 1m
    input_series:
      - {series: 'snowflake_service_billed_credits_month_to_date{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '100x10'}
      - {series: 'snowflake_service_billed_credits_month_to_date{account="prod", service_type="WAREHOUSE_METERING", job="snowgauge", instance="a"}', values: '800x4 1097x5'}
      - {series: 'snowflake_service_billed_credits_month_to_date{account="prod", service_type="PIPE", job="snowgauge", instance="b"}', values: '100x10'}
      - {series: 'snowflake_monthly_budget_credits{account="prod", job="snowgauge", instance="a"}', values: '900x10'}
      - {series: 'snowflake_monthly_budget_credits{account="prod", job="snowgauge", instance="b"}', values: '900x10'}
      - {series: 'snowflake_month_forecast_credits{account="prod", job="snowgauge", instance="a"}', values: '1400x10'}
    alert_rule_test:
      - {eval_time: 4m, alertname: SnowflakeBudgetSpent, exp_alerts: []}
      - eval_time: 5m
        alertname: SnowflakeBudgetSpent
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: The monthly budget for Snowflake is spent.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                Account prod has spent its monthly budget of 900: it has been billed 1,197.00 credits so far. Cut back, or raise monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --from=1970-01-01 --to=today
      - eval_time: 5m
        alertname: SnowflakeBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: Snowflake spending is heading over the monthly budget.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                Account prod has spent its budget of 900, and will reach 1,400.00 credits this month at this rate. Cut back, or raise monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --from=1970-01-01 --to=today

  - name: the forecast does not begin once the budget is spent
    interval: 1m
    input_series:
      - {series: 'snowflake_service_billed_credits_month_to_date{account="prod", service_type="PIPE", job="snowgauge", instance="a"}', values: '1197x5'}
      - {series: 'snowflake_monthly_budget_credits{account="prod", job="snowgauge", instance="a"}', values: '900x5'}
      - {series: 'snowflake_month_forecast_credits{account="prod", job="snowgauge", instance="a"}', values: '1400x5'}
    alert_rule_test:
      - {eval_time: 5m, alertname: SnowflakeBudgetForecastExceeded, exp_alerts: []}

  - name: a monitor that is used up says so at once, and not that it is about to be
    interval: 1m
    input_series:
      - {series: 'snowflake_resource_monitor_used_credits{account="prod", monitor="MAIN", job="snowgauge", instance="a"}', values: '700 808 808'}
      - {series: 'snowflake_resource_monitor_suspend_credits{account="prod", monitor="MAIN", job="snowgauge", instance="a"}', values: '800 800 2000'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeMonitorSuspended, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeMonitorSuspended
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, monitor: MAIN}
            exp_annotations:
              summary: A Snowflake resource monitor has suspended warehouses.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                Resource monitor MAIN in account prod has used 101% of the 800 credits at which it suspends its warehouses, so they run nothing. Have an account administrator run SHOW RESOURCE MONITORS, and raise the CREDIT_QUOTA that is used up. To see who spent what: snowgauge explain --account='prod'
      - {eval_time: 1m, alertname: SnowflakeMonitorNearSuspension, exp_alerts: []}
      - {eval_time: 2m, alertname: SnowflakeMonitorSuspended, exp_alerts: []}

  - name: SnowflakeMonitorSuspended lasts as long as its gauge is 1
    interval: 1m
    input_series:
      - {series: 'snowflake_monitor_suspended{account="prod", warehouse="SG", job="snowgauge", instance="a"}', values: '0 1x1 0'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeMonitorSuspended, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeMonitorSuspended
        exp_alerts:
          - exp_labels: {severity: critical, account: prod, warehouse: SG}
            exp_annotations:
              summary: A Snowflake resource monitor has suspended warehouses.
              causes: ''
              cost_url: ''
              runbook_url: ''
              description: |-
                A resource monitor in account prod has suspended snowgauge's warehouse SG, and perhaps all others. New spending goes unseen. Have an account administrator run SHOW RESOURCE MONITORS, and raise the CREDIT_QUOTA that is used up. To see who spent what: snowgauge explain --account='prod'
      - {eval_time: 3m, alertname: SnowflakeMonitorSuspended, exp_alerts: []}
