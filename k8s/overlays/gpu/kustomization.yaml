apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: liveness
resources: [../../base]
configMapGenerator:
  - name: triton
    literals: [HARDWARE=gpu]
images:
  - { name: liveness-other, newName: registry.example.com/liveness, newTag: 0.2.1 }
  - { name: liveness, newName: registry.example.com/liveness, newTag: 0.2.1 }
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: triton
      spec:
        template:
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: triton
                resources:
                  requests: { memory: 6Gi }
                  limits: { memory: 12Gi, nvidia.com/gpu: 1 }
