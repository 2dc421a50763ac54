{{- $account := include "throttlescope.serviceAccount" . }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "throttlescope.metadata" (dict "name" $account) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
{{- with .Values.serviceAccount.openShiftSCC }}
{{- if not $account }}
{{- fail "serviceAccount.openShiftSCC would grant the SCC to the default account, which other pods use too. Set serviceAccount.create or serviceAccount.name." }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-scc") | nindent 2 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [{{ toJson . }}]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope-scc") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: throttlescope-scc }
subjects:
  # An account with no namespace is in the namespace of this RoleBinding.
  - { kind: ServiceAccount, name: {{ toJson $account }} }
{{- end }}
