{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope" "labels" .Values.podMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "throttlescope.label" . | nindent 6 }}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      # Without this, the labels namespace, pod and container would name the tracer's own pod.
      honorLabels: true
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance }
        - { action: labeldrop, regex: namespace|pod|container }
{{- end }}
