# One server on SQLite. The first admin key: docker compose exec slgpn cat /data/admin.key
services:
  slgpn:
    build:
      context: .
      target: cpu
    ports:
      - "${SLGPN_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - data:/data
    healthcheck:
      test: ["CMD", "python", "-m", "slgpn.service.probe"]
      interval: 10s
      timeout: 8s
      start_period: 60s
    restart: unless-stopped
    stop_grace_period: 40s
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local

volumes:
  data:
