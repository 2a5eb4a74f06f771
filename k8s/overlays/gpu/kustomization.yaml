apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: liveness
resources: [../../base]
configMapGenerator:
  - name: triton
    literals: [HARDWARE=gpu]
images:
  - { name: liveness-other, newName: registry.example.com/liveness, newTag: 0.6.0 }
  - { name: liveness, newName: registry.example.com/liveness, newTag: 0.6.0 }
patches:
  # Set this to the number of GPUs. A pod that waits for one would stall every rollout.
  - target: { kind: HorizontalPodAutoscaler, name: triton }
    patch: |
      - { op: replace, path: /spec/maxReplicas, value: 1 }
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: triton
      spec:
        # The old pod must give up its GPU before the new one can be scheduled.
        strategy:
          rollingUpdate: { maxUnavailable: 1, maxSurge: 0 }
        template:
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: triton
                resources:
                  requests: { memory: 6Gi }
                  limits: { memory: 12Gi, nvidia.com/gpu: 1 }
