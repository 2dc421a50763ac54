# This file makes the Prometheus Operator scrape the DaemonSet.
# scripts/manifests generates this file from the Helm chart.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: throttlescope
  labels:
    app.kubernetes.io/name: throttlescope
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: throttlescope
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      # Without this, the labels namespace, pod and container would name the tracer's own pod.
      honorLabels: true
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance }
        - { action: labeldrop, regex: namespace|pod|container }
