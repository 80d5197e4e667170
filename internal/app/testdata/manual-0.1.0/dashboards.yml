accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
teams:
  - {name: platform, default: true, slack: alerts}
slack:
  - {name: alerts, webhook_url_file: ../secrets/slack.url}
