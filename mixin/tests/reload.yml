# A reload of the configuration fails.
rule_files: [../dist/alerts.yml]
evaluation_interval: 1m
tests:
  - name: it fires after 5 minutes, and ends with a good reload
    interval: 1m
    input_series:
      - {series: 'snowgauge_config_last_reload_successful{job="snowgauge", instance="a"}', values: '1x9 0x9 1x5'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeReloadFailed, exp_alerts: []}
      - eval_time: 15m
        alertname: SnowgaugeReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: snowgauge}
            exp_annotations:
              <<: &SnowgaugeReloadFailed
                summary: A changed configuration could not be loaded.
                runbook_url: ''
              description: 'snowgauge (job snowgauge) failed to reload its configuration, and goes on with the one it had. Failed on: a. Fix the cause that its log names and reload again, since a restart may fail too.'
      - {eval_time: 20m, alertname: SnowgaugeReloadFailed, exp_alerts: []}

  - name: a mistake that is soon mended raises nothing, and neither does another job
    interval: 1m
    input_series:
      - {series: 'snowgauge_config_last_reload_successful{job="snowgauge", instance="a"}', values: '1x9 0x4 1x10'}
      - {series: 'snowgauge_config_last_reload_successful{job="other", instance="x"}', values: '0x25'}
    alert_rule_test:
      - {eval_time: 14m, alertname: SnowgaugeReloadFailed, exp_alerts: []}
      - {eval_time: 15m, alertname: SnowgaugeReloadFailed, exp_alerts: []}
      - {eval_time: 25m, alertname: SnowgaugeReloadFailed, exp_alerts: []}

  - name: one replica of two is enough, and two are one alert
    interval: 1m
    input_series:
      - {series: 'snowgauge_config_last_reload_successful{job="snowgauge", instance="a"}', values: '1x19 0x9 1x5'}
      - {series: 'snowgauge_config_last_reload_successful{job="snowgauge", instance="b"}', values: '1x9 0x24 1'}
    alert_rule_test:
      - eval_time: 15m
        alertname: SnowgaugeReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeReloadFailed
              description: 'snowgauge (job snowgauge) failed to reload its configuration, and goes on with the one it had. Failed on: b. Fix the cause that its log names and reload again, since a restart may fail too.'
      - eval_time: 25m
        alertname: SnowgaugeReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeReloadFailed
              description: 'snowgauge (job snowgauge) failed to reload its configuration, and goes on with the one it had. Failed on: a b. Fix the cause that its log names and reload again, since a restart may fail too.'
      - eval_time: 32m
        alertname: SnowgaugeReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeReloadFailed
              description: 'snowgauge (job snowgauge) failed to reload its configuration, and goes on with the one it had. Failed on: b. Fix the cause that its log names and reload again, since a restart may fail too.'
      - {eval_time: 35m, alertname: SnowgaugeReloadFailed, exp_alerts: []}

  - name: it outlasts a restart that fails, and ends with one that succeeds
    interval: 1m
    input_series:
      - {series: 'snowgauge_config_last_reload_successful{job="snowgauge", instance="a"}', values: '0x9 stale _x19 1x5'}
    alert_rule_test:
      - eval_time: 29m
        alertname: SnowgaugeReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, job: snowgauge}
            exp_annotations:
              <<: *SnowgaugeReloadFailed
              description: 'snowgauge (job snowgauge) failed to reload its configuration, and goes on with the one it had. Fix the cause that its log names and reload again, since a restart may fail too.'
      - {eval_time: 30m, alertname: SnowgaugeReloadFailed, exp_alerts: []}
