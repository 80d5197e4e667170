# snowgauge itself is gone.
#
# The ALERTS_FOR_STATE query lists every alert that was ever active, with the minute
# at which it last became so. One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it fires once when both replicas have been down for 5 minutes, and resolves 5 minutes after one is back
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x9 1x10'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x4 0x25'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeDown, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: &Down
                summary: Prometheus cannot scrape snowgauge.
                runbook_url: ''
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a b. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
      - eval_time: 24m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *Down
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a b. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
      - {eval_time: 25m, alertname: SnowgaugeDown, exp_alerts: []}

  - name: a restart raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x3 1x20'}
    promql_expr_test:
      - {eval_time: 30m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeDown", alertstate="firing"}[1w])', exp_samples: []}

  - name: one replica is enough
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x60'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x60'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x9 0x50'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '3600x9 stale'}
    promql_expr_test:
      - {eval_time: 60m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeDown", alertstate="firing"}[1w])', exp_samples: []}

  - name: a target that is replaced raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '_x12 1x48'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '_x12 3600x48'}
    promql_expr_test:
      - {eval_time: 60m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeDown", alertstate="firing"}[1w])', exp_samples: []}

  - name: an account that is removed from the config raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x60'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
    promql_expr_test:
      - {eval_time: 60m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeDown", alertstate="firing"}[1w])', exp_samples: []}

  - name: a neighbour that watches another account is no replica
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x20'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x20'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x9 0x10'}
      - {series: 'snowgauge_collector_interval_seconds{account="dev", collector="credits", job="snowgauge", instance="b"}', values: '3600x9 stale'}
    alert_rule_test:
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *Down
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: b. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: a target that vanishes fires it
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 stale'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeDown, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *Down
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. The job has no targets. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: a job that was never scraped fires it, whatever else is up
    interval: 1m
    input_series:
      - {series: 'up{job="node", instance="a"}', values: '1x10'}
    alert_rule_test:
      - eval_time: 5m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *Down
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. The job has no targets. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: a crash loop is one alert
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x9 1 0x9 1x1 0x9'}
    alert_rule_test:
      - eval_time: 41m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *Down
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
    promql_expr_test:
      - eval_time: 41m
        expr: max by (job) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeDown"}[1w])) / 60
        exp_samples:
          - {labels: '{job="snowgauge"}', value: 10}

  - name: a target that service discovery drops is missed, though its neighbour is up
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'snowgauge_collector_interval_seconds{account="dev", collector="credits", job="snowgauge", instance="b"}', values: '3600x30'}
    promql_expr_test:
      - eval_time: 30m
        expr: max by (job) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeDown"}[1w])) / 60
        exp_samples:
          - {labels: '{job="snowgauge"}', value: 10}

  - name: a new target without the account is no loss, and neither is a replica less
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="dev", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '_x9 1x21'}
      - {series: 'snowgauge_collector_interval_seconds{account="dev", collector="credits", job="snowgauge", instance="b"}', values: '_x9 3600x21'}
      - {series: 'up{job="snowgauge", instance="c"}', values: '_x12 1x7 stale'}
    promql_expr_test:
      - eval_time: 30m
        expr: max by (job) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeDown"}[1w])) / 60
        exp_samples: []

  - name: a neighbour that hears another NiFi is no replica
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x20'}
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="east", job="snowgauge", instance="a"}', values: '0+60x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="west", job="snowgauge", instance="b"}', values: '0+60x30'}
    promql_expr_test:
      - eval_time: 30m
        expr: max by (job) (max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeDown"}[1w])) / 60
        exp_samples:
          - {labels: '{job="snowgauge"}', value: 10}
