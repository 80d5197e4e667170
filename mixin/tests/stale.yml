# A collector is stale. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it fires 20 minutes past its greatest age, once for both replicas, and resolves at once
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x10 600x149 9600x5'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '7200x165'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '_x10 300x155'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '7200x165'}
    alert_rule_test:
      - {eval_time: 150m, alertname: SnowgaugeSourceStale, exp_alerts: []}
      - eval_time: 151m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: credits}
            exp_annotations:
              <<: &SourceStale
                summary: A collector of Snowflake data is stale.
                runbook_url: ''
              description: 'The credits collector of account prod is failing, and last succeeded at 1970-01-01 00:10 UTC. Alerts that rest on it cannot be trusted. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
      - {eval_time: 160m, alertname: SnowgaugeSourceStale, exp_alerts: []}

  - name: each collector and account is held to its own age
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x10 600x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '1800x70'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="qli", job="snowgauge", instance="a"}', values: '_x10 600x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="qli", job="snowgauge", instance="a"}', values: '86400x70'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="dev", collector="credits", job="snowgauge", instance="a"}', values: '_x10 600x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="dev", collector="credits", job="snowgauge", instance="a"}', values: '7200x70'}
    alert_rule_test:
      - eval_time: 70m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: credits}
            exp_annotations:
              <<: *SourceStale
              description: 'The credits collector of account prod is failing, and last succeeded at 1970-01-01 00:10 UTC. Alerts that rest on it cannot be trusted. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'

  - name: one missed refresh raises nothing
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x10 600x119 7800x60'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '7200x190'}
    promql_expr_test:
      - {eval_time: 190m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w])', exp_samples: []}

  - name: one fresh replica is enough
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '0x200'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '7200x200'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '0+60x200'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '7200x200'}
    promql_expr_test:
      - {eval_time: 200m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w])', exp_samples: []}

  - name: a collector that has never succeeded says so, 20 minutes after the start
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x180 0x20'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x180 7200x20'}
    alert_rule_test:
      - {eval_time: 199m, alertname: SnowgaugeSourceStale, exp_alerts: []}
      - eval_time: 200m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: credits}
            exp_annotations:
              <<: *SourceStale
              description: 'The credits collector of account prod is failing, and has never succeeded. Alerts that rest on it cannot be trusted. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'

  - name: a slow first refresh raises nothing
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x180 0x11 11520x30'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x180 7200x42'}
    promql_expr_test:
      - {eval_time: 222m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w])', exp_samples: []}

  - name: it lasts through an outage of snowgauge, and a new address
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '_x10 600x59 stale'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '1800x69 stale'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '_x125 600x25'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '_x125 1800x25'}
    alert_rule_test:
      - eval_time: 124m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: credits}
            exp_annotations:
              <<: *SourceStale
              description: 'The credits collector of account prod is failing, and last succeeded at 1970-01-01 00:10 UTC. Alerts that rest on it cannot be trusted. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
      - eval_time: 150m
        alertname: SnowgaugeSourceStale
        exp_alerts:
          - exp_labels: {severity: warning, account: prod, collector: credits}
            exp_annotations:
              <<: *SourceStale
              description: 'The credits collector of account prod is failing, and last succeeded at 1970-01-01 00:10 UTC. Alerts that rest on it cannot be trusted. Read the cause and its fix in snowgauge''s log, or run "snowgauge check" beside it.'
    promql_expr_test:
      - eval_time: 150m
        expr: max by (account, collector) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeSourceStale"}[1w])) / 60
        exp_samples:
          - {labels: '{account="prod", collector="credits"}', value: 41}

  - name: a healthy collector that is switched off, or whose snowgauge stops, does not turn stale
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '0+60x19 stale'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '120x19 stale'}
    promql_expr_test:
      - {eval_time: 120m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w])', exp_samples: []}

  - name: a collector that is read more often than it is scraped is not stale between scrapes
    interval: 4m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '0+240x10'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '20x10'}
    promql_expr_test:
      - {eval_time: 40m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSourceStale"}[1w])', exp_samples: []}

  - name: a failing collector that is switched off resolves at once
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="tasks", job="snowgauge", instance="a"}', values: '0x39 stale'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="tasks", job="snowgauge", instance="a"}', values: '300x39 stale'}
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '0x40'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '7200x40'}
    promql_expr_test:
      - {eval_time: 39m, expr: 'count(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"})', exp_samples: [{labels: '{}', value: 1}]}
      - {eval_time: 40m, expr: 'ALERTS{alertname="SnowgaugeSourceStale"}', exp_samples: []}

  - name: a live collector fires 25 minutes after its last read
    interval: 1m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="warehouses", job="snowgauge", instance="a"}', values: '0+60x10 600x29 2460+60x9'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="warehouses", job="snowgauge", instance="a"}', values: '300x50'}
    promql_expr_test:
      - eval_time: 50m
        expr: sum(count_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w]))
        exp_samples: [{labels: '{}', value: 5}] # from minute 36 to 40
