apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../server
namePrefix: ensemble
labels:
  - pairs:
      app.kubernetes.io/name: ensemblesvc
    includeSelectors: true
images:
  - name: server
    newName: graphodds/ensemblesvc
