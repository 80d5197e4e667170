accounts:
  - name: prod
    identifier: acme-prod
    user: SNOWGAUGE
    private_key_file: snowgauge.p8
    role: SNOWGAUGE
    warehouse: SNOWGAUGE_WH
    suspend_warehouse: true
    refresh_interval: 15m
    collectors:
      qli: {interval: 6h, timeout: 5m}
    thresholds:
      table: SNOWGAUGE.PUBLIC.THRESHOLDS
      services: {PIPE: 20, "*": 50}
