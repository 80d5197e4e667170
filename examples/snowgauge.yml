# As it stands, this watches the simulated account of `make demo`. For a real one,
# `snowgauge init` writes a file like it, with a key pair and the SQL to run.
# Every key is described in docs/configuration.md.
accounts:
  - name: demo # the `account` label
    identifier: acme-demo
    user: SNOWGAUGE
    role: SNOWGAUGE
    warehouse: SNOWGAUGE_WH

    # For a real account, replace these two with `private_key_file: snowgauge.p8`.
    endpoint: http://127.0.0.1:9980
    password_file: sandbox.password

    # Each refresh wakes the warehouse once; docs/cost.md gives the price.
    refresh_interval: 1h
    # Only for a warehouse that nothing else uses.
    suspend_warehouse: true

    # Credits per UTC day.
    thresholds:
      table: MY_TEST_DB.PUBLIC.THRESHOLDS
      services:
        "*": 50 # every service that the table does not name
