{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-dashboard" "labels" .Values.dashboard.labels) | nindent 2 }}
data:
  throttlescope.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
