{{/* Converts a CPU quantity to millicores. The API server writes a thousand CPUs as 1k. */}}
{{- define "throttlescope.millicores" -}}
{{- $text := toString . }}
{{- $unit := regexFind "[a-zA-Z]*$" $text }}
{{- $factor := get (dict "m" 1 "" 1000) $unit | default 1000000 }}
{{- round (mulf (trimSuffix $unit $text) $factor) 0 | int64 }}
{{- end }}

{{/*
The container's resources. A LimitRange can give a container that has no CPU limit a small one,
which would stall the tracer. Only an explicit limit prevents that.
*/}}
{{- define "throttlescope.resources" -}}
{{- $resources := deepCopy (.Values.resources | default dict) }}
{{- $rules := list }}
{{- if not (dig "limits" "cpu" "" $resources) }}
  {{- range $limitRange := (lookup "v1" "LimitRange" .Release.Namespace "").items }}
    {{- range $limitRange.spec.limits }}
      {{- $rules = append $rules (set (deepCopy .) "name" $limitRange.metadata.name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $request := include "throttlescope.millicores" (dig "requests" "cpu" 0 $resources) | int64 }}
{{- $limit := max 2000 $request }}
{{- $needsLimit := false }}
{{- $cure := "Install the chart in a namespace that has no such LimitRange" }}
{{- range $rule := $rules }}
  {{- /* A maximum or a ratio refuses a pod that has no limit. */}}
  {{- range list "default" "max" "maxLimitRequestRatio" }}
    {{- $needsLimit = or $needsLimit (dig . "cpu" "" $rule) }}
  {{- end }}
  {{- with dig "max" "cpu" "" $rule }}
    {{- $limit = min $limit (include "throttlescope.millicores" .) }}
    {{- if lt $limit 1000 }}
      {{- fail (printf "The LimitRange %s allows a CPU limit of at most %s. The tracer needs at least 1 CPU, because it loses events when it is stalled. %s, or raise that maximum." $rule.name . $cure) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* The DaemonSet would be accepted with too small a request, but it would get no pods. */}}
{{- range $rule := $rules }}
  {{- $least := include "throttlescope.millicores" (dig "min" "cpu" 0 $rule) | int64 }}
  {{- with dig "maxLimitRequestRatio" "cpu" "" $rule }}
    {{- $least = max $least (divf (mul $limit 1000) (include "throttlescope.millicores" .) | ceil) }}
  {{- end }}
  {{- if lt $request $least }}
    {{- fail (printf "The LimitRange %s demands a CPU request of at least %dm for the tracer. %s, or set resources.requests.cpu=%dm." $rule.name $least $cure $least) }}
  {{- end }}
{{- end }}

{{- if $needsLimit }}
  {{- /* Without a request, Kubernetes would reserve the whole limit on every node. */}}
  {{- $resources = merge $resources (dict "limits" (dict "cpu" (printf "%dm" $limit)) "requests" (dict "cpu" (printf "%dm" $request))) }}
{{- end }}
{{- toYaml $resources }}
{{- end }}
