# Two replicas on PostgreSQL behind nginx. There is no default password: see docs/deployment.md.
# docker compose -f docker-compose.postgres.yml up
x-replica: &replica
  build:
    context: .
    target: cpu
  environment:
    SLGPN_DATABASE_URL: postgresql://slgpn@database/slgpn
    SLGPN_DATABASE_PASSWORD_FILE: /run/secrets/database_password
    SLGPN_ADMIN_KEY_FILE: /run/secrets/admin_key
  secrets: [database_password, admin_key]
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 40s
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: slgpn
      POSTGRES_PASSWORD_FILE: /run/secrets/database_password
    secrets: [database_password]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "slgpn"]
      interval: 5s
    restart: unless-stopped

  slgpn-1: *replica
  slgpn-2: *replica

  proxy:
    image: nginx:stable
    ports:
      - "${SLGPN_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      slgpn-1:
        condition: service_healthy
        restart: true
      slgpn-2:
        condition: service_healthy
        restart: true
    restart: unless-stopped

secrets:
  database_password:
    file: secrets/database_password
  admin_key:
    file: secrets/admin_key

volumes:
  database:
