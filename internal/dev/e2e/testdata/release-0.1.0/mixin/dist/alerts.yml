# Rendered from the snowgauge mixin. Change its sources or its _config, not this file.
groups:
  - name: snowgauge-credits
    rules:
      - alert: SnowflakeCreditsOverThreshold
        annotations:
          description: '{{ $labels.service_type }} in account {{ $labels.account }} was billed {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), over its daily threshold{{ range printf "min(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s}) or min(last_over_time(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s}[1h]))" $labels.account $labels.service_type "job=\"snowgauge\"" $labels.account $labels.service_type "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.'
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
          description: '{{ $labels.service_type }} in account {{ $labels.account }} was billed {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), at least 80% of its daily threshold{{ range printf "min(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s}) or min(last_over_time(snowflake_service_daily_threshold_credits{account=%q,service_type=%q,%s}[1h]))" $labels.account $labels.service_type "job=\"snowgauge\"" $labels.account $labels.service_type "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.'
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
      - alert: SnowflakeSpendUnusual
        annotations:
          description: '{{ $labels.service_type }} in account {{ $labels.account }} was billed {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), more than 2 times what is usual for that day of the week{{ range printf "min(snowflake_service_usual_credits_today{account=%q,service_type=%q,%s} and on (job, instance) snowflake_day_info{period=\"today\",account=%q,day=%q,%s} or snowflake_service_usual_credits_yesterday{account=%q,service_type=%q,%s} and on (job, instance) snowflake_day_info{period=\"yesterday\",account=%q,day=%q,%s})" $labels.account $labels.service_type "job=\"snowgauge\"" $labels.account $labels.day "job=\"snowgauge\"" $labels.account $labels.service_type "job=\"snowgauge\"" $labels.account $labels.day "job=\"snowgauge\"" | query }} ({{ printf "%.6g" .Value }}){{ end }}.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakespendunusual
          summary: A Snowflake service is spending far more than usual.
        expr: |
          max by (account, service_type, day) (
            (snowflake_service_billed_credits_today{job="snowgauge"} > 2 * snowflake_service_usual_credits_today{job="snowgauge"} >= 10 + snowflake_service_usual_credits_today{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_service_billed_credits_today{job="snowgauge"})
              == ignoring (service_type, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="today", job="snowgauge"}))
            )
            or
            (snowflake_service_billed_credits_yesterday{job="snowgauge"} > 2 * snowflake_service_usual_credits_yesterday{job="snowgauge"} >= 10 + snowflake_service_usual_credits_yesterday{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_service_billed_credits_yesterday{job="snowgauge"})
              == ignoring (service_type, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="yesterday", job="snowgauge"}))
            )
          )
        keep_firing_for: 1h
        labels:
          severity: warning
      - alert: SnowflakeBudgetForecastExceeded
        annotations:
          description: Account {{ $labels.account }} is on course for {{ printf "%.0f" $value }} credits this month, over its budget{{ range printf "min(snowflake_monthly_budget_credits{account=%q,%s}) or min(last_over_time(snowflake_monthly_budget_credits{account=%q,%s}[1h]))" $labels.account "job=\"snowgauge\"" $labels.account "job=\"snowgauge\"" | query }} of {{ printf "%.10g" .Value }}{{ end }}.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakebudgetforecastexceeded
          summary: Snowflake spending is heading over the monthly budget.
        expr: max by (account) (snowflake_month_forecast_credits{job="snowgauge"} > snowflake_monthly_budget_credits{job="snowgauge"})
        keep_firing_for: 1h
        labels:
          severity: warning
      - alert: SnowflakeMonitorNearSuspension
        annotations:
          description: Resource monitor {{ $labels.monitor }} in account {{ $labels.account }} has used {{ humanizePercentage $value }} of the{{ range printf "min(snowflake_resource_monitor_suspend_credits{account=%q,monitor=%q,%s}) or min(last_over_time(snowflake_resource_monitor_suspend_credits{account=%q,monitor=%q,%s}[1h]))" $labels.account $labels.monitor "job=\"snowgauge\"" $labels.account $labels.monitor "job=\"snowgauge\"" | query }} {{ printf "%.10g" .Value }}{{ end }} credits at which it suspends its warehouses.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakemonitornearsuspension
          summary: A Snowflake resource monitor is about to suspend warehouses.
        expr: |
          (
            max by (account, monitor) (snowflake_resource_monitor_used_credits{job="snowgauge"} / snowflake_resource_monitor_suspend_credits{job="snowgauge"})
            or
            last_over_time((max by (account, monitor) (snowflake_resource_monitor_used_credits{job="snowgauge"} / snowflake_resource_monitor_suspend_credits{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (account, monitor) (snowflake_resource_monitor_used_credits{job="snowgauge"} / snowflake_resource_monitor_suspend_credits{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, monitor) (snowflake_resource_monitor_used_credits{job="snowgauge"} / snowflake_resource_monitor_suspend_credits{job="snowgauge"})))[1h:1m])
          )
          >= 0.9
        labels:
          severity: critical
      - alert: SnowgaugeOwnCostHigh
        annotations:
          description: snowgauge's warehouse {{ $labels.warehouse }} in account {{ $labels.account }} used {{ printf "%.6g" $value }} credits in a day, more than the limit of 2.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugeowncosthigh
          summary: The monitoring itself is costing more than it should.
        expr: |
          max by (account, warehouse) (
            snowgauge_own_credits_today{dedicated="true", job="snowgauge"} > 2
            or
            snowgauge_own_credits_yesterday{dedicated="true", job="snowgauge"} > 2
          )
        keep_firing_for: 1h
        labels:
          severity: info
      - alert: SnowgaugeThresholdsRejected
        annotations:
          description: snowgauge ignores {{ $value }} bad {{ if eq $value 1.0 }}row{{ else }}rows{{ end }} in the thresholds table of account {{ $labels.account }}, so a service may lack its threshold. "snowgauge check" names each row and its fix.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugethresholdsrejected
          summary: Rows of the thresholds table are being ignored.
        expr: max by (account) (snowgauge_threshold_rows_rejected{job="snowgauge"}) > 0
        keep_firing_for: 1h
        labels:
          severity: warning
  - name: snowgauge-warehouses
    rules:
      - alert: SnowflakeWarehouseOverThreshold
        annotations:
          description: Warehouse {{ $labels.warehouse }} in account {{ $labels.account }} used {{ printf "%.6g" $value }} credits on {{ $labels.day }} (UTC), over its daily threshold{{ range printf "min(snowflake_warehouse_daily_threshold_credits{account=%q,warehouse=%q,team=%q,%s}) or min(last_over_time(snowflake_warehouse_daily_threshold_credits{account=%q,warehouse=%q,team=%q,%s}[1h]))" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakewarehouseoverthreshold
          summary: A Snowflake warehouse is over its daily credit threshold.
        expr: |
          max by (account, warehouse, team, day) (
            (snowflake_warehouse_used_credits_today{job="snowgauge"} > snowflake_warehouse_daily_threshold_credits{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_warehouse_used_credits_today{job="snowgauge"})
              == ignoring (warehouse, team, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="today", job="snowgauge"}))
            )
            or
            (snowflake_warehouse_used_credits_yesterday{job="snowgauge"} > snowflake_warehouse_daily_threshold_credits{job="snowgauge"})
            + ignoring (day) group_left (day) 0 * (
              timestamp(snowflake_warehouse_used_credits_yesterday{job="snowgauge"})
              == ignoring (warehouse, team, period, day) group_left (day)
              topk without (day) (1, timestamp(snowflake_day_info{period="yesterday", job="snowgauge"}))
            )
          )
        keep_firing_for: 1h
        labels:
          severity: critical
      - alert: SnowflakeWarehouseBurnHigh
        annotations:
          description: Warehouse {{ $labels.warehouse }} in account {{ $labels.account }} is running at about {{ printf "%.6g" $value }} credits an hour, over its limit{{ range printf "min(snowflake_warehouse_burn_limit_credits_per_hour{account=%q,warehouse=%q,team=%q,%s}) or min(last_over_time(snowflake_warehouse_burn_limit_credits_per_hour{account=%q,warehouse=%q,team=%q,%s}[1h]))" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" | query }} of {{ printf "%.6g" .Value }}{{ end }}.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakewarehouseburnhigh
          summary: A Snowflake warehouse is burning credits fast.
        expr: |
          (
            max by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} > bool snowflake_warehouse_burn_limit_credits_per_hour{job="snowgauge"}))
            or
            last_over_time((max by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} > bool snowflake_warehouse_burn_limit_credits_per_hour{job="snowgauge"})))[1h:1m])
            and
            max_over_time(timestamp(max by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} > bool snowflake_warehouse_burn_limit_credits_per_hour{job="snowgauge"})))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} > bool snowflake_warehouse_burn_limit_credits_per_hour{job="snowgauge"}))))[1h:1m])
          )
          > 0
        for: 1m
        labels:
          severity: warning
      - alert: SnowflakeWarehouseIdle
        annotations:
          description: Warehouse {{ $labels.warehouse }} in account {{ $labels.account }} has run for at least 1h with no statement seen, at about {{ printf "%.6g" $value }} credits an hour.{{ range printf "min(snowflake_warehouse_auto_suspend_seconds{account=%q,warehouse=%q,team=%q,%s}) or min(last_over_time(snowflake_warehouse_auto_suspend_seconds{account=%q,warehouse=%q,team=%q,%s}[1h]))" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" $labels.account $labels.warehouse $labels.team "job=\"snowgauge\"" | query }} It {{ if .Value }}suspends after {{ humanizeDuration .Value }} without one{{ else }}never suspends by itself{{ end }}.{{ end }}
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakewarehouseidle
          summary: A Snowflake warehouse is running idle.
        expr: |
          (
            min by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_running_statements{job="snowgauge"} == bool 0))
            or
            last_over_time((min by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_running_statements{job="snowgauge"} == bool 0)))[1h:1m])
            and
            max_over_time(timestamp(min by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_running_statements{job="snowgauge"} == bool 0)))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (min by (account, warehouse, team) (snowflake_warehouse_burn_credits_per_hour{job="snowgauge"} * (snowflake_warehouse_running_statements{job="snowgauge"} == bool 0))))[1h:1m])
          )
          > 0
        for: 1h
        labels:
          severity: info
      - alert: SnowflakeWarehouseQueueing
        annotations:
          description: Warehouse {{ $labels.warehouse }} in account {{ $labels.account }} has had a queue for at least 15m, last seen with {{ printf "%.0f" $value }} statement{{ if ne $value 1.0 }}s{{ end }} waiting.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakewarehousequeueing
          summary: Statements are queueing on a Snowflake warehouse.
        expr: |
          (
            max by (account, warehouse, team) (snowflake_warehouse_queued_statements{job="snowgauge"})
            or
            last_over_time((max by (account, warehouse, team) (snowflake_warehouse_queued_statements{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (account, warehouse, team) (snowflake_warehouse_queued_statements{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, warehouse, team) (snowflake_warehouse_queued_statements{job="snowgauge"})))[1h:1m])
          )
          > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: info
      - alert: SnowflakeWarehouseUnseen
        annotations:
          description: Warehouse {{ $labels.warehouse }} in account {{ $labels.account }} has used credits, but SHOW WAREHOUSES does not list it for snowgauge's role, so nothing watches how fast it burns them. The role needs MONITOR USAGE ON ACCOUNT.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakewarehouseunseen
          summary: A Snowflake warehouse is spending out of sight.
        expr: |
          (
            max by (account, warehouse, team) (snowflake_warehouse_unseen{job="snowgauge"})
            or
            last_over_time((max by (account, warehouse, team) (snowflake_warehouse_unseen{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (account, warehouse, team) (snowflake_warehouse_unseen{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, warehouse, team) (snowflake_warehouse_unseen{job="snowgauge"})))[1h:1m])
          )
          > 0
        for: 15m
        labels:
          severity: warning
  - name: snowgauge-failures
    rules:
      - alert: SnowflakeTasksFailing
        annotations:
          description: '{{ if eq $labels.task "(other)" }}{{ printf "%.0f" $value }} other task{{ if ne $value 1.0 }}s{{ end }}{{ else }}Task {{ $labels.database }}.{{ $labels.schema }}.{{ $labels.task }}{{ end }} in account {{ $labels.account }} failed, with no success since.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflaketasksfailing
          summary: A Snowflake task is failing.
        expr: |
          (
            max by (account, database, schema, task) (snowflake_task_failing{job="snowgauge"})
            or
            last_over_time((max by (account, database, schema, task) (snowflake_task_failing{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (account, database, schema, task) (snowflake_task_failing{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, database, schema, task) (snowflake_task_failing{job="snowgauge"})))[1h:1m])
          )
          > 0
        for: 0m
        labels:
          severity: warning
      - alert: SnowflakeLoadsFailing
        annotations:
          description: '{{ printf "%.0f" $value }} file{{ if ne $value 1.0 }}s{{ end }} failed to load, wholly or in part, into {{ if eq $labels.table "(other)" }}other tables{{ else }}{{ $labels.database }}.{{ $labels.schema }}.{{ $labels.table }}{{ end }} in account {{ $labels.account }} in the last 24 hours.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakeloadsfailing
          summary: Files are failing to load into Snowflake.
        expr: |
          (
            max by (account, database, schema, table) (sum by (account, database, schema, table, job, instance) (snowflake_load_files_24h{status=~"failed|partial", job="snowgauge"} or 0 * snowflake_load_files_24h{job="snowgauge"}))
            or
            last_over_time((max by (account, database, schema, table) (sum by (account, database, schema, table, job, instance) (snowflake_load_files_24h{status=~"failed|partial", job="snowgauge"} or 0 * snowflake_load_files_24h{job="snowgauge"})))[1h:1m])
            and
            max_over_time(timestamp(max by (account, database, schema, table) (sum by (account, database, schema, table, job, instance) (snowflake_load_files_24h{status=~"failed|partial", job="snowgauge"} or 0 * snowflake_load_files_24h{job="snowgauge"})))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, database, schema, table) (sum by (account, database, schema, table, job, instance) (snowflake_load_files_24h{status=~"failed|partial", job="snowgauge"} or 0 * snowflake_load_files_24h{job="snowgauge"}))))[1h:1m])
          )
          >= 1
        labels:
          severity: warning
      - alert: SnowflakeLoginsFailing
        annotations:
          description: '{{ printf "%.0f" $value }} login{{ if ne $value 1.0 }}s{{ end }} to account {{ $labels.account }} failed in the last 24 hours, at least 10% of all attempts.'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowflakeloginsfailing
          summary: Many logins to Snowflake are failing.
        expr: |
          max by (account) (sum by (account, job, instance) (snowflake_logins_24h{result="failed", job="snowgauge"})) >= 20
          and
          max by (account) (sum by (account, job, instance) (snowflake_logins_24h{result="failed", job="snowgauge"})) / max by (account) (sum by (account, job, instance) (snowflake_logins_24h{job="snowgauge"})) >= 0.1
        keep_firing_for: 1h
        labels:
          severity: warning
  - name: snowgauge-nifi
    rules:
      - alert: NifiComponentErrors
        annotations:
          description: '{{ if eq $labels.source_id "overflow" }}Other components, too many to list,{{ else }}{{ or $labels.source_name $labels.source_id "A component" }}{{ end }}{{ with $labels.group }} in group {{ . }}{{ end }} on NiFi{{ with $labels.platform }} ({{ . }}){{ end }} raised an error, most recently at {{ (toTime $value).Format "2006-01-02 15:04" }} UTC.{{ range printf "topk(1, nifi_component_last_message_info{platform=%q,team=%q,level=%q,group=%q,source_type=%q,source_name=%q,source_id=%q,%s})" $labels.platform $labels.team $labels.level $labels.group $labels.source_type $labels.source_name $labels.source_id "job=\"snowgauge\"" | query }} Message: {{ .Labels.message }}{{ end }}'
          feed_url: '{{ range printf "topk(1, nifi_team_feed_info{team=%q,%s}) or on () topk(1, last_over_time(nifi_team_feed_info{team=%q,%s}[1h]))" $labels.team "job=\"snowgauge\"" $labels.team "job=\"snowgauge\"" | query }}{{ .Labels.url }}{{ with $labels.source_id }}?source_id={{ urlquery . }}{{ end }}{{ end }}'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#nificomponenterrors
          summary: A NiFi component raised errors.
        expr: max by (platform, team, level, group, source_type, source_name, source_id) (max_over_time(nifi_component_last_bulletin_timestamp_seconds{level="ERROR", job="snowgauge"}[75m])) > time() - 4500
        labels:
          severity: warning
      - alert: NifiComponentWarnings
        annotations:
          description: '{{ if eq $labels.source_id "overflow" }}Other components, too many to list,{{ else }}{{ or $labels.source_name $labels.source_id "A component" }}{{ end }}{{ with $labels.group }} in group {{ . }}{{ end }} on NiFi{{ with $labels.platform }} ({{ . }}){{ end }} kept raising warnings, most recently at {{ (toTime $value).Format "2006-01-02 15:04" }} UTC.{{ range printf "topk(1, nifi_component_last_message_info{platform=%q,team=%q,level=%q,group=%q,source_type=%q,source_name=%q,source_id=%q,%s})" $labels.platform $labels.team $labels.level $labels.group $labels.source_type $labels.source_name $labels.source_id "job=\"snowgauge\"" | query }} Message: {{ .Labels.message }}{{ end }}'
          feed_url: '{{ range printf "topk(1, nifi_team_feed_info{team=%q,%s}) or on () topk(1, last_over_time(nifi_team_feed_info{team=%q,%s}[1h]))" $labels.team "job=\"snowgauge\"" $labels.team "job=\"snowgauge\"" | query }}{{ .Labels.url }}{{ with $labels.source_id }}?source_id={{ urlquery . }}{{ end }}{{ end }}'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#nificomponentwarnings
          summary: A NiFi component keeps raising warnings.
        expr: max by (platform, team, level, group, source_type, source_name, source_id) (max_over_time(nifi_component_last_bulletin_timestamp_seconds{level="WARNING", job="snowgauge"}[10m])) > time() - 600
        for: 30m
        keep_firing_for: 1h
        labels:
          severity: info
      - alert: NifiBackPressure
        annotations:
          description: '{{ if eq $labels.connection_id "overflow" }}One of the queues that are too many to list{{ else }}The queue{{ with $labels.connection_name }} {{ . }}{{ end }} from {{ $labels.source_name }} to {{ $labels.destination_name }}{{ end }}{{ with $labels.group }} in group {{ . }}{{ end }} on NiFi{{ with $labels.platform }} ({{ . }}){{ end }} has been full for at least 15m, so what feeds it is not being run.'
          feed_url: '{{ range printf "topk(1, nifi_team_feed_info{team=%q,%s}) or on () topk(1, last_over_time(nifi_team_feed_info{team=%q,%s}[1h]))" $labels.team "job=\"snowgauge\"" $labels.team "job=\"snowgauge\"" | query }}{{ .Labels.url }}{{ with $labels.source_id }}?source_id={{ urlquery . }}{{ end }}{{ end }}'
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#nifibackpressure
          summary: A NiFi queue is full and holds up its flow.
        expr: |
          (
            max by (platform, team, group, connection_id, connection_name, source_name, destination_name) (nifi_connection_back_pressure{job="snowgauge"})
            or
            last_over_time((max by (platform, team, group, connection_id, connection_name, source_name, destination_name) (nifi_connection_back_pressure{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (platform, team, group, connection_id, connection_name, source_name, destination_name) (nifi_connection_back_pressure{job="snowgauge"}))[1h:1m])
            == on (platform) group_left ()
            max_over_time(timestamp(group by (platform) (max by (platform, team, group, connection_id, connection_name, source_name, destination_name) (nifi_connection_back_pressure{job="snowgauge"})))[1h:1m])
          )
          > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
      - alert: NifiStatusMissing
        annotations:
          description: NiFi{{ with $labels.platform }} ({{ . }}){{ end }} has sent no status{{ with $labels.node }} from node {{ . }}{{ end }}{{ range printf "min(nifi_status_last_report_timestamp_seconds{platform=%q,node=%q,%s}) or min(last_over_time(nifi_status_last_report_timestamp_seconds{platform=%q,node=%q,%s}[1h]))" $labels.platform $labels.node "job=\"snowgauge\"" $labels.platform $labels.node "job=\"snowgauge\"" | query }} since {{ (toTime .Value).Format "2006-01-02 15:04" }} UTC{{ end }}. It may be down or cut off, and then its errors raise no alert.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#nifistatusmissing
          summary: NiFi has stopped reporting.
        expr: |
          (
            min by (platform, node) (timestamp(nifi_status_last_report_timestamp_seconds{job="snowgauge"}) - nifi_status_last_report_timestamp_seconds{job="snowgauge"})
            or
            last_over_time((min by (platform, node) (timestamp(nifi_status_last_report_timestamp_seconds{job="snowgauge"}) - nifi_status_last_report_timestamp_seconds{job="snowgauge"}))[1h:1m])
          )
          > 900
        for: 10m
        labels:
          severity: warning
  - name: snowgauge-reports
    rules:
      - alert: SnowgaugeReportFailed
        annotations:
          description: Report {{ $labels.report }} of account {{ $labels.account }} failed or was refused. "snowgauge report list" gives the reason.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugereportfailed
          summary: A scheduled report failed.
        expr: |
          (
            max by (account, report) (snowgauge_report_success{job="snowgauge"})
            or
            last_over_time((max by (account, report) (snowgauge_report_success{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(max by (account, report) (snowgauge_report_success{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (max by (account, report) (snowgauge_report_success{job="snowgauge"})))[1h:1m])
          )
          == 0
        for: 15m
        labels:
          severity: warning
      - alert: SnowgaugeReportOverdue
        annotations:
          description: Report {{ $labels.report }} of account {{ $labels.account }} was due{{ range printf "min(snowgauge_report_next_run_timestamp_seconds{account=%q,report=%q,%s}) or min(last_over_time(snowgauge_report_next_run_timestamp_seconds{account=%q,report=%q,%s}[1h]))" $labels.account $labels.report "job=\"snowgauge\"" $labels.account $labels.report "job=\"snowgauge\"" | query }} at {{ (toTime .Value).Format "2006-01-02 15:04" }} UTC{{ end }}, and has been neither sent nor given up.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugereportoverdue
          summary: A scheduled report is overdue.
        expr: |
          (
            min by (account, report) (timestamp(snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}) - snowgauge_report_next_run_timestamp_seconds{job="snowgauge"})
            or
            last_over_time((min by (account, report) (timestamp(snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}) - snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(min by (account, report) (timestamp(snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}) - snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (min by (account, report) (timestamp(snowgauge_report_next_run_timestamp_seconds{job="snowgauge"}) - snowgauge_report_next_run_timestamp_seconds{job="snowgauge"})))[1h:1m])
          )
          > 3600
        for: 15m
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
      - alert: SnowgaugeIngestionFailed
        annotations:
          description: The last job that ingested the query log of account {{ $labels.account }} failed. "snowgauge qli jobs" lists the jobs, and gives the errors of each.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugeingestionfailed
          summary: Query-log ingestion failed.
        expr: |
          (
            max by (account) (snowgauge_qli_last_job_status{status="failed", job="snowgauge"})
            or
            last_over_time((max by (account) (snowgauge_qli_last_job_status{status="failed", job="snowgauge"}))[1h:1m])
          )
          == 1
        for: 15m
        labels:
          severity: warning
      - alert: SnowgaugeIngestionPartial
        annotations:
          description: The last job that ingested the query log of account {{ $labels.account }} left out rows that it could not read. "snowgauge qli jobs" lists the jobs, and gives the errors of each.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugeingestionpartial
          summary: Query-log ingestion skipped some rows.
        expr: |
          (
            max by (account) (snowgauge_qli_last_job_status{status="partial", job="snowgauge"})
            or
            last_over_time((max by (account) (snowgauge_qli_last_job_status{status="partial", job="snowgauge"}))[1h:1m])
          )
          == 1
        labels:
          severity: info
      - alert: SnowgaugeIngestionBehind
        annotations:
          description: Ingestion of the query log of account {{ $labels.account }} has not finished the run that was due{{ range printf "min(snowgauge_qli_due_timestamp_seconds{account=%q,%s}) or min(last_over_time(snowgauge_qli_due_timestamp_seconds{account=%q,%s}[1h]))" $labels.account "job=\"snowgauge\"" $labels.account "job=\"snowgauge\"" | query }} at {{ (toTime .Value).Format "2006-01-02 15:04" }} UTC{{ end }}. "snowgauge qli jobs" lists the jobs, and gives the errors of each.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugeingestionbehind
          summary: Query-log ingestion is falling behind.
        expr: |
          (
            min by (account) (timestamp(snowgauge_qli_due_timestamp_seconds{job="snowgauge"}) - snowgauge_qli_due_timestamp_seconds{job="snowgauge"})
            or
            last_over_time((min by (account) (timestamp(snowgauge_qli_due_timestamp_seconds{job="snowgauge"}) - snowgauge_qli_due_timestamp_seconds{job="snowgauge"}))[1h:1m])
          )
          > 10800
        for: 15m
        labels:
          severity: warning
  - name: snowgauge-delivery
    rules:
      - alert: SnowgaugeSlackFailing
        annotations:
          description: snowgauge failed to post to the Slack destination {{ $labels.destination }} at {{ (toTime $value).Format "2006-01-02 15:04" }} UTC, and nothing has got through since. Its log gives Slack's reason.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugeslackfailing
          summary: Messages are not reaching Slack.
        expr: |
          max by (destination) (max_over_time(snowgauge_slack_last_failure_timestamp_seconds{job="snowgauge"}[1d])) > time() - 86400
          > max by (destination) (max_over_time(snowgauge_slack_last_success_timestamp_seconds{job="snowgauge"}[1d]))
        for: 10m
        labels:
          severity: warning
      - alert: SnowgaugeWebhookRejecting
        annotations:
          description: snowgauge's Slack receiver keeps rejecting requests ({{ $labels.reason }}), so alerts may not be reaching Slack.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugewebhookrejecting
          summary: Notifications from Alertmanager are being turned away.
        expr: sum by (reason) (increase(snowgauge_webhook_requests_rejected_total{job="snowgauge"}[15m])) > 0
        for: 20m
        keep_firing_for: 1h
        labels:
          severity: warning
      - alert: SnowgaugeNifiRefusing
        annotations:
          description: snowgauge keeps refusing batches from NiFi ({{ $labels.reason }}), so NiFi's errors may raise no alert. Its log names the cause.
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugenifirefusing
          summary: What NiFi sends is being refused.
        expr: |
          sum by (reason) (increase(snowgauge_nifi_batches_refused_total{job="snowgauge"}[15m])) > 0
          or
          label_replace(sum by (reason) (increase(snowgauge_nifi_transactions_total{outcome="too_large", job="snowgauge"}[15m])) > 0, "reason", "size", "", "")
        for: 20m
        keep_firing_for: 1h
        labels:
          severity: warning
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
            min by (account, collector) ((timestamp(snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_max_age_seconds{job="snowgauge"})
            or
            last_over_time((min by (account, collector) ((timestamp(snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_max_age_seconds{job="snowgauge"}))[1h:1m])
            and
            max_over_time(timestamp(min by (account, collector) ((timestamp(snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_max_age_seconds{job="snowgauge"}))[1h:1m])
            == on (account) group_left ()
            max_over_time(timestamp(group by (account) (min by (account, collector) ((timestamp(snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) - snowgauge_collector_last_success_timestamp_seconds{job="snowgauge"}) / snowgauge_collector_max_age_seconds{job="snowgauge"})))[1h:1m])
          )
          > 1
        for: 20m
        labels:
          severity: warning
      - alert: SnowgaugeDown
        annotations:
          description: Prometheus has not been able to scrape an active snowgauge{{ with $labels.job }} (job {{ . }}){{ end }} for at least 5m. Until it is back, alerts are missed, no NiFi bulletin is received and no schedule runs.{{ with printf "up{job=%q,%s} == 0" $labels.job "job=\"snowgauge\"" | query | sortByLabel "instance" }} Not answering:{{ range . }} {{ .Labels.instance }}{{ end }}.{{ end }}{{ if not (printf "up{job=%q,%s}" $labels.job "job=\"snowgauge\"" | query) }} The job has no targets.{{ end }}{{ if printf "snowgauge_standby{job=%q,%s} == 1" $labels.job "job=\"snowgauge\"" | query }} A standby is up, but it only exports Snowflake gauges.{{ end }}
          runbook_url: https://github.com/snowgauge/snowgauge/blob/main/docs/runbooks.md#snowgaugedown
          summary: Prometheus cannot scrape snowgauge.
        expr: |
          group by (job) (
            (last_over_time(up{job="snowgauge"}[1d]) or absent_over_time(up{job="snowgauge"}[1d]))
            unless on (job) up{job="snowgauge"} == 1
            or
            (last_over_time(snowgauge_collector_interval_seconds{job="snowgauge"}[1d]) and on (job, instance) up{job="snowgauge"} == 0)
            unless on (account) snowgauge_collector_interval_seconds{job="snowgauge"}
            or
            (last_over_time(snowgauge_nifi_records_total{job="snowgauge"}[1d]) and on (job, instance) up{job="snowgauge"} == 0)
            unless on (job) snowgauge_nifi_records_total{job="snowgauge"}
            or
            (snowgauge_collector_interval_seconds{job="snowgauge"} and on (job, instance) snowgauge_standby{job="snowgauge"} == 1)
            unless on (account) (snowgauge_collector_interval_seconds{job="snowgauge"} and on (job, instance) snowgauge_standby{job="snowgauge"} == 0)
            or
            (snowgauge_standby{job="snowgauge"} == 1 unless on (job, instance) snowgauge_collector_interval_seconds{job="snowgauge"})
            unless on (job) snowgauge_standby{job="snowgauge"} == 0
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
