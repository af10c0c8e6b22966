# etcd and three nodes:  docker compose --file docker/compose.cluster.yaml up --detach --wait
# A request to them:     docker compose --file docker/compose.cluster.yaml run --rm cli nodes
#
# Nodes refer clients to each other by service name, so a client must be on this network too.
name: carom-cluster

x-node: &node
  image: carom
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 60s
  environment:
    CAROM_ETCD: http://etcd:2379
    CAROM_TOKEN_FILE: /secret/token
  networks: [default, etcd]
  depends_on:
    etcd:
      condition: service_healthy
    token:
      condition: service_completed_successfully

services:
  # One member is enough to try things out. To outlast the loss of a machine, run three.
  etcd:
    image: quay.io/coreos/etcd:v3.5.28
    command:
      - etcd
      - --data-dir=/data
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      - --auto-compaction-retention=1h
    healthcheck:
      test: [CMD, etcdctl, endpoint, health]
      interval: 2s
      retries: 30
    volumes: [etcd:/data]
    networks: [etcd]
    restart: unless-stopped

  # Builds the image, and makes the token that the nodes share.
  token:
    image: carom
    build:
      context: ..
      dockerfile: docker/Dockerfile
    entrypoint: [bash, -c]
    command: ["[[ -s /data/token ]] || od -An -N32 -tx1 /dev/urandom | tr -dc 0-9a-f >/data/token"]
    healthcheck:
      disable: true
    volumes: [secret:/data]
    network_mode: none

  carom-1:
    <<: *node
    command: [--node-name=carom-1, --advertise=carom-1:7733]
    volumes: [data-1:/data, secret:/secret:ro]

  carom-2:
    <<: *node
    command: [--node-name=carom-2, --advertise=carom-2:7733]
    volumes: [data-2:/data, secret:/secret:ro]

  carom-3:
    <<: *node
    command: [--node-name=carom-3, --advertise=carom-3:7733]
    volumes: [data-3:/data, secret:/secret:ro]

  cli:
    profiles: [cli]
    image: carom
    pull_policy: never
    entrypoint: [carom-cli, --nodes, "carom-1:7733,carom-2:7733,carom-3:7733"]
    environment:
      CAROM_TOKEN_FILE: /secret/token
    healthcheck:
      disable: true
    volumes: [secret:/secret:ro]

networks:
  etcd:
    internal: true

volumes:
  etcd:
  secret:
  data-1:
  data-2:
  data-3:
