{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "throttlescope.label" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* A rule with an empty list of peers would admit everyone, so then there is no rule. */}}
  {{- with .Values.networkPolicy.from }}
  ingress:
    - ports: [{ port: 9779, protocol: TCP }]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}
