# Adds durable jobs to compose.yaml: three NATS nodes, and workers to scale.
#
#   export GRAPHODDS_TOKEN=$(openssl rand -hex 32) NATS_PASSWORD=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml -f deploy/compose.jobs.yaml up --build --scale recon-worker=4

# NATS reads a variable as it would read its own file, so these are quoted twice.
x-nats-environment: &nats-environment
  NATS_PASSWORD: '"${NATS_PASSWORD:?set NATS_PASSWORD to a secret of letters and digits}"'
  NATS_ROUTE_1: '"nats://route:${NATS_PASSWORD}@nats-1:6222"'
  NATS_ROUTE_2: '"nats://route:${NATS_PASSWORD}@nats-2:6222"'
  NATS_ROUTE_3: '"nats://route:${NATS_PASSWORD}@nats-3:6222"'

x-nats: &nats
  image: nats:2.15.3-alpine
  command: [nats-server, --config, /etc/nats.conf]
  healthcheck:
    test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz?js-enabled-only=true"]
    interval: 2s
    retries: 30
  mem_limit: 1g
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-jobs: &jobs
  environment:
    GRAPHODDS_NATS_URL: "nats://graphodds:${NATS_PASSWORD}@nats-1,nats://graphodds:${NATS_PASSWORD}@nats-2,nats://graphodds:${NATS_PASSWORD}@nats-3"
  depends_on:
    nats-1: { condition: service_healthy }
    nats-2: { condition: service_healthy }
    nats-3: { condition: service_healthy }

services:
  ensemblesvc: *jobs
  reconsvc: *jobs

  # A worker is a replica that publishes no port.
  ensemble-worker:
    <<: *jobs
    extends: { file: compose.yaml, service: ensemblesvc }
    image: graphodds/ensemble-worker
    ports: !reset []
  recon-worker:
    <<: *jobs
    extends: { file: compose.yaml, service: reconsvc }
    image: graphodds/recon-worker
    ports: !reset []

  nats-1:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-1 }
    volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-1:/data"]
  nats-2:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-2 }
    volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-2:/data"]
  nats-3:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-3 }
    volumes: ["./nats.conf:/etc/nats.conf:ro", "nats-3:/data"]

volumes:
  nats-1:
  nats-2:
  nats-3:
