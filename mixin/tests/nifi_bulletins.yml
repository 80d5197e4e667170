# Errors and warnings of NiFi components. Time starts at 1970-01-01 00:00, so a timestamp of 600 is minute 10.
#
# The ALERTS_FOR_STATE query gives the minute at which an alert last became active.
# One that resolved and came back shows a later minute.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: the very first bulletin fires it, and it resolves after 75 quiet minutes
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x10 590x90'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x100'}
    alert_rule_test:
      - {eval_time: 9m, alertname: NifiComponentErrors, exp_alerts: []}
      - eval_time: 10m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: &NifiComponentErrors
                summary: A NiFi component raised errors.
                runbook_url: ''
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:09 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p1'
      - eval_time: 84m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:09 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p1'
      - {eval_time: 85m, alertname: NifiComponentErrors, exp_alerts: []}

  - name: a failure every hour is one alert
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x10 600x59 4200x59 7800x59'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x190'}
    alert_rule_test:
      - eval_time: 189m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 02:10 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p1'
    promql_expr_test:
      - eval_time: 189m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="NifiComponentErrors"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 10}

  - name: it keeps its link through an outage of snowgauge, and a new address
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x10 600x4 stale'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x14 stale'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="b"}', values: '_x70 600x10'}
    alert_rule_test:
      - eval_time: 69m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:10 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p1'
    promql_expr_test:
      - eval_time: 80m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="NifiComponentErrors"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 10}

  - name: an old error that a new Prometheus finds raises nothing, nor do lesser levels
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x100 600x10'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="WARNING", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '0+60x110'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="INFO", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '0+60x110'}
    promql_expr_test:
      - {eval_time: 110m, expr: 'last_over_time(ALERTS{alertname="NifiComponentErrors", alertstate="firing"}[1w])', exp_samples: []}

  - name: each alert has the latest message and the feed of its own team, level and component
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '60x2'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t2", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '60x2'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p2", job="snowgauge", instance="a"}', values: '60x2'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", message="earlier", job="snowgauge", instance="a"}', values: '1 stale'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t1", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", message="disk full", job="snowgauge", instance="a"}', values: '_ 1x1'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t1", level="WARNING", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", message="a warning", job="snowgauge", instance="a"}', values: '1x2'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t2", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", message="secret of t2", job="snowgauge", instance="a"}', values: '1x2'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x2'}
      - {series: 'nifi_team_feed_info{team="t2", url="https://sg/t2", job="snowgauge", instance="a"}', values: '1x2'}
    alert_rule_test:
      - eval_time: 2m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Message: "disk full" Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p1'
          - exp_labels: {severity: warning, platform: nifi, team: t2, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Message: "secret of t2" Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t2?source_id=p1'
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p2}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'PutSQL in group orders on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=p2'

  - name: names stay text in the queries, the description and the link
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", group="a\\b {{ $labels }}", source_type="PROCESSOR", source_name="x\"} or {team=\"t2", source_id="a&b=c d", job="snowgauge", instance="a"}', values: '60x1'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t1", level="ERROR", group="a\\b {{ $labels }}", source_type="PROCESSOR", source_name="x\"} or {team=\"t2", source_id="a&b=c d", message="{{ query \"up\" }}", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'nifi_component_last_message_info{platform="nifi", team="t2", level="ERROR", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", message="secret of t2", job="snowgauge", instance="a"}', values: '1x1'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, group: 'a\b {{ $labels }}', source_type: PROCESSOR, source_name: 'x"} or {team="t2', source_id: 'a&b=c d'}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'x"} or {team="t2 in group a\b {{ $labels }} on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Message: "{{ query "up" }}" Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/t1?source_id=a%26b%3Dc+d'

  - name: NiFi's own errors and those past the cap fire too, and a team without a feed gets no other's
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="unassigned", level="ERROR", source_type="FLOW_CONTROLLER", source_name="Clustering", job="snowgauge", instance="a"}', values: '60x1'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="ERROR", source_type="OVERFLOW", source_name="Store (no. 3 past the limit)", source_id="overflow", job="snowgauge", instance="a"}', values: '60x1'}
      - {series: 'nifi_team_feed_info{team="unassigned", url="https://sg/unassigned", job="snowgauge", instance="a"}', values: '1x1'}
    alert_rule_test:
      - eval_time: 1m
        alertname: NifiComponentErrors
        exp_alerts:
          - exp_labels: {severity: warning, platform: nifi, team: unassigned, level: ERROR, source_type: FLOW_CONTROLLER, source_name: Clustering}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'Clustering on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: 'https://sg/unassigned'
          - exp_labels: {severity: warning, platform: nifi, team: t1, level: ERROR, source_type: OVERFLOW, source_name: 'Store (no. 3 past the limit)', source_id: overflow}
            exp_annotations:
              <<: *NifiComponentErrors
              description: 'Store (no. 3 past the limit) on NiFi (nifi) raised an error, most recently at 1970-01-01 00:01 UTC. Read its bulletins, mend it in NiFi, and replay the flowfiles that failed.'
              feed_url: ''

  - name: warnings every 9 minutes fire after half an hour, and end 70 minutes after the last
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="WARNING", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x10 600x8 1140x8 1680x8 2220x8 2760x80'}
      - {series: 'nifi_team_feed_info{team="t1", url="https://sg/t1", job="snowgauge", instance="a"}', values: '1x130'}
    alert_rule_test:
      - {eval_time: 39m, alertname: NifiComponentWarnings, exp_alerts: []}
      - eval_time: 40m
        alertname: NifiComponentWarnings
        exp_alerts:
          - exp_labels: {severity: info, platform: nifi, team: t1, level: WARNING, group: orders, source_type: PROCESSOR, source_name: PutSQL, source_id: p1}
            exp_annotations:
              <<: &NifiComponentWarnings
                summary: A NiFi component keeps raising warnings.
                runbook_url: ''
              description: 'PutSQL in group orders on NiFi (nifi) kept raising warnings, most recently at 1970-01-01 00:37 UTC. Read its bulletins. If they are expected, set its Bulletin Level to ERROR in NiFi.'
              feed_url: 'https://sg/t1?source_id=p1'
      - {eval_time: 116m, alertname: NifiComponentWarnings, exp_alerts: []}
    promql_expr_test:
      - eval_time: 116m
        expr: max(max_over_time(ALERTS_FOR_STATE{alertname="NifiComponentWarnings"}[1w])) / 60
        exp_samples:
          - {labels: '{}', value: 10}

  - name: a burst of warnings, or one every quarter of an hour, raises nothing
    interval: 1m
    input_series:
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="WARNING", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p1", job="snowgauge", instance="a"}', values: '_x10 600+60x14 1440x60'}
      - {series: 'nifi_component_last_bulletin_timestamp_seconds{platform="nifi", team="t1", level="WARNING", group="orders", source_type="PROCESSOR", source_name="PutSQL", source_id="p2", job="snowgauge", instance="a"}', values: '_x10 600x14 1500x14 2400x14 3300x14'}
    promql_expr_test:
      - {eval_time: 80m, expr: 'last_over_time(ALERTS{alertname="NifiComponentWarnings", alertstate="firing"}[1w])', exp_samples: []}
