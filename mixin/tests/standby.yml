# SnowgaugeDown with standby replicas, and where only NiFi is watched. Targets go down at minute 10.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: the active replica is down and a standby is up, until that is made active
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x20'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="a"}', values: '0x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'snowgauge_nifi_records_total{kind="bulletin", outcome="accepted", job="snowgauge", instance="a"}', values: '7x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="b"}', values: '1x19 0x10'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '3600x30'}
      - {series: 'snowgauge_nifi_records_total{kind="bulletin", outcome="accepted", job="snowgauge", instance="b"}', values: '_x20 0x10'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeDown, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: &SnowgaugeDown
                summary: Prometheus cannot scrape snowgauge.
                runbook_url: ''
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a. A standby is up, but it only exports Snowflake gauges. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
      - {eval_time: 25m, alertname: SnowgaugeDown, exp_alerts: []}

  - name: a standby that is down raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x30'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="a"}', values: '0x30'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x30'}
      - {series: 'snowgauge_nifi_records_total{kind="bulletin", outcome="accepted", job="snowgauge", instance="a"}', values: '7x30'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x9 0x20'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="b"}', values: '1x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '3600x9 stale'}
    promql_expr_test:
      - {eval_time: 30m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeDown", alertstate="firing"}[1w])', exp_samples: []}

  - name: a standby with no active replica among the targets fires it
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x5'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="b"}', values: '1x5'}
    alert_rule_test:
      - eval_time: 5m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeDown
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. A standby is up, but it only exports Snowflake gauges. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: another account's active replica is no stand-in
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x20'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="a"}', values: '0x9 stale'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="a"}', values: '3600x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '3600x30'}
      - {series: 'up{job="snowgauge", instance="c"}', values: '1x30'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="c"}', values: '0x30'}
      - {series: 'snowgauge_collector_interval_seconds{account="dev", collector="credits", job="snowgauge", instance="c"}', values: '3600x30'}
    alert_rule_test:
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeDown
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a. A standby is up, but it only exports Snowflake gauges. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: a site with only NiFi is silent until its instance is down
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x20'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="a"}', values: '0x9 stale'}
      - {series: 'snowgauge_nifi_records_total{kind="bulletin", outcome="accepted", job="snowgauge", instance="a"}', values: '7x9 stale'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeDown, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeDown
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'

  - name: a neighbour that watches only Snowflake is no stand-in for NiFi
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x9 0x20'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="a"}', values: '0x9 stale'}
      - {series: 'snowgauge_nifi_records_total{kind="bulletin", outcome="accepted", job="snowgauge", instance="a"}', values: '7x9 stale'}
      - {series: 'up{job="snowgauge", instance="b"}', values: '1x30'}
      - {series: 'snowgauge_standby{job="snowgauge", instance="b"}', values: '0x30'}
      - {series: 'snowgauge_collector_interval_seconds{account="prod", collector="credits", job="snowgauge", instance="b"}', values: '3600x30'}
    alert_rule_test:
      - eval_time: 15m
        alertname: SnowgaugeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeDown
              description: 'Prometheus has not been able to scrape an active snowgauge (job snowgauge) for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs. Not answering: a. Start it, or read why it stopped in its log. If it runs, Prometheus''s targets page says why the scrape fails.'
