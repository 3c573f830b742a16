# In this folder:  echo DOMAIN=dice.example.org > .env && docker compose up -d --build
name: knucklebone

x-unattended: &unattended
  restart: unless-stopped
  logging:
    driver: local # rotates, so logs never fill the disk

services:
  knucklebone:
    <<: *unattended
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      REDIS_URL: redis://redis:6379/0
      KNUCKLEBONE_PUBLIC_URL: https://${DOMAIN:?put DOMAIN=your.domain in deploy/.env}
      # No port is published, so only the containers here can connect.
      KNUCKLEBONE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      KNUCKLEBONE_ADMIN_TOKEN: ${KNUCKLEBONE_ADMIN_TOKEN:-}
      KNUCKLEBONE_PRACTICE: ${KNUCKLEBONE_PRACTICE:-}
      KNUCKLEBONE_RATE_LIMIT: ${KNUCKLEBONE_RATE_LIMIT:-}
      KNUCKLEBONE_DAILY_BACKUPS: ${KNUCKLEBONE_DAILY_BACKUPS:-}
      KNUCKLEBONE_WEBHOOK_ORIGINS: ${KNUCKLEBONE_WEBHOOK_ORIGINS:-}
      KNUCKLEBONE_LOG_LEVEL: ${KNUCKLEBONE_LOG_LEVEL:-}
      # Backups and restores use temporary files, and /tmp is held in memory.
      TMPDIR: /var/tmp
    volumes:
      - service:/data
      - scratch:/var/tmp
    networks: [front, back]
    depends_on:
      redis:
        condition: service_healthy
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s

  redis:
    <<: *unattended
    image: redis:7.4-alpine
    # No password: only the service shares its network.
    command: [redis-server, /etc/redis.conf, --protected-mode, "no"]
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - redis:/data
    networks: [back]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

  caddy:
    <<: *unattended
    image: caddy:2-alpine
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAM: knucklebone:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

networks:
  front:
  back:
    internal: true

volumes:
  service:
  scratch:
  redis:
  certificates:
