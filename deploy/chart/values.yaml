image:
  # There is no public image. Copy the image to your registry, and put its name here.
  repository: localhost/throttlescope
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # The names of Secrets in the release's namespace.
  pullSecrets: []

# Also time the requests that containers serve over TCP. This costs more CPU.
requests: false

# Also export what `throttlescope rightsize` needs. That is 30 more series for each container.
sizing: false

# Detect language runtimes, for the advice in traces. This gives the pod hostPID, SYS_PTRACE and
# DAC_READ_SEARCH, so anyone who can exec into it is in effect root on the node.
runtimes: false

# Also sample stacks, so that the flight recorder's traces name the code that used the quota. This
# gives the pod the rights of `runtimes`, and SYSLOG. On Debian and Ubuntu nodes it also needs
# SYS_ADMIN in extraCapabilities, or the pod cannot start.
stacks: false

# More options for `throttlescope serve`, such as --namespace=shop.
extraArgs: []

# Capabilities besides BPF and PERFMON, such as SYS_RESOURCE on Linux 5.10.
extraCapabilities: []

# Set this to spc_t on nodes that enforce the SELinux policy of RHEL, as OpenShift's nodes do.
seLinuxType: ""

serviceAccount:
  # The account has no token, because the tracer never calls the API server.
  create: true
  # The default is throttlescope, or the namespace's default account if create is false.
  name: ""
  # On OpenShift: the SecurityContextConstraints that the account may use, such as privileged.
  openShiftSCC: ""

# There is no CPU limit, because the tracer loses events when it is stalled. If a LimitRange would
# add one, the chart sets a limit of 2 CPUs instead. A CPU limit that you set here is used as it is.
resources:
  requests:
    cpu: 20m
    memory: 64Mi
  limits:
    memory: 512Mi

nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists
affinity: {}
priorityClassName: ""
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "9779"

# A PodMonitor. The Prometheus Operator often selects it by a label, such as release.
podMonitor:
  enabled: false
  labels: {}

# A PrometheusRule with the alerts. With `sizing`, it also has the recording rules for that.
alerts:
  enabled: false
  labels: {}

# A ConfigMap with the dashboard. Grafana's sidecar finds it by its label.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# The metrics have no authentication, and they name every pod that has a CPU limit.
networkPolicy:
  enabled: false
  # The NetworkPolicy peers that may scrape. If the list is empty, no pod may. For example:
  #   - namespaceSelector:
  #       matchLabels:
  #         kubernetes.io/metadata.name: monitoring
  from: []

# The RBAC subjects that may use these pods through `kubectl throttlescope`. They can see every
# tenant of a node, and exec into every pod of the release's namespace. For example:
#   - kind: Group
#     name: on-call
pluginUsers: []
