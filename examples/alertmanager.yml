# Sends snowgauge's alerts to Slack and by email. Change what is marked CHANGE.
# Alertmanager looks for the secrets/ files from its working directory, so give
# them absolute paths in your copy.
global:
  slack_api_url_file: secrets/slack.url # CHANGE: holds a Slack incoming webhook's URL
  smtp_smarthost: 127.0.0.1:9925 # CHANGE: such as mail.example.com:587
  smtp_from: snowgauge@example.com # CHANGE
  smtp_auth_username: snowgauge # CHANGE
  smtp_auth_password_file: secrets/smtp.password # CHANGE

templates:
  - templates/*.tmpl

route:
  receiver: firing-and-resolved
  group_by: [alertname, account]
  # Longer than Prometheus's evaluation_interval, so that an alert that inhibits
  # another is there in time.
  group_wait: 30s
  repeat_interval: 12h
  routes:
    # One message per account, service and day. A day's alert lasts little more
    # than two days, so it is never repeated, and its end is no news.
    - matchers: ['alertname=~"SnowflakeCredits(Over|Near)Threshold"']
      receiver: firing-only
      # With a group each, a second service neither waits for the first nor repeats it.
      group_by: [alertname, account, service_type, day]
      repeat_interval: 3d
      routes:
        - matchers: ['severity="critical"']
          group_wait: 5s
    - matchers: ['severity="info"']
      repeat_interval: 4d

inhibit_rules:
  - source_matchers: ['alertname="SnowflakeCreditsOverThreshold"']
    target_matchers: ['alertname="SnowflakeCreditsNearThreshold"']
    equal: [account, service_type, day]
  # Every source of an unreachable account goes stale.
  - source_matchers: ['alertname="SnowflakeUnreachable"']
    target_matchers: ['alertname="SnowgaugeSourceStale"']
    equal: [account]

receivers:
  - name: firing-only
    slack_configs:
      - &slack
        color: '{{ template "snowgauge.slack.color" . }}'
        title: '{{ template "snowgauge.slack.title" . }}'
        text: '{{ template "snowgauge.slack.text" . }}'
        fallback: '{{ template "snowgauge.slack.title" . }}'
        mrkdwn_in: [text]
        send_resolved: false
    email_configs:
      - &email
        to: finops@example.com # CHANGE
        require_tls: true
        tls_config: # CHANGE: delete these two lines unless your mail server has a private CA
          ca_file: secrets/smtp-ca.pem
        headers:
          Subject: '{{ template "snowgauge.title" . }}'
        text: '{{ template "snowgauge.email.text" . }}'
        html: '{{ template "snowgauge.email.html" . }}'
        send_resolved: false

  - name: firing-and-resolved
    slack_configs:
      - <<: *slack
        send_resolved: true
    email_configs:
      - <<: *email
        send_resolved: true
