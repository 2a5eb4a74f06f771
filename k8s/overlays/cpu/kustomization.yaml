apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: liveness
resources: [../../base]
configMapGenerator:
  - name: triton
    literals: [HARDWARE=cpu, TRITON_CORES=2]
images:
  - { name: liveness-other, newName: registry.example.com/liveness, newTag: 0.6.0 }
  - { name: liveness, newName: registry.example.com/liveness, newTag: 0.6.0 }
