# A scrape never reaches Snowflake, so a short interval costs no credits.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - ../mixin/dist/alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  - job_name: snowgauge # the rules select this name
    # snowgauge's labels win over a target's labels of the same name, such as `account`.
    honor_labels: true
    static_configs:
      - targets: [127.0.0.1:9975] # list every replica
