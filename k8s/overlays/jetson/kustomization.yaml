apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: liveness
resources: [../../base]
configMapGenerator:
  - name: triton
    literals: [HARDWARE=jetson]
images:
  - { name: liveness-other, newName: registry.example.com/liveness, newTag: 0.6.0 }
  - { name: liveness, newName: registry.example.com/liveness, newTag: 0.6.0 }
  - { name: nvcr.io/nvidia/tritonserver, newTag: 26.02-py3-igpu }
patches:
  # One board has room for one of each, and for one Triton even while it is replaced.
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 1 }
      - { op: replace, path: /spec/maxReplicas, value: 1 }
  - target: { kind: Deployment, name: triton }
    patch: |
      - { op: replace, path: /spec/strategy, value: { type: Recreate } }
      - { op: add, path: /spec/template/spec/runtimeClassName, value: nvidia }
      - { op: add, path: /spec/template/spec/nodeSelector, value: { kubernetes.io/arch: arm64 } }
      # The groups video and render. Check their numbers on the board: getent group video render
      - { op: add, path: /spec/template/spec/securityContext/supplementalGroups, value: [44, 104] }
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --pinned-memory-pool-byte-size=33554432 }
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: "--cuda-memory-pool-byte-size=0:33554432" }
