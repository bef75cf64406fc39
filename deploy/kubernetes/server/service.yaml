apiVersion: v1
kind: Service
metadata:
  name: svc
spec:
  # Headless, so that a client sees every replica and takes turns among them.
  clusterIP: None
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
