# Rendered from the snowgauge mixin. Change its sources or its _config, not this file.
groups:
  - name: snowgauge-credits
    rules:
      - alert: SnowflakeCreditsOverThreshold
        annotations:
          description: '{{ $labels.service_type }} in account {{ $labels.account }} was billed {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), over its daily threshold{{ range printf "min(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s})" $labels.account $labels.service_type "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakecreditsoverthreshold
          summary: A Snowflake service is over its daily credit threshold.
        expr: |
          max by (account, service_type, day) (
            (snowflake_service_billed_credits_today{job="snowgauge"} > snowflake_service_daily_threshold_credits{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_service_billed_credits_today{job="snowgauge"})
              == ignoring (service_type, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="today", job="snowgauge"}))
            )
            or
            (snowflake_service_billed_credits_yesterday{job="snowgauge"} > snowflake_service_daily_threshold_credits{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_service_billed_credits_yesterday{job="snowgauge"})
              == ignoring (service_type, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="yesterday", job="snowgauge"}))
            )
          )
        keep_firing_for: 1h
        labels:
          severity: critical
      - alert: SnowflakeCreditsNearThreshold
        annotations:
          description: '{{ $labels.service_type }} in account {{ $labels.account }} was billed {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), at least 80% of its daily threshold{{ range printf "min(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s})" $labels.account $labels.service_type "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakecreditsnearthreshold
          summary: A Snowflake service is close to its daily credit threshold.
        expr: |
          max by (account, service_type, day) (
            (snowflake_service_billed_credits_today{job="snowgauge"} > 0 >= 0.8 * snowflake_service_daily_threshold_credits{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_service_billed_credits_today{job="snowgauge"})
              == ignoring (service_type, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="today", job="snowgauge"}))
            )
          )
        keep_firing_for: 1h
        labels:
          severity: warning
      - alert: SnowgaugeThresholdsRejected
        annotations:
          description: snowgauge ignores {{ $value }} bad {{ if eq $value 1.0 }}row{{ else }}rows{{ end }} in the thresholds table of account {{ $labels.account }}, so a service may lack its threshold. "snowgauge check" names each row and its fix.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugethresholdsrejected
          summary: Rows of the thresholds table are being ignored.
        expr: max by (account) (snowgauge_threshold_rows_rejected{job="snowgauge"}) > 0
        keep_firing_for: 1h
        labels:
          severity: warning
  - name: snowgauge-qli
    rules:
      - alert: SnowflakeQueryLogLarge
        annotations:
          description: Account {{ $labels.account }} ran {{ printf "%.0f" $value }} queries a day over the last 7 whole days, more than the limit of 500000.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakequeryloglarge
          summary: The Snowflake query log is large.
        expr: max by (account) (snowflake_qli_queries_daily_average{job="snowgauge"}) > 500000
        keep_firing_for: 1h
        labels:
          severity: info
  - name: snowgauge-health
    rules:
      - alert: SnowflakeUnreachable
        annotations:
          description: snowgauge has not been able to reach or log in to account {{ $labels.account }} for at least 15m, so new spending goes unseen. Its log names the cause.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakeunreachable
          summary: Snowflake cannot be reached.
        expr: |
          (
            max by (account) (snowflake_up{job="snowgauge"})
            or
            last_over_time((max by (account) (snowflake_up{job="snowgauge"}))[1h:1m])
          )
          == 0
        for: 15m
        labels:
          severity: warning
      - alert: SnowgaugeSourceStale
        annotations:
          description: The {{ $labels.collector }} source of account {{ $labels.account }} is failing{{ range printf "max(last_over_time(snowgauge_collector_last_success_timestamp_seconds{account=%q,collector=%q,%s}[1d]))" $labels.account $labels.collector "job=\"snowgauge\"" | query }}{{ if .Value }}, and last succeeded at {{ (toTime .Value).Format "2006-01-02 15:04" }} UTC{{ else }}, and has never succeeded{{ end }}{{ end }}. Alerts that rest on it cannot be trusted. snowgauge's log names the cause.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugesourcestale
          summary: A source of Snowflake data is stale.
        expr: |
          (
            min by (account, collector) ((time() - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_interval_seconds{job="snowgauge"})
            or
            last_over_time((min by (account, collector) ((time() - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_interval_seconds{job="snowgauge"}))[1h:1m])
          )
          > 2
        for: 20m
        labels:
          severity: warning
      - alert: SnowgaugeDown
        annotations:
          description: Prometheus has not been able to scrape snowgauge{{ with $labels.job }} (job {{ . }}){{ end }} for at least 5m, so Snowflake spending goes unwatched. {{ with printf "up{job=%q,%s} == 0" $labels.job "job=\"snowgauge\"" | query | sortByLabel "instance" }}Not answering:{{ range . }} {{ .Labels.instance }}{{ end }}.{{ else }}The job has no targets.{{ end }}
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugedown
          summary: Prometheus cannot scrape snowgauge.
        expr: |
          group by (job) (
            (last_over_time(up{job="snowgauge"}[1d]) or absent_over_time(up{job="snowgauge"}[1d]))
            unless on (job) up{job="snowgauge"} == 1
            or
            (last_over_time(snowgauge_collector_interval_seconds{job="snowgauge"}[1d]) and on (job, instance) up{job="snowgauge"} == 0)
            unless on (account) snowgauge_collector_interval_seconds{job="snowgauge"}
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
