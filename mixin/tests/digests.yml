# Teams' digests. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
rule_files: [../dist/alerts.yml]
evaluation_interval: 5m
tests:
  - name: a mail that a retry does not mend is told to the default team, for a day
    interval: 5m
    input_series:
      - {series: 'snowgauge_digest_mail_failed_timestamp_seconds{digest="finance", job="snowgauge", instance="a"}', values: '0 0 600x300'}
      - {series: 'snowgauge_digest_mail_failed_timestamp_seconds{digest="retried", job="snowgauge", instance="a"}', values: '0 0 600x4 0x295'}
    alert_rule_test:
      - {eval_time: 35m, alertname: SnowgaugeDigestMailFailed, exp_alerts: []}
      - eval_time: 40m
        alertname: SnowgaugeDigestMailFailed
        exp_alerts: &failed
          - exp_labels: {severity: warning, digest: finance}
            exp_annotations:
              summary: A team's digest could not be mailed.
              description: >-
                The digest of team finance has not reached all of its mail addresses.
                Read the mail server's reason in snowgauge's log, and mend the smtp section or the team's email.
              runbook_url: ''
      - {eval_time: 24h5m, alertname: SnowgaugeDigestMailFailed, exp_alerts: *failed}
      - {eval_time: 24h10m, alertname: SnowgaugeDigestMailFailed, exp_alerts: []}
