# On OpenShift, use this file instead of daemonset.yaml.
# scripts/manifests generates this file from the Helm chart.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: throttlescope
  labels:
    app.kubernetes.io/name: throttlescope
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: throttlescope-scc
  labels:
    app.kubernetes.io/name: throttlescope
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: ["privileged"]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: throttlescope-scc
  labels:
    app.kubernetes.io/name: throttlescope
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: throttlescope-scc }
subjects:
  # An account with no namespace is in the namespace of this RoleBinding.
  - { kind: ServiceAccount, name: "throttlescope" }
---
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
        prometheus.io/port: "9779"
        prometheus.io/scrape: "true"
    spec:
      # The tracer never calls the API server, so it needs no token.
      automountServiceAccountToken: false
      serviceAccountName: "throttlescope"
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      containers:
        - name: throttlescope
          image: "localhost/throttlescope:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=:9779
            - --host-root=/host
            - --flight-dir=/traces
            - --trigger=stall>50ms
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
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 64Mi
          securityContext:
            # Kubernetes gives capabilities only to root.
            runAsUser: 0
            capabilities:
              drop: [ALL]
              add: ["BPF","PERFMON"]
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: { type: RuntimeDefault }
            seLinuxOptions: { type: "spc_t" }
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
