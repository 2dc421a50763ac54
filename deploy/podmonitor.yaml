# For the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: throttlescope
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: throttlescope
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      # Else namespace, pod and container would be the tracer's own.
      honorLabels: true
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance }
        - { action: labeldrop, regex: namespace|pod|container }
