# What snowgauge fails to take in or to pass on. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a first and only failure fires, outlasts the restart that zeroes it, and ends with a success
    interval: 1m
    input_series:
      - {series: 'snowgauge_slack_last_failure_timestamp_seconds{destination="finops", job="snowgauge", instance="a"}', values: '0x4 300x14 stale 0x109'}
      - {series: 'snowgauge_slack_last_success_timestamp_seconds{destination="finops", job="snowgauge", instance="a"}', values: '0x19 stale 0x99 7260x9'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeSlackFailing, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeSlackFailing
        exp_alerts:
          - exp_labels: {severity: warning, destination: finops}
            exp_annotations:
              <<: &SnowgaugeSlackFailing
                summary: Messages are not reaching Slack.
                runbook_url: ''
              description: 'snowgauge failed to post to the Slack destination finops at 1970-01-01 00:05 UTC, and nothing has got through since. Read Slack''s reason in its log: usually a revoked secret, an archived channel, or a bot that was not invited.'
      - eval_time: 120m
        alertname: SnowgaugeSlackFailing
        exp_alerts:
          - exp_labels: {severity: warning, destination: finops}
            exp_annotations:
              <<: *SnowgaugeSlackFailing
              description: 'snowgauge failed to post to the Slack destination finops at 1970-01-01 00:05 UTC, and nothing has got through since. Read Slack''s reason in its log: usually a revoked secret, an archived channel, or a bot that was not invited.'
      - {eval_time: 121m, alertname: SnowgaugeSlackFailing, exp_alerts: []}
    promql_expr_test:
      - eval_time: 130m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="SnowgaugeSlackFailing"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 5}

  - name: a failure that a retry mends raises nothing, after a restart either
    interval: 1m
    input_series:
      - {series: 'snowgauge_slack_last_failure_timestamp_seconds{destination="finops", job="snowgauge", instance="a"}', values: '0x4 300x14 stale 0x30'}
      - {series: 'snowgauge_slack_last_success_timestamp_seconds{destination="finops", job="snowgauge", instance="a"}', values: '0x9 600x9 stale 0x30'}
      - {series: 'snowgauge_slack_last_failure_timestamp_seconds{destination="unused", job="snowgauge", instance="a"}', values: '0x50'}
      - {series: 'snowgauge_slack_last_success_timestamp_seconds{destination="unused", job="snowgauge", instance="a"}', values: '0x50'}
    promql_expr_test:
      - {eval_time: 50m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeSlackFailing", alertstate="firing"}[1w])', exp_samples: []}

  - name: refusals that go on fire after 12 minutes
    interval: 1m
    input_series:
      - {series: 'snowgauge_webhook_requests_rejected_total{reason="unauthorized", job="snowgauge", instance="a"}', values: '0x4 1x4 2x4 3x4 4x4 5x4'}
      - {series: 'snowgauge_nifi_batches_refused_total{reason="storage", job="snowgauge", instance="a"}', values: '0x4 1+1x24'}
    alert_rule_test:
      - {eval_time: 16m, alertname: SnowgaugeWebhookRejecting, exp_alerts: []}
      - {eval_time: 16m, alertname: SnowgaugeNifiRefusing, exp_alerts: []}
      - eval_time: 17m
        alertname: SnowgaugeWebhookRejecting
        exp_alerts:
          - exp_labels: {severity: warning, reason: unauthorized}
            exp_annotations:
              <<: &SnowgaugeWebhookRejecting
                summary: Notifications from Alertmanager are being turned away.
                runbook_url: ''
              description: 'snowgauge''s Slack receiver keeps rejecting requests (unauthorized), so alerts may not be reaching Slack. Run "snowgauge alertmanager-config" again, and give Alertmanager the result and the webhook token.'
      - eval_time: 17m
        alertname: SnowgaugeNifiRefusing
        exp_alerts:
          - exp_labels: {severity: warning, reason: storage}
            exp_annotations:
              <<: &SnowgaugeNifiRefusing
                summary: What NiFi sends is being refused.
                runbook_url: ''
              description: 'snowgauge keeps refusing batches from NiFi (storage), so NiFi''s errors may raise no alert. Read the cause and its fix in its log.'

  - name: a stray request raises nothing
    interval: 1m
    input_series:
      - {series: 'snowgauge_webhook_requests_rejected_total{reason="malformed", job="snowgauge", instance="a"}', values: '0x4 1x40'}
      - {series: 'snowgauge_nifi_batches_refused_total{reason="format", job="snowgauge", instance="a"}', values: '0x4 3x20 0x19'}
    promql_expr_test:
      - {eval_time: 45m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeWebhookRejecting", alertstate="firing"}[1w])', exp_samples: []}
      - {eval_time: 45m, expr: 'last_over_time(ALERTS{alertname="SnowgaugeNifiRefusing", alertstate="firing"}[1w])', exp_samples: []}

  - name: transactions that are too large count as refused batches, and strangers that are turned away do not
    interval: 1m
    input_series:
      - {series: 'snowgauge_nifi_transactions_total{transport="raw", outcome="too_large", job="snowgauge", instance="a"}', values: '0x4 1+1x24'}
      - {series: 'snowgauge_nifi_transactions_total{transport="raw", outcome="denied", job="snowgauge", instance="a"}', values: '0+1x29'}
    alert_rule_test:
      - {eval_time: 16m, alertname: SnowgaugeNifiRefusing, exp_alerts: []}
      - eval_time: 17m
        alertname: SnowgaugeNifiRefusing
        exp_alerts:
          - exp_labels: {severity: warning, reason: size}
            exp_annotations:
              <<: *SnowgaugeNifiRefusing
              description: 'snowgauge keeps refusing batches from NiFi (size), so NiFi''s errors may raise no alert. Read the cause and its fix in its log.'
