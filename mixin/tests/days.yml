# Scenarios that last for days, evaluated seldom so that they are quick.
rule_files: [../dist/alerts.yml]
evaluation_interval: 15m
tests:
  - name: a target that is down, then vanishes for days, is one alert
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x9 stale'}
    alert_rule_test:
      - eval_time: 2d
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              summary: Prometheus cannot scrape snowgauge.
              runbook_url: ''
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. The job has no targets. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
    promql_expr_test:
      - eval_time: 2d
        expr: max by (job) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeDown"}[1w])) / 60
        exp_samples:
          - {labels: '{job="snowgauge"}', value: 15}

  - name: a daily collector is stale once its next read is an hour overdue
    interval: 15m
    input_series:
      - {series: 'snowgauge_collector_last_success_timestamp_seconds{account="prod", collector="storage", job="snowgauge", instance="a"}', values: '_ 900x104'}
      - {series: 'snowgauge_collector_max_age_seconds{account="prod", collector="storage", job="snowgauge", instance="a"}', values: '90000x105'}
    promql_expr_test:
      - eval_time: 26h15m
        expr: sum(count_over_time(ALERTS{alertname="SnowgaugeSourceStale", alertstate="firing"}[1w]))
        exp_samples: [{labels: '{}', value: 2}] # stale at 25:30, firing at 26:00 and 26:15

  - name: a Slack destination that stays broken, and a NiFi that stays silent, are one alert for days
    interval: 15m
    input_series:
      - {series: 'snowgauge_slack_failing_since_timestamp_seconds{destination="finops", job="snowgauge", instance="a"}', values: '900x200'}
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="nifi", node="n1", job="snowgauge", instance="a"}', values: '0x200'}
    promql_expr_test:
      - eval_time: 2d
        expr: max by (alertname) (ALERTS_FOR_STATE{alertname!="SnowgaugeDown"}) / 60
        exp_samples:
          - {labels: '{alertname="SnowgaugeSlackFailing"}', value: 0}
          - {labels: '{alertname="NifiStatusMissing"}', value: 30}
