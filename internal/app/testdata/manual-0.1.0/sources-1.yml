accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    monthly_budget_credits: 3000
    price_per_credit: 2.60
    currency: EUR
    thresholds:
      warehouses: {ETL_WH: 40, "BI_*": 15}
      burn_credits_per_hour: {ETL_WH: 128}
    collectors:
      logins: {enabled: false}
      tables: {enabled: true, top: 200}
