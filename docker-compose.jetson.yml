# A Jetson with JetPack 6. Use with docker-compose.yml.
services:
  gateway:
    environment:
      LIVENESS_WORKERS: ${LIVENESS_WORKERS:-1}
  repository:
    command: [liveness-train, triton-repo, --profile, jetson, --raft, small, --out, /repository]
  triton:
    image: nvcr.io/nvidia/tritonserver:${JETSON_TRITON_TAG:-26.02-py3-igpu}
    runtime: nvidia
    group_add: [video]
    # The CPU and the GPU share memory, so Triton's pools are kept small.
    command:
      - tritonserver
      - --model-repository=/repository
      - --disable-auto-complete-config
      - --pinned-memory-pool-byte-size=33554432
      - --cuda-memory-pool-byte-size=0:33554432
