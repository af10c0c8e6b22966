global:
  scrape_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: carom
    authorization:
      credentials_file: /read-token/token
    static_configs:
      - targets: [carom:7734]
