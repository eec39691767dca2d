x-marutsuke: &marutsuke
  build: .
  init: true
  restart: unless-stopped
  environment:
    MARUTSUKE_DATABASE_URL: postgresql://marutsuke@postgres/marutsuke
    MARUTSUKE_BROKER_URL: redis://redis/0
    MARUTSUKE_PUBLIC_URL: ${MARUTSUKE_PUBLIC_URL:-}
    MARUTSUKE_ENCODER: ${MARUTSUKE_ENCODER:-}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a POSTGRES_PASSWORD}
    # The port is published on loopback only, so whoever forwards to it is this host's proxy.
    FORWARDED_ALLOW_IPS: "*"
  volumes: [data:/data]
  depends_on:
    postgres: { condition: service_healthy }

services:
  web:
    <<: *marutsuke
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *marutsuke
    command: [worker]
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
    command: [redis-server, --maxmemory-policy, noeviction]

volumes:
  data:
  postgres:
