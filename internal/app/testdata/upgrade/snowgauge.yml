# A saved state belongs to the address of its account, so the tests listen on this fixed port.
accounts:
  - name: a
    identifier: acme-prod
    endpoint: http://127.0.0.1:19980
    user: u
    password: sandbox
    warehouse: wh
    suspend_warehouse: true
    refresh_interval: 1h
    collectors: {warehouses: {enabled: false}, monitors: {enabled: false}}
    digest: {slack: digest, schedule: "0 * * * *"}
    qli: {directory: qli, retention: 1d, schedule: "0 * * * *"}
    reports:
      table: D.PUBLIC.REPORTS
      role: r
      time_zone: UTC
      allowed_recipients: "@example.com"
      items: [{name: item, schedule: "0 * * * *", query: SELECT * FROM ORDERS, email: a@example.com, slack: reports}]
slack: [{name: digest, webhook_url: $INBOX/slack/digest}, {name: reports, webhook_url: $INBOX/slack/reports}]
smtp: {address: "$SMTP", from: gauge@example.com, username: u, password: $PASSWORD, ca_file: ca.pem}
