# What the two services share. Each puts its own prefix before the name "svc".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - scaling.yaml
