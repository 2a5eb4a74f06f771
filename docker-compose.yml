# The gateway, Triton on the CPU, and Redis. See docs/compose.md.
name: liveness

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-needs-a-key: ${LIVENESS_API_KEYS:-${LIVENESS_KEYS_FILE:?Put LIVENESS_API_KEYS in .env, for example from openssl rand -hex 32}}

# A path in .env such as secrets/keys.json means the same on the host and in the container.
x-liveness: &liveness
  <<: *confined
  build: { context: ., target: gateway }
  image: liveness:0.6.0
  user: ${SECRETS_OWNER:-10001}
  working_dir: /srv
  env_file: [{ path: .env, required: false }]

services:
  gateway:
    <<: *liveness
    environment:
      LIVENESS_API_KEYS: ${LIVENESS_API_KEYS:-}
      LIVENESS_REDIS_URL: redis://:${REDIS_PASSWORD:?Put REDIS_PASSWORD in .env, for example from openssl rand -hex 32}@redis:6379/0
      LIVENESS_TRITON_URL: triton:8001
      LIVENESS_MODELS: /models
      LIVENESS_HOST: 0.0.0.0
      LIVENESS_PORT: ${LIVENESS_PORT:-8000}
      LIVENESS_GRPC_PORT: ${LIVENESS_GRPC_PORT:-50051}
      LIVENESS_WORKERS: ${LIVENESS_WORKERS:-2}
    ports:
      - ${LIVENESS_BIND:-127.0.0.1}:${LIVENESS_PORT:-8000}:${LIVENESS_PORT:-8000}
      - ${LIVENESS_BIND:-127.0.0.1}:${LIVENESS_GRPC_PORT:-50051}:${LIVENESS_GRPC_PORT:-50051}
    volumes: ["models:/models:ro", "./secrets:/srv/secrets:ro"]
    networks: [outside, inside]
    read_only: true
    tmpfs: [/tmp]
    depends_on:
      triton: { condition: service_healthy }
      redis: { condition: service_healthy }
    stop_grace_period: 45s
    restart: unless-stopped

  # Runs only when asked: docker compose run --rm keys list
  keys:
    <<: *liveness
    profiles: [keys]
    entrypoint: [liveness, keys]
    volumes: ["./secrets:/srv/secrets"]
    network_mode: none

  repository:
    <<: *confined
    build: { context: ., target: exporter }
    image: liveness-exporter:0.6.0
    command: [liveness-train, triton-repo, --profile, cpu, --raft, small, --out, /repository, --models-out, /models]
    environment:
      LIVENESS_MODELS: /site
      TRITON_CORES: ${TRITON_CORES:-2}
    volumes:
      - type: bind
        source: ${LIVENESS_MODELS:-./models}
        target: /site
        read_only: true
        bind: { create_host_path: false }
      - repository:/repository
      - models:/models
      - cache:/cache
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
  models:
  cache:
