# One server and Prometheus:  docker compose --file docker/compose.yaml up --detach
# A load test against it:     docker compose --file docker/compose.yaml run --rm load
name: carom

services:
  carom:
    image: carom
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      CAROM_READ_TOKEN_FILE: /read-token/token
    ports:
      - 127.0.0.1:7733:7733
      - 127.0.0.1:7734:7734
    volumes:
      - data:/data
      - read-token:/read-token
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 60s

  prometheus:
    image: prom/prometheus:v2.53.0
    group_add: ["7733"] # may read the read-only token
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - read-token:/read-token:ro
      - metrics:/prometheus
    depends_on:
      carom:
        condition: service_healthy
    restart: unless-stopped

  load:
    profiles: [load]
    image: carom
    pull_policy: never
    entrypoint: [carom-bench, --host, carom, --token-file, /data/token]
    command: [--scenario, match, --connections, "200", --bodies, "200", --rate, "60", --seconds, "10"]
    volumes:
      - data:/data:ro
    healthcheck:
      disable: true
    depends_on:
      carom:
        condition: service_healthy

volumes:
  data:
  read-token:
  metrics:
