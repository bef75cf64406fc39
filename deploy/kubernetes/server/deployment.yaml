apiVersion: apps/v1
kind: Deployment
metadata:
  name: svc
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The preStop sleep, the drain timeout and the last export.
      terminationGracePeriodSeconds: 315
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: server
          imagePullPolicy: IfNotPresent
          env:
            - { name: GRAPHODDS_LISTEN, value: ":50051" }
            - { name: GRAPHODDS_HEALTH_LISTEN, value: ":8081" }
            - { name: GRAPHODDS_METRICS_LISTEN, value: ":9464" }
            - { name: GRAPHODDS_TLS_CERT, value: /secrets/tls/tls.crt }
            - { name: GRAPHODDS_TLS_KEY, value: /secrets/tls/tls.key }
            - { name: GRAPHODDS_TOKENS_FILE, value: /secrets/tokens/tokens }
            - { name: GRAPHODDS_DRAIN_TIMEOUT, value: 5m }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: health, containerPort: 8081 }
            - { name: metrics, containerPort: 9464 }
          # The server takes its memory budget and its threads from these limits.
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          # The kubelet's gRPC probes speak no TLS, so they have a port of their own.
          readinessProbe:
            grpc: { port: 8081 }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: { port: 8081 }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # Gives DNS time to drop the pod before it stops listening.
            preStop:
              sleep: { seconds: 10 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tls, mountPath: /secrets/tls, readOnly: true }
            - { name: tokens, mountPath: /secrets/tokens, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: graphodds-tls, defaultMode: 288 } # 0440
        - name: tokens
          secret: { secretName: graphodds-tokens, defaultMode: 288 }
