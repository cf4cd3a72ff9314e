# Put ENVHUB_SECRET, POSTGRES_PASSWORD and REDIS_PASSWORD in a file named .env beside this one: see docs/hosting.md.
name: envhub

x-hub: &hub
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  # Any other setting in .env reaches the hub as it is.
  env_file:
    - { path: .env, required: false }
  environment:
    DATABASE_URL: postgresql://envhub:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/envhub
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    ENVHUB_SECRET: ${ENVHUB_SECRET:?set it in .env}
    ENVHUB_DATA_DIR: /data
    ENVHUB_HOST: 0.0.0.0
    ENVHUB_WORKER_HOST: worker
    PORT: ${PORT:-3000}

services:
  web:
    <<: *hub
    command: [--only, web]
    ports:
      - '${ENVHUB_HOST:-127.0.0.1}:${PORT:-3000}:${PORT:-3000}'
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - fetch('http://127.0.0.1:${PORT:-3000}/api/health').then((reply) => process.exit(Number(!reply.ok)))
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *hub
    command: [--only, worker]
    # bubblewrap makes namespaces and mounts /proc, which Docker's default profiles forbid.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # The hub is healthy only while it hears from a worker.
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - fetch('http://web:${PORT:-3000}/api/health').then((reply) => process.exit(Number(!reply.ok)))
      interval: 10s
      timeout: 5s
      start_period: 60s

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: envhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image first runs a temporary server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=envhub]
      interval: 5s
      retries: 12

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    command: [--appendonly, 'yes', --maxmemory-policy, noeviction, --requirepass, '${REDIS_PASSWORD:?set it in .env}']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
  redis:
