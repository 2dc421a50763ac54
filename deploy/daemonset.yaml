# The tracer never calls the API server, so it needs no role and no token.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: throttlescope
  labels:
    app.kubernetes.io/name: throttlescope
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: throttlescope
  template:
    metadata:
      labels:
        app.kubernetes.io/name: throttlescope
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9779"
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: throttlescope
          # Build the image with the Containerfile, push it, and put its name here.
          image: localhost/throttlescope:0.1.0
          args:
            - serve
            - --listen=:9779
            - --host-root=/host
            - --flight-dir=/traces
            - --trigger=stall>50ms
          ports:
            - name: metrics
              containerPort: 9779
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            initialDelaySeconds: 60
          # There is no CPU limit, because the tracer loses events when it is stalled.
          resources:
            requests: { cpu: 20m, memory: 64Mi }
            limits: { memory: 512Mi }
          securityContext:
            # Kubernetes gives capabilities only to root.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: [BPF, PERFMON]
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true }
            - { name: pods, mountPath: /host/var/log/pods, readOnly: true }
            - { name: containers, mountPath: /host/var/log/containers, readOnly: true }
            - { name: hostname, mountPath: /host/etc/hostname, readOnly: true }
            - { name: traces, mountPath: /traces }
      volumes:
        - { name: cgroups, hostPath: { path: /sys/fs/cgroup, type: Directory } }
        # The tracer gets the names of pods and containers from the file names in these two folders.
        - { name: pods, hostPath: { path: /var/log/pods, type: Directory } }
        - { name: containers, hostPath: { path: /var/log/containers, type: Directory } }
        - { name: hostname, hostPath: { path: /etc/hostname, type: File } }
        - { name: traces, hostPath: { path: /var/lib/throttlescope, type: DirectoryOrCreate } }
