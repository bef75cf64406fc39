apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: svc
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: svc }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
  behavior:
    # Removing a pod ends its calls that outlast the drain timeout.
    scaleDown:
      stabilizationWindowSeconds: 900
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: svc
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {}
