# The manifest of a temporary pod. Its values were checked as options, or went through urlquery.

# There is no CPU limit unless the namespace demands one. admission.sh adjusts these.
CPU_REQUEST=10m CPU_LIMIT='' MEMORY_REQUEST=32Mi MEMORY_LIMIT=512Mi

UPLOAD_TIMEOUT_S=180

# The pod's first process. It exits when the plugin's connection has ended, or if the binary has
# not arrived in time. Its last sleep lets the exec deliver its messages.
# shellcheck disable=SC2016
POD_SCRIPT='trap exit TERM; waited=0; until [ -e /work/done ]; do'\
' waited=$((waited + 1)); [ -x /work/throttlescope ] || [ $waited -lt '$UPLOAD_TIMEOUT_S' ] || exit 0;'\
' sleep 1; done; sleep 3'

# The deadline ends a pod that never started, if the plugin is no longer there to remove it.
deadline_s() {
    if [ "$COMMAND" != record ] && [ "$COMMAND" != top ] && [ -z "$DURATION" ]; then
        echo $((START_TIMEOUT_S + 600))
    else
        echo 86400
    fi
}

# pod_labels NAME
pod_labels() {
    printf '"app.kubernetes.io/name": "kubectl-throttlescope", "throttlescope/run": "%s", ' "$RUN"
    printf '"throttlescope/tracer": "%s", "sidecar.istio.io/inject": "false"' "$1"
}

# pod_fields NAME NODE [PRIVILEGE...]: a privilege is a capability, or the SELinux type spc_t.
pod_fields() {
    local name="$1" node="$2" capabilities='"BPF", "PERFMON"' selinux='' host_pid=false one
    shift 2
    [ -z "$RUNTIMES$STACKS" ] || { host_pid=true && set -- "$@" SYS_PTRACE DAC_READ_SEARCH; }
    [ -z "$STACKS" ] || set -- "$@" SYSLOG
    for one; do
        case $one in
        spc_t) selinux='"seLinuxOptions": {"type": "spc_t"},' ;;
        *) capabilities="$capabilities, \"$one\"" ;;
        esac
    done
    local limit='' secrets=''
    [ -z "$CPU_LIMIT" ] || limit="\"cpu\": \"$CPU_LIMIT\","
    [ -z "$PULL_SECRET" ] || secrets="{\"name\": \"$PULL_SECRET\"}"
    cat <<END
"metadata": {
  "name": "$name",
  "labels": {$(pod_labels "$name")},
  "annotations": {"linkerd.io/inject": "disabled"}
},
"spec": {
  "nodeName": "$node",
  "hostPID": $host_pid,
  "restartPolicy": "Never",
  "activeDeadlineSeconds": $(deadline_s),
  "terminationGracePeriodSeconds": 1,
  "automountServiceAccountToken": false,
  "enableServiceLinks": false,
  "imagePullSecrets": [$secrets],
  "tolerations": [{"operator": "Exists"}],
  "containers": [{
    "name": "throttlescope",
    "image": "$IMAGE",
    "command": ["sh", "-c", "$POD_SCRIPT"],
    "env": [{"name": "THROTTLESCOPE_NODE_NAME", "value": "$node"}],
    "resources": {
      "requests": {"cpu": "$CPU_REQUEST", "memory": "$MEMORY_REQUEST"},
      "limits": {$limit "memory": "$MEMORY_LIMIT"}
    },
    "securityContext": {
      $selinux
      "runAsUser": 0,
      "capabilities": {"drop": ["ALL"], "add": [$capabilities]},
      "allowPrivilegeEscalation": false,
      "readOnlyRootFilesystem": true,
      "seccompProfile": {"type": "RuntimeDefault"}
    },
    "volumeMounts": [
      {"name": "work", "mountPath": "/work"},
      {"name": "cgroups", "mountPath": "/host/sys/fs/cgroup", "readOnly": true},
      {"name": "pods", "mountPath": "/host/var/log/pods", "readOnly": true},
      {"name": "containers", "mountPath": "/host/var/log/containers", "readOnly": true}
    ]
  }],
  "volumes": [
    {"name": "work", "emptyDir": {"medium": "Memory", "sizeLimit": "32Mi"}},
    {"name": "cgroups", "hostPath": {"path": "/sys/fs/cgroup", "type": "Directory"}},
    {"name": "pods", "hostPath": {"path": "/var/log/pods", "type": "Directory"}},
    {"name": "containers", "hostPath": {"path": "/var/log/containers", "type": "Directory"}}
  ]
}
END
}

# pod_manifest NAME NODE [PRIVILEGE...]
pod_manifest() {
    printf '{"apiVersion": "v1", "kind": "Pod", %s}\n' "$(pod_fields "$@")"
}

# job_manifest NAME NODE [PRIVILEGE...]: the cluster removes a finished Job, and its pod with it. It
# keeps them for long enough that the plugin can read why a pod has failed.
job_manifest() {
    cat <<END
{
  "apiVersion": "batch/v1",
  "kind": "Job",
  "metadata": {"name": "$1", "labels": {$(pod_labels "$1")}},
  "spec": {
    "backoffLimit": 0,
    "activeDeadlineSeconds": $(deadline_s),
    "ttlSecondsAfterFinished": 15,
    "template": {$(pod_fields "$@")}
  }
}
END
}
