accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    burn_rates:
      sizes: {7X-Large: 1024}          # credits an hour, before the factor
      kinds: {STANDARD_GEN_2: 1.25}
      warehouses: {"ADAPTIVE_*": 10}   # credits an hour for each cluster; wins over both
