receiver: {} # added
nifi:
  platforms:
    - {name: prod-eu, ui_url: "https://nifi-eu.example.com:8443"}
    - {name: legacy, ui_url: "https://nifi-old.example.com:8443", ui_version: 1}
