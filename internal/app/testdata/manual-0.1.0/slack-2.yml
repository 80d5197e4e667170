receiver:
  listen_address: 0.0.0.0:9976
  webhook_token_file: webhook.token   # without it, only programs on the same machine may send
