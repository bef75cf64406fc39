# Both services with durable jobs: three NATS nodes, and every replica a worker.
# Beside the secrets of ../kubernetes, they need graphodds-nats-tls: see docs/jobs.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
  - nats.yaml
configMapGenerator:
  - name: graphodds-nats
    files: [nats.conf]
patches:
  - path: worker.yaml
    target: { kind: Deployment }
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/maxReplicas, value: 50 }
