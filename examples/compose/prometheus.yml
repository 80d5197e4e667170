# ../prometheus.yml, with the addresses and paths of compose.yml.
global:
  scrape_interval: 30s # and timeInterval in grafana/datasources.yml
  evaluation_interval: 15s

rule_files:
  - alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: snowgauge # the rules and dashboards select this name
    honor_labels: true
    static_configs:
      - targets: [snowgauge:9975]
  - job_name: alertmanager # so that a message which it fails to send raises an alert
    static_configs:
      - targets: [alertmanager:9093]
