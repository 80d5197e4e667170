accounts:
  - name: prod
    # ...
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    reports:
      table: MY_TEST_DB.PUBLIC.METADATA_EMAILNOTIFICATION
      role: REPORTER
      time_zone: Europe/Madrid
      allowed_recipients: ["@example.com", "cfo@example.org"]
      stage: MY_TEST_DB.PUBLIC.REPORT_FILES
smtp: {address: "mail.example.com:587", from: snowgauge@example.com, username: snowgauge, password_file: smtp.password}
