{{- if .Values.alerts.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope" "labels" .Values.alerts.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- if .Values.sizing }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-sizing" "labels" .Values.alerts.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/sizing-rules.yaml" | trim | nindent 2 }}
{{- end }}
{{- end }}
