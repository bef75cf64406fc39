# Both services and an OpenTelemetry collector, reachable from this machine only:
#
#   export GRAPHODDS_TOKEN=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build
name: graphodds

x-server: &server
  environment:
    # There is no TLS here, so the ports are published on loopback.
    GRAPHODDS_INSECURE: "true"
    GRAPHODDS_TOKEN: ${GRAPHODDS_TOKEN:?set GRAPHODDS_TOKEN to a secret of at least 16 characters}
    OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
  mem_limit: 2g
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than --drain-timeout and the last export.
  stop_grace_period: 30s
  restart: unless-stopped
  depends_on: [collector]

services:
  ensemblesvc:
    <<: *server
    image: graphodds/ensemblesvc
    build: { context: .., dockerfile: deploy/Dockerfile, target: ensemblesvc }
    ports: ["127.0.0.1:50051:50051"]

  reconsvc:
    <<: *server
    image: graphodds/reconsvc
    build: { context: .., dockerfile: deploy/Dockerfile, target: reconsvc }
    ports: ["127.0.0.1:50052:50051"]

  collector:
    image: otel/opentelemetry-collector:0.165.0
    command: [--config=/etc/collector.yaml]
    volumes: ["./collector.yaml:/etc/collector.yaml:ro"]
    mem_limit: 512m
    restart: unless-stopped
