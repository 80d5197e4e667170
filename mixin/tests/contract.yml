# The organization's contract. It ends on 1970-06-30, which is 15552000, and 1970-05-01 is 10368000.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it says how much and when, once for both replicas, and ends as soon as more is bought
    interval: 1m
    input_series:
      - {series: 'snowflake_contract_end_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '15552000x20'}
      - {series: 'snowflake_contract_end_timestamp_seconds{account="prod", job="snowgauge", instance="b"}', values: '15552000x20'}
      - {series: 'snowflake_contract_run_out_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '15552000x4 10368000x4 20000000x10'}
      - {series: 'snowflake_contract_run_out_timestamp_seconds{account="prod", job="snowgauge", instance="b"}', values: '15552000x4 10368000x4 20000000x10'}
      - {series: 'snowflake_contract_remaining_money{account="prod", currency="EUR", job="snowgauge", instance="a"}', values: '1250000.5x20'}
      - {series: 'snowflake_contract_remaining_money{account="prod", currency="EUR", job="snowgauge", instance="b"}', values: '1250000.5x20'}
      - {series: 'snowflake_contract_shortfall_money{account="prod", currency="EUR", job="snowgauge", instance="a"}', values: '0x4 6000x4 0x10'}
      - {series: 'snowflake_contract_shortfall_money{account="prod", currency="EUR", job="snowgauge", instance="b"}', values: '0x4 6000x4 0x10'}
    alert_rule_test:
      - {eval_time: 4m, alertname: SnowflakeContractRunningOut, exp_alerts: []}
      - eval_time: 5m
        alertname: SnowflakeContractRunningOut
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: &RunningOut
                summary: The balance of the Snowflake contract runs out before the contract ends.
                runbook_url: ''
              description: 'The contract of account prod''s organization ends on 1970-06-30, but its balance of 1,250,000.50 EUR runs out around 1970-05-01. At the recent pace, it is 6,000.00 EUR short. Usage beyond the balance is invoiced, often at a higher price. Ask Snowflake for more capacity or an early renewal, or spend less: "snowgauge savings" ranks what to change.'
      - {eval_time: 10m, alertname: SnowflakeContractRunningOut, exp_alerts: []}

  - name: a balance that is used up needs no pace, lasts through an outage, and ends with a renewal whose balance is awaited
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="contract", job="snowgauge", instance="a"}', values: '1x9 stale _x29 1x20'}
      - {series: 'snowflake_contract_end_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '15552000x9 stale _x29 15552000x4 47088000x15'}
      - {series: 'snowflake_contract_run_out_timestamp_seconds{account="prod", job="snowgauge", instance="a"}', values: '0x9 stale _x29 0x4 stale'}
      - {series: 'snowflake_contract_remaining_money{account="prod", currency="USD", job="snowgauge", instance="a"}', values: '0x9 stale _x29 0x4 stale'}
    alert_rule_test:
      - eval_time: 39m
        alertname: SnowflakeContractRunningOut
        exp_alerts:
          - exp_labels: {severity: warning, account: prod}
            exp_annotations:
              <<: *RunningOut
              description: 'The contract of account prod''s organization ends on 1970-06-30, but its balance was used up on 1970-01-01. Usage beyond the balance is invoiced, often at a higher price. Ask Snowflake for more capacity or an early renewal, or spend less: "snowgauge savings" ranks what to change.'
      - {eval_time: 45m, alertname: SnowflakeContractRunningOut, exp_alerts: []}

  - name: paying on demand raises nothing, and a view that was never read says how to grant it
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="on-demand", collector="contract", job="snowgauge", instance="a"}', values: '1x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="on-demand", collector="contract", job="snowgauge", instance="a"}', values: '97200x60'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="contract", job="snowgauge", instance="b"}', values: '0x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="contract", job="snowgauge", instance="b"}', values: '600x60'}
    alert_rule_test:
      - {eval_time: 60m, alertname: SnowflakeContractRunningOut, exp_alerts: []}
      - eval_time: 60m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: contract}
            exp_annotations:
              summary: A collector of Snowflake data is stale.
              runbook_url: ''
              description: 'The contract collector of account prod is failing, and has never succeeded. Alerts that rest on it cannot be trusted. It needs rows of ORGANIZATION_USAGE: in an account with ORGADMIN enabled, GRANT DATABASE ROLE SNOWFLAKE.ORGANIZATION_BILLING_VIEWER to snowgauge''s role. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
