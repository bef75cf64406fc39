# Both services. They need the secrets graphodds-tls and graphodds-tokens: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ensemblesvc
  - reconsvc
labels:
  - pairs:
      app.kubernetes.io/part-of: graphodds
    includeTemplates: true
