# Teams' budgets.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a team is told of its forecast, then that the budget is spent, then that it is spent twice
    interval: 1m
    input_series:
      - {series: 'snowgauge_web_info{url="https://gauge.example.com", job="snowgauge", instance="a"}', values: '1x9'}
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="R&D", job="snowgauge", instance="a"}', values: '900x9'}
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="R&D", job="snowgauge", instance="a"}', values: '900 1200 1300 1400 2500'}
      - {series: 'snowflake_team_credits_month_to_date{account="prod", team="R&D", job="snowgauge", instance="a"}', values: '300 400 900 950 1801'}
      - {series: 'snowflake_team_month_forecast_money{account="prod", team="R&D", currency="EUR", job="snowgauge", instance="a"}', values: '2700 3500'}
      - {series: 'snowflake_team_money_month_to_date{account="prod", team="R&D", currency="EUR", job="snowgauge", instance="a"}', values: '900 1150'}
      - {series: 'snowflake_team_cause_credits{account="prod", team="R&D", rank="1", cause="model.<b>", estimated="true", job="snowgauge", instance="a"}', values: '250x9'}
      - {series: 'snowflake_team_cause_credits{account="prod", team="R&D", rank="2", cause="(idle)", estimated="false", job="snowgauge", instance="a"}', values: '90x9'}
      # Another team's figures, causes and lack of a budget change nothing.
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="sales", job="snowgauge", instance="a"}', values: '90000x9'}
      - {series: 'snowflake_team_credits_month_to_date{account="prod", team="sales", job="snowgauge", instance="a"}', values: '50000x9'}
      - {series: 'snowflake_team_cause_credits{account="prod", team="sales", rank="1", cause="secret", estimated="false", job="snowgauge", instance="a"}', values: '5000x9'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeTeamBudgetForecastExceeded, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowflakeTeamBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, team: R&D, stage: forecast}
            exp_annotations:
              summary: &forecast A team's spending is heading over its monthly budget.
              description: |-
                Team R&D is on course for 1,200.00 credits (about 3,500.00 EUR) this month, over its budget of 900. It has spent 400.00 credits (about 1,150.00 EUR) so far. Cut back, or raise the team's monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --team='R&D' --from=1970-01-01 --to=today
              causes: |-
                Top causes this month:
                1. model._b_ in prod: 250.00 credits (estimated)
                2. (idle) in prod: 90.00 credits
              cost_url: https://gauge.example.com/cost/teams?account=prod&month=1970-01&team=R%26D
              runbook_url: https://gauge.example.com/runbooks#snowflaketeambudgetforecastexceeded
    promql_expr_test:
      - eval_time: 9m
        expr: max by (stage) (ALERTS_FOR_STATE{alertname="SnowflakeTeamBudgetForecastExceeded"}) % 3600 / 60
        exp_samples:
          - {labels: '{stage="forecast"}', value: 1}
          - {labels: '{stage="spent"}', value: 3}
          - {labels: '{stage="doubled"}', value: 4}

  - name: spend that is split over accounts adds up, and neither replicas nor accounts multiply it or the budget
    interval: 1m
    input_series:
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '900x5'}
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="b"}', values: '900x5'}
      - {series: 'snowflake_team_monthly_budget_credits{account="dev", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '900x5'}
      - {series: 'snowflake_team_credits_month_to_date{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '500 600'}
      - {series: 'snowflake_team_credits_month_to_date{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="b"}', values: '500 590'}
      - {series: 'snowflake_team_credits_month_to_date{account="dev", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '300 350'}
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '550 700'}
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="sre", exported_team="finance", job="snowgauge", instance="b"}', values: '550 690'}
      - {series: 'snowflake_team_month_forecast_credits{account="dev", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '350 400'}
      # Only one account has a price, so there is no sum of money.
      - {series: 'snowflake_team_money_month_to_date{account="dev", currency="USD", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '600 700'}
      - {series: 'snowflake_team_cause_credits{account="dev", rank="1", cause="role:QA", estimated="false", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '340x5'}
      - {series: 'snowflake_team_cause_credits{account="prod", rank="1", cause="role:FIN", estimated="false", team="sre", exported_team="finance", job="snowgauge", instance="a"}', values: '500x5'}
      - {series: 'snowflake_team_cause_credits{account="prod", rank="1", cause="role:FIN", estimated="false", team="sre", exported_team="finance", job="snowgauge", instance="b"}', values: '490x5'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowflakeTeamBudgetForecastExceeded, exp_alerts: []}
      # The forecast does not begin, since the budget is spent already.
      - eval_time: 1m
        alertname: SnowflakeTeamBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, team: finance, stage: spent}
            exp_annotations:
              summary: A team has spent its monthly budget.
              description: |-
                Team finance has spent 950.00 credits this month, more than its budget of 900. At this rate it will reach 1,100.00 credits. By account: dev 350.00, prod 600.00. Cut back, or raise the team's monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --team='finance' --from=1970-01-01 --to=today
              causes: |-
                Top causes this month:
                1. role:FIN in prod: 500.00 credits
                2. role:QA in dev: 340.00 credits
              cost_url: ''
              runbook_url: ''

  - name: an alert does not resolve while its figure is unknown, and does an hour after good news; the default team hears of the gap
    interval: 1m
    input_series:
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="finance", job="snowgauge", instance="a"}', values: '900x270'}
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="finance", job="snowgauge", instance="a"}', values: '1000 stale _x198 800x70'}
    alert_rule_test:
      - {eval_time: 180m, alertname: SnowgaugeTeamBudgetsUnwatched, exp_alerts: []}
      - eval_time: 181m
        alertname: SnowgaugeTeamBudgetsUnwatched
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              summary: Teams' budgets cannot be checked.
              description: |-
                The history of account prod has lacked a day of this month or of the last week for at least 3h, so its teams' credits are unknown, and one may pass its budget unseen. Read the missing days, or see why that fails: snowgauge history sync --account='prod'
              runbook_url: ''
      - eval_time: 199m
        alertname: SnowflakeTeamBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, team: finance, stage: forecast}
            exp_annotations:
              summary: *forecast
              description: |-
                Team finance was heading over its budget of 900 when that was last known. Account prod is left out, since its history is incomplete or stale. Cut back, or raise the team's monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --team='finance' --from=1970-01-01 --to=today
              causes: ''
              cost_url: ''
              runbook_url: ''
      - {eval_time: 200m, alertname: SnowgaugeTeamBudgetsUnwatched, exp_alerts: []}
      - {eval_time: 261m, alertname: SnowflakeTeamBudgetForecastExceeded, exp_alerts: []}

  - name: a stale history explains why budgets are unwatched
    interval: 1m
    input_series:
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="finance", job="snowgauge", instance="a"}', values: '900x200'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="history", job="snowgauge", instance="a"}', values: '0x200'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="history", job="snowgauge", instance="a"}', values: '60x200'}
    alert_rule_test:
      - {eval_time: 200m, alertname: SnowgaugeTeamBudgetsUnwatched, exp_alerts: []}
      - {eval_time: 200m, alertname: SnowflakeTeamBudgetForecastExceeded, exp_alerts: []}

  - name: a month's alerts end an hour into the next
    interval: 1m
    input_series:
      - {series: 'snowflake_team_monthly_budget_credits{account="prod", team="finance", job="snowgauge", instance="a"}', values: '900x70'}
      - {series: 'snowflake_team_credits_month_to_date{account="prod", team="finance", job="snowgauge", instance="a"}', values: '2000x4 0x66'}
      - {series: 'snowflake_team_month_forecast_credits{account="prod", team="finance", job="snowgauge", instance="a"}', values: '2000x4 500x66'}
    alert_rule_test:
      - eval_time: 30m
        alertname: SnowflakeTeamBudgetForecastExceeded
        exp_alerts:
          - exp_labels: {severity: warning, team: finance, stage: doubled}
            exp_annotations:
              summary: A team has spent twice its monthly budget.
              description: |-
                Team finance has spent 2,000.00 credits this month, more than twice its budget of 900. At this rate it will reach 2,000.00 credits. Cut back, or raise the team's monthly_budget_credits. To see who spent what: snowgauge explain --account='prod' --team='finance' --from=1970-01-01 --to=today
              causes: ''
              cost_url: ''
              runbook_url: ''
      - {eval_time: 66m, alertname: SnowflakeTeamBudgetForecastExceeded, exp_alerts: []}
