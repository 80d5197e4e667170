receiver:
  listen_address: :9976
  external_url: http://gauge.example.com:9976   # for links to the feeds
nifi:
  allowed_networks: [10.1.0.0/16]               # NiFi's nodes; with TLS, use client_ca_file
  ui_url: https://nifi.example.com:8443
teams:
  - {name: t1, token_file: t1.token}            # owns the root-level group t1
  - {name: t2, token_file: t2.token}
  - {name: platform, default: true, token_file: platform.token}
