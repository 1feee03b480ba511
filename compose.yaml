# homefeed with PostgreSQL and Redis on one machine. Put the two secrets in .env first:
#   printf 'JWT_SECRET=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 32) $(openssl rand -hex 16) > .env
services:
  homefeed:
    build: .
    environment:
      DATABASE_URL: postgres://homefeed@postgres/homefeed
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      REDIS_URL: redis://redis:6379
      JWT_SECRET: ${JWT_SECRET:?set JWT_SECRET in .env, 32 bytes or more}
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    read_only: true
    restart: unless-stopped
    stop_grace_period: 30s # longer than HOMEFEED_SHUTDOWN_TIMEOUT

  postgres:
    image: postgres:17
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, jit=off]
    environment:
      POSTGRES_USER: homefeed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      # Over TCP, which the image opens only when it has finished setting up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, homefeed]
      interval: 2s
      retries: 30
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]
    restart: unless-stopped

volumes:
  postgres:
  redis:
