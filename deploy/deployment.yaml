# First: kubectl create secret generic leeway --from-literal=api-key="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: leeway
spec:
  replicas: 2
  selector:
    matchLabels: { app: leeway }
  template:
    metadata:
      labels: { app: leeway }
    spec:
      # Otherwise the Service below would set LEEWAY_PORT to its own address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 75
      containers:
        - name: leeway
          image: leeway:0.1.0
          env:
            - name: LEEWAY_API_KEY
              valueFrom:
                secretKeyRef: { name: leeway, key: api-key }
          ports:
            - { name: http, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /health/live, port: http }
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
          lifecycle:
            # Traffic still comes for a moment after a pod is told to stop.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false }
---
apiVersion: v1
kind: Service
metadata:
  name: leeway
spec:
  selector: { app: leeway }
  ports:
    - { port: 80, targetPort: http }
