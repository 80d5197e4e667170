accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
slack:
  - {name: finops, webhook_url_file: finops.url}
  - {name: t1-alerts, token_file: bot.token, channel: C0123456789}
