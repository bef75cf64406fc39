apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../server
namePrefix: recon
labels:
  - pairs:
      app.kubernetes.io/name: reconsvc
    includeSelectors: true
images:
  - name: server
    newName: graphodds/reconsvc
