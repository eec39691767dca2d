x-marutsuke: &marutsuke
  build: .
  init: true
  restart: unless-stopped
  environment:
    MARUTSUKE_DATABASE_URL: postgresql://marutsuke@postgres/marutsuke
    MARUTSUKE_BROKER_URL: redis://redis/0
    MARUTSUKE_PUBLIC_URL: ${MARUTSUKE_PUBLIC_URL:-}
    MARUTSUKE_ENCODER: ${MARUTSUKE_ENCODER:-}
    MARUTSUKE_WEBHOOK_NETWORKS: ${MARUTSUKE_WEBHOOK_NETWORKS:-}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a POSTGRES_PASSWORD}
    # The port is published on loopback only, so this host's proxy arrives from Docker's network.
    FORWARDED_ALLOW_IPS: 172.16.0.0/12,192.168.0.0/16
  volumes: [data:/data]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *marutsuke
  healthcheck:
    test: [CMD, marutsuke, check, worker]
    start_period: 30s

services:
  web:
    <<: *marutsuke
    command: [serve, --no-browser]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, marutsuke, check, web]
      start_period: 30s
  light-worker:
    <<: *worker
    command: [worker, --queue, light]
  model-worker:
    <<: *worker
    command: [worker, --queue, model, --queue, tuning]
  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: { context: ., args: { FLAGS: --gpu } }
    command: [worker, --queue, model, --queue, tuning]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
  migrate:
    <<: *marutsuke
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: marutsuke
      POSTGRES_PASSWORD: *password
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=marutsuke]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    # It carries only the ids of jobs, which are sent again if they are lost.
    command: [redis-server, --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
