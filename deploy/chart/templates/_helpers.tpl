{{/*
A DaemonSet's selector cannot be changed, and the kubectl plugin finds the pods by this label. So
the label does not name the release, and a namespace can hold only one release.
*/}}
{{- define "throttlescope.label" -}}
app.kubernetes.io/name: throttlescope
{{- end }}

{{/* The metadata of an object. The argument is a dictionary with name, and optionally labels. */}}
{{- define "throttlescope.metadata" -}}
name: {{ toYaml .name }}
labels:
  {{- merge (include "throttlescope.label" . | fromYaml) (.labels | default dict) | toYaml | nindent 2 }}
{{- end }}

{{/* The name of the pods' service account, or nothing for the namespace's default account. */}}
{{- define "throttlescope.serviceAccount" -}}
{{- with .Values.serviceAccount }}
{{- .name | default (ternary "throttlescope" "" (not (empty .create))) }}
{{- end }}
{{- end }}
