# Needs a .env file beside it; see docs/production.md.
x-suture: &suture
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  environment:
    DATABASE_URL: postgresql://suture:${POSTGRES_PASSWORD}@database/suture
    SUTURE_ENCRYPTION_KEY: ${SUTURE_ENCRYPTION_KEY:?make one with openssl rand -base64 32}
    SUTURE_URL: ${SUTURE_URL:-http://localhost:3000}
    SUTURE_TRUSTED_PROXIES: ${SUTURE_TRUSTED_PROXIES:-0}

services:
  app:
    <<: *suture
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]

  worker:
    <<: *suture
    command: [worker]
    # A worker finishes its running surgery before it stops.
    stop_grace_period: 10m
    # The data folder's cache holds the providers, which are large.
    volumes: [worker:/data]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: suture
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because the server that sets a new database up listens only on its socket, and then stops.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, suture]
      interval: 5s

volumes:
  database:
  worker:
