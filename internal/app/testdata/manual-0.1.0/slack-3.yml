accounts:
  - name: prod
    digest: {slack: finops, schedule: "0 9-18 * * 1-5", time_zone: Europe/Madrid}
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
slack: [{name: finops, webhook_url_file: finops.url}] # added
