# An x86 host with an NVIDIA GPU. Use with docker-compose.yml.
services:
  repository:
    command: [liveness-train, triton-repo, --profile, gpu, --raft, small, --out, /repository]
  triton:
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }
