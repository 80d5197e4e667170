accounts:
  - name: prod
    # ...
    qli:
      directory: qli
      schedule: "30 */12 * * *"
      retention: 400d
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
