receiver:
  listen_address: :9976
  tls: {cert_file: gauge.pem, key_file: gauge.key}
nifi:
  client_ca_file: nifi-ca.pem
  allowed_subjects: ["CN=nifi-1.example.com, OU=NiFi", "CN=nifi-2.example.com, OU=NiFi"]   # optional
