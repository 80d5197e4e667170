apiVersion: 1
providers:
  - name: snowgauge
    folder: snowgauge
    type: file
    options:
      path: /etc/grafana/dashboards
