# The gateway, Triton on the CPU, and Redis. See docs/compose.md.
name: liveness

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  gateway:
    <<: *confined
    build: { context: ., target: gateway }
    image: liveness:0.2.1
    environment:
      LIVENESS_API_KEYS: ${LIVENESS_API_KEYS:?Put LIVENESS_API_KEYS in .env, for example from openssl rand -hex 32}
      LIVENESS_REDIS_URL: redis://:${REDIS_PASSWORD:?Put REDIS_PASSWORD in .env, for example from openssl rand -hex 32}@redis:6379/0
      LIVENESS_TRITON_URL: triton:8001
      LIVENESS_WORKERS: ${LIVENESS_WORKERS:-2}
      LIVENESS_PROFILE: ${LIVENESS_PROFILE:-}
      LIVENESS_FLOW: ${LIVENESS_FLOW:-}
      LIVENESS_OPERATING_POINT: ${LIVENESS_OPERATING_POINT:-}
      LIVENESS_ALLOWED_ORIGINS: ${LIVENESS_ALLOWED_ORIGINS:-}
    ports:
      - ${LIVENESS_BIND:-127.0.0.1}:8000:8000
      - ${LIVENESS_BIND:-127.0.0.1}:50051:50051
    networks: [outside, inside]
    read_only: true
    tmpfs: [/tmp]
    depends_on:
      triton: { condition: service_healthy }
      redis: { condition: service_healthy }
    stop_grace_period: 45s
    restart: unless-stopped

  repository:
    <<: *confined
    build: { context: ., target: exporter }
    image: liveness-exporter:0.2.1
    command: [liveness-train, triton-repo, --profile, cpu, --raft, small, --out, /repository]
    volumes: ["repository:/repository", "cache:/cache"]
    networks: [outside]
    restart: "no"

  triton:
    <<: *confined
    image: nvcr.io/nvidia/tritonserver:26.05-py3
    user: "10001"
    command: [tritonserver, --model-repository=/repository, --disable-auto-complete-config]
    volumes: ["repository:/repository:ro", "cache:/cache"]
    networks: [inside]
    depends_on:
      repository: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/v2/health/ready"]
      interval: 10s
      timeout: 5s
      start_period: 20m
    restart: unless-stopped

  redis:
    <<: *confined
    image: redis:7.4.6-alpine
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Put REDIS_PASSWORD in .env, for example from openssl rand -hex 32}
    # Sessions hold faces, so nothing goes to disk. When full, Redis refuses rather than forgets a lock-out.
    command:
      - sh
      - -c
      - exec redis-server --requirepass "$$REDISCLI_AUTH" --save "" --appendonly no --maxmemory 512mb --maxmemory-policy noeviction
    networks: [inside]
    read_only: true
    tmpfs: [/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 3s
    restart: unless-stopped

networks:
  outside:
  inside: { internal: true }

volumes:
  repository:
  cache:
