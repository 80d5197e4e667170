accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
teams:
  - {name: t1, warehouses: ["ETL_*"], slack: t1-alerts, email: [t1@example.com]}
  - {name: platform, default: true, slack: finops, email: [finops@example.com]}
slack:
  - {name: finops, webhook_url_file: finops.url}
  - {name: t1-alerts, token_file: bot.token, channel: C0123}
smtp: {address: "mail.example.com:587", from: snowgauge@example.com, username: u, password_file: smtp.password}
