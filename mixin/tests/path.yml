# The links between Alertmanager, the receiver and people. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: the heartbeat fires only where a receiver waits for it
    interval: 1m
    input_series:
      - {series: 'snowgauge_heartbeat_last_received_timestamp_seconds{job="snowgauge", instance="a"}', values: '_ 60'}
    alert_rule_test:
      - {eval_time: 0m, alertname: SnowgaugeHeartbeat, exp_alerts: []}
      - eval_time: 1m
        alertname: SnowgaugeHeartbeat
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: This alert always fires, so that snowgauge can tell when alerts stop arriving.
              runbook_url: ''
              description: 'It is meant for snowgauge''s receiver, and not for people. If you are reading it, run "snowgauge alertmanager-config" again, which writes its route.'

  - name: a heartbeat that stops is missed after 11 minutes, and explains the failing webhook
    interval: 1m
    input_series:
      - {series: 'snowgauge_heartbeat_last_received_timestamp_seconds{job="snowgauge", instance="a"}', values: '0+60x10 600x29 2460+60x20'}
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x61'}
      - {series: 'alertmanager_notifications_failed_total{integration="webhook", job="alertmanager"}', values: '0x10 5+5x29 150x20'}
    alert_rule_test:
      - {eval_time: 20m, alertname: SnowgaugeHeartbeatMissing, exp_alerts: []}
      - eval_time: 21m
        alertname: SnowgaugeHeartbeatMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Alertmanager is not reaching snowgauge's receiver.
              runbook_url: ''
              description: 'snowgauge''s receiver has had no heartbeat from Alertmanager since 1970-01-01 00:10 UTC, so alerts that go through it are not arriving either. Read the reason in Alertmanager''s log, and check receiver.external_url, the webhook token, and that no silence covers SnowgaugeHeartbeat.'
      - {eval_time: 41m, alertname: SnowgaugeHeartbeatMissing, exp_alerts: []}
    promql_expr_test:
      - {eval_time: 61m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeAlertmanagerFailing", alertstate="firing"}[1w])', exp_samples: []}

  - name: one that never came is missed too
    interval: 1m
    input_series:
      - {series: 'snowgauge_heartbeat_last_received_timestamp_seconds{job="snowgauge", instance="a"}', values: '_x60 0x10'}
    alert_rule_test:
      - {eval_time: 64m, alertname: SnowgaugeHeartbeatMissing, exp_alerts: []}
      - eval_time: 65m
        alertname: SnowgaugeHeartbeatMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Alertmanager is not reaching snowgauge's receiver.
              runbook_url: ''
              description: 'snowgauge''s receiver has had no heartbeat from Alertmanager, so alerts that go through it are not arriving either. Read the reason in Alertmanager''s log, and check receiver.external_url, the webhook token, and that no silence covers SnowgaugeHeartbeat.'

  - name: an outage of snowgauge, and a replica that hears nothing, are no missed heartbeat
    interval: 1m
    input_series:
      - {series: 'snowgauge_heartbeat_last_received_timestamp_seconds{job="snowgauge", instance="a"}', values: '0+60x10 stale _x29 600 2520+60x20'}
      - {series: 'snowgauge_heartbeat_last_received_timestamp_seconds{job="snowgauge", instance="b"}', values: '0x10 stale _x29 0x21'}
    promql_expr_test:
      - {eval_time: 62m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeHeartbeatMissing", alertstate="firing"}[1w])', exp_samples: []}

  - name: a delivery that fails at each group_interval fires 7 minutes after it is first given up, unless it is somebody else's
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x40'}
      - {series: 'alertmanager_notifications_failed_total{integration="slack", job="alertmanager"}', values: '0x4 1x4 2x4 3x4 4x20'}
      - {series: 'alertmanager_notifications_failed_total{integration="pagerduty", receiver_name="theirs", job="alertmanager"}', values: '0+1x40'}
    alert_rule_test:
      - {eval_time: 11m, alertname: SnowgaugeAlertmanagerFailing, exp_alerts: []}
      - eval_time: 12m
        alertname: SnowgaugeAlertmanagerFailing
        exp_alerts:
          - exp_labels: {severity: critical, integration: slack}
            exp_annotations:
              summary: Alertmanager is failing to deliver alerts.
              runbook_url: ''
              description: 'Alertmanager keeps failing to send by slack, so somebody is not being told of an alert. Read the receiver and the reason in Alertmanager''s log, and see on its page what is firing.'
      - {eval_time: 29m, alertname: SnowgaugeAlertmanagerFailing, exp_alerts: []}

  - name: heartbeats that fail through a restart of snowgauge raise nothing, and a webhook that goes on failing does
    interval: 1m
    input_series:
      - {series: 'up{job="snowgauge", instance="a"}', values: '1x60'}
      - {series: 'alertmanager_notifications_failed_total{integration="webhook", job="alertmanager"}', values: '0x9 2+2x2 6x17 7x4 8x4 9x4 10x14'}
    alert_rule_test:
      - {eval_time: 21m, alertname: SnowgaugeAlertmanagerFailing, exp_alerts: []}
      - {eval_time: 42m, alertname: SnowgaugeAlertmanagerFailing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 43m
        expr: count_over_time(ALERTS{alertname="SnowgaugeAlertmanagerFailing", alertstate="firing"}[1w])
        exp_samples: [{labels: '{alertname="SnowgaugeAlertmanagerFailing", alertstate="firing", integration="webhook", severity="critical"}', value: 1}]
