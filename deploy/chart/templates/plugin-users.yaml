{{- with .Values.pluginUsers -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-plugin") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
  # An exec over WebSockets needs get, and an exec over SPDY needs create.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-plugin") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: throttlescope-plugin }
subjects:
  {{- toYaml . | nindent 2 }}
{{- end }}
