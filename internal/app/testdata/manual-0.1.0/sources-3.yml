accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    gauges:
      - name: orders
        help: Orders that wait to be shipped.
        query: |
          SELECT REGION, COUNT(*) AS WAITING, MIN(PLACED_AT) AS OLDEST_TIMESTAMP_SECONDS
          FROM SHOP.PUBLIC.ORDERS WHERE SHIPPED_AT IS NULL
          GROUP BY REGION ORDER BY WAITING DESC
        labels: [region]
        values: [waiting, oldest_timestamp_seconds]
