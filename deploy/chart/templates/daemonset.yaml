{{- $capabilities := list "BPF" "PERFMON" }}
{{- $seesProcesses := or .Values.runtimes .Values.stacks }}
{{- if $seesProcesses }}
{{- $capabilities = concat $capabilities (list "SYS_PTRACE" "DAC_READ_SEARCH") }}
{{- end }}
{{- if .Values.stacks }}
{{- $capabilities = append $capabilities "SYSLOG" }}
{{- end }}
{{- $capabilities = concat $capabilities (.Values.extraCapabilities | default list) | uniq -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "throttlescope.metadata" (dict "name" "throttlescope") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "throttlescope.label" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "throttlescope.label" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      # The tracer never calls the API server, so it needs no token.
      automountServiceAccountToken: false
      {{- with include "throttlescope.serviceAccount" . }}
      serviceAccountName: {{ toJson . }}
      {{- end }}
      {{- if $seesProcesses }}
      hostPID: true
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ toJson . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{- toYaml (dict $key .) | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: throttlescope
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | toJson }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:9779
            - --host-root=/host
            - --flight-dir=/traces
            - --trigger=stall>50ms
            {{- if .Values.requests }}
            - --requests
            {{- end }}
            {{- if .Values.stacks }}
            - --stacks
            {{- end }}
            {{- if .Values.sizing }}
            - --sizing
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            # Some node systems have no /etc/hostname to mount.
            - name: THROTTLESCOPE_NODE_NAME
              valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
          ports:
            - name: metrics
              containerPort: 9779
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            initialDelaySeconds: 60
          # Do not set a small CPU limit, because the tracer loses events when it is stalled.
          resources:
            {{- include "throttlescope.resources" . | nindent 12 }}
          securityContext:
            # Kubernetes gives capabilities only to root.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: {{ toJson $capabilities }}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: { type: RuntimeDefault }
            {{- with .Values.seLinuxType }}
            seLinuxOptions: { type: {{ toJson . }} }
            {{- end }}
          volumeMounts:
            - { name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true }
            - { name: pods, mountPath: /host/var/log/pods, readOnly: true }
            - { name: containers, mountPath: /host/var/log/containers, readOnly: true }
            - { name: traces, mountPath: /traces }
      volumes:
        - { name: cgroups, hostPath: { path: /sys/fs/cgroup, type: Directory } }
        # The tracer gets the names of pods and containers from the file names in these two folders.
        - { name: pods, hostPath: { path: /var/log/pods, type: Directory } }
        - { name: containers, hostPath: { path: /var/log/containers, type: Directory } }
        - { name: traces, hostPath: { path: /var/lib/throttlescope, type: DirectoryOrCreate } }
