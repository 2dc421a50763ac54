# This file lets only the pods of the namespace monitoring read the metrics.
# scripts/manifests generates this file from the Helm chart.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: throttlescope
  labels:
    app.kubernetes.io/name: throttlescope
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: throttlescope
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 9779, protocol: TCP }]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
