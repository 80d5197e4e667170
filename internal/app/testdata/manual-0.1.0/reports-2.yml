slack: [{name: finops, webhook_url_file: finops.url}] # added
smtp: {address: "mail.example.com:587", from: snowgauge@example.com} # added
accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    reports: # added
      items:
        - name: duplicate-orders
          schedule: Every_6
          query: SELECT ORDER_ID, COUNT(*) AS COPIES FROM ORDERS GROUP BY ORDER_ID HAVING COUNT(*) > 1 ORDER BY COPIES DESC, ORDER_ID
          subject: Orders that were loaded more than once
          email: data@example.com
          slack: finops
          format: csv
        - name: purge-load-log
          schedule: Weekly_7_03:00
          query: DELETE FROM LOAD_LOG WHERE LOADED_AT < DATEADD(DAY, -90, CURRENT_TIMESTAMP())
          role: JANITOR
          allow_writes: true
