# The links from alerts to the cost pages.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a link has its names escaped, today's date, and the address of an instance that watches the account
    interval: 1m
    input_series:
      - {series: 'snowflake_warehouse_burn_credits_per_hour{account="prod", warehouse="a&b=c #1+%|<é>", team="t1", job="snowgauge", instance="b"}', values: '2x90'}
      - {series: 'snowflake_warehouse_running_statements{account="prod", warehouse="a&b=c #1+%|<é>", team="t1", job="snowgauge", instance="b"}', values: '0x90'}
      - {series: 'snowflake_day_info{account="prod", period="today", day="1970-01-01", job="snowgauge", instance="b"}', values: '1x90'}
      - {series: 'snowflake_day_info{account="test", period="today", day="1970-01-01", job="snowgauge", instance="a"}', values: '1x90'}
      - {series: 'snowgauge_web_info{url="https://a.example.com", job="snowgauge", instance="a"}', values: '1x90'}
      - {series: 'snowgauge_web_info{url="https://b.example.com/gauge", job="snowgauge", instance="b"}', values: '1x90'}
    alert_rule_test:
      - eval_time: 90m
        alertname: SnowflakeWarehouseIdle
        exp_alerts:
          - exp_labels: {severity: info, account: prod, warehouse: 'a&b=c #1+%|<é>', team: t1}
            exp_annotations:
              summary: A Snowflake warehouse is running idle.
              cost_url: https://b.example.com/gauge/cost?account=prod&warehouse=a%26b%3Dc+%231%2B%25%7C%3C%C3%A9%3E&day=1970-01-01
              runbook_url: https://a.example.com/runbooks#snowflakewarehouseidle
              description: |-
                Warehouse a&b=c #1+%|<é> in account prod has run for at least 1h with no statement seen, at about 2 credits an hour. Have it suspend sooner: ALTER WAREHOUSE "a&b=c #1+%|<é>" SET AUTO_SUSPEND = 60
