# What NiFi's status reports show, and their absence. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a full queue fires after 15 minutes, outlasts a short relief, and resolves after 10 clear minutes
    interval: 1m
    input_series:
      - {series: 'nifi_connection_back_pressure{platform="nifi", team="t1", group="orders", connection_id="c1", connection_name="success", source_name="Fetch", destination_name="PutSQL", job="snowgauge", instance="a"}', values: '0x4 1x19 0x4 1x9 0x20'}
      - {series: 'nifi_connection_back_pressure{platform="nifi", team="t2", group="orders", connection_id="c2", connection_name="success", source_name="Fetch", destination_name="PutSQL", job="snowgauge", instance="a"}', values: '0x60'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x60'}
    alert_rule_test:
      - {eval_time: 19m, alertname: NifiBackPressure, exp_alerts: []}
      - eval_time: 20m
        alertname: NifiBackPressure
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, group: orders, connection_id: c1, connection_name: success, source_name: Fetch, destination_name: PutSQL}
            exp_annotations:
              <<: &NifiBackPressure
                summary: A NiFi queue is full and holds up its flow.
                runbook_url: ''
              description: 'The queue success from Fetch to PutSQL in group orders on NiFi (nifi) has been full for at least 15m, so what feeds it is not being run. See whether the component after the queue is stopped, invalid, failing or slow.'
              feed_url: 'https://sg/t1'
      - eval_time: 49m
        alertname: NifiBackPressure
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, group: orders, connection_id: c1, connection_name: success, source_name: Fetch, destination_name: PutSQL}
            exp_annotations:
              <<: *NifiBackPressure
              description: 'The queue success from Fetch to PutSQL in group orders on NiFi (nifi) has been full for at least 15m, so what feeds it is not being run. See whether the component after the queue is stopped, invalid, failing or slow.'
              feed_url: 'https://sg/t1'
      - {eval_time: 50m, alertname: NifiBackPressure, exp_alerts: []}
    promql_expr_test:
      - eval_time: 50m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="NifiBackPressure"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 5}

  - name: a queue that is full for a while, or is deleted when full, raises nothing
    interval: 1m
    input_series:
      - {series: 'nifi_connection_back_pressure{platform="nifi", team="t1", group="orders", connection_id="c1", connection_name="success", source_name="Fetch", destination_name="PutSQL", job="snowgauge", instance="a"}', values: '1x13 0x30'}
      - {series: 'nifi_connection_back_pressure{platform="nifi", team="t1", group="orders", connection_id="c2", connection_name="success", source_name="Fetch", destination_name="PutSQL", job="snowgauge", instance="a"}', values: '1x4 stale'}
    promql_expr_test:
      - {eval_time: 40m, expr: 'last_over_time(ALERTS{alertname="NifiBackPressure", alertstate="firing"}[1w])', exp_samples: []}

  - name: a queue past the cap fires too
    interval: 1m
    input_series:
      - {series: 'nifi_connection_back_pressure{platform="nifi", team="t1", connection_id="overflow", connection_name="other connections", job="snowgauge", instance="a"}', values: '1x15'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x15'}
    alert_rule_test:
      - eval_time: 15m
        alertname: NifiBackPressure
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, connection_id: overflow, connection_name: 'other connections'}
            exp_annotations:
              <<: *NifiBackPressure
              description: 'One of the queues that are too many to list on NiFi (nifi) has been full for at least 15m, so what feeds it is not being run. See whether the component after the queue is stopped, invalid, failing or slow.'
              feed_url: 'https://sg/t1'

  - name: one silent node fires after 25 minutes, and resolves at its next report
    interval: 1m
    input_series:
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="nifi", node="n1", job="snowgauge", instance="a"}', values: '0+60x10 600x29 2460x5'}
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="nifi", node="n2", job="snowgauge", instance="a"}', values: '0+60x46'}
    alert_rule_test:
      - {eval_time: 35m, alertname: NifiStatusMissing, exp_alerts: []}
      - eval_time: 36m
        alertname: NifiStatusMissing
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, node: n1}
            exp_annotations:
              <<: &NifiStatusMissing
                summary: NiFi has stopped reporting.
                runbook_url: ''
              description: 'NiFi (nifi) has sent no status from node n1 since 1970-01-01 00:10 UTC. It may be down or cut off, and then its errors raise no alert. Check that it runs, and that its SiteToSiteStatusReportingTask is started and shows no bulletin. If it is gone for good, list it in nifi.retired_nodes.'
      - {eval_time: 41m, alertname: NifiStatusMissing, exp_alerts: []}

  - name: an outage of snowgauge is not blamed on NiFi, which reports 5 minutes after it
    interval: 1m
    input_series:
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="nifi", node="n1", job="snowgauge", instance="a"}', values: '0+60x10 stale _x38 600x4 3300+60x20'}
    promql_expr_test:
      - {eval_time: 75m, expr: 'last_over_time(ALERTS{alertname="NifiStatusMissing", alertstate="firing"}[1w])', exp_samples: []}

  - name: a node that is retired ends at once
    interval: 1m
    input_series:
      - {series: 'nifi_status_last_report_timestamp_seconds{platform="nifi", node="n1", job="snowgauge", instance="a"}', values: '0x39 stale'}
      - {series: 'snowgauge_nifi_records_total{kind="status", job="snowgauge", instance="a"}', values: '5x40'}
    alert_rule_test:
      - {eval_time: 40m, alertname: NifiStatusMissing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 40m
        expr: max by (node) (max_over_time(ALERTS_FOR_STATE{alertname="NifiStatusMissing"}[1w])) / 60
        exp_samples:
          - {labels: '{node="n1"}', value: 16}
