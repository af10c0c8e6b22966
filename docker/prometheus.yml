global:
  scrape_interval: 5s

scrape_configs:
  - job_name: carom
    authorization:
      credentials_file: /read-token/token
    static_configs:
      - targets: [carom:7734]
