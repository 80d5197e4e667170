# Every setting is described in docs/configuration.md. Try this file with `snowgauge check`.
accounts:
  - name: "acme-prod" # the account label of every metric
    identifier: "acme-prod"
    user: SNOWGAUGE
    private_key_file: snowgauge.p8
    role: SNOWGAUGE
    warehouse: SNOWGAUGE_WH
    suspend_warehouse: true # nothing else uses it
    refresh_interval: 1h # costs about 0.4 credits a day; 15m costs about 1.6
    # monthly_budget_credits: 3000
    thresholds: # credits per UTC day
      table: SNOWGAUGE.PUBLIC.THRESHOLDS
      # services: {PIPE: 20, "*": 50} # these win over the table
      # warehouses: {ETL_WH: 40}
      # burn_credits_per_hour: {"*": 32} # the default: alert of any warehouse that burns more right now
    # collectors: {logins: {enabled: false}, tables: {enabled: true}} # see docs/sources.md
