# Connects to a tracer on each node. The folder $WORK/NODE.node holds what is known about a node.
# `plugin hold` runs in the tracer's pod until the end, and READY_NODES lists where it does.

READY_NODES=''
FORBIDDEN_DAEMONSET=''
HOLDS=0

# Any tenant can copy a label, but only a privileged pod can mount the node's cgroups.
# shellcheck disable=SC2016
DAEMONSET_TEMPLATE='{{range .items}}{{$pod := .}}{{if not .metadata.deletionTimestamp}}
{{- range .spec.volumes}}{{with .hostPath}}{{if eq .path "/sys/fs/cgroup"}}
{{- range $pod.status.containerStatuses}}{{if and (eq .name "throttlescope") .state.running}}
{{- urlquery $pod.spec.nodeName}} {{urlquery $pod.metadata.namespace}} {{urlquery $pod.metadata.name}}
{{end}}{{end}}{{end}}{{end}}{{end}}{{end}}{{end}}'

# This runs in a temporary pod. It says which binary it needs, and receives it.
# shellcheck disable=SC2016
INSTALL_SCRIPT='cd /work && echo "machine $(uname -m)" && read -r bytes &&
    head -c "$bytes" | gzip -d >throttlescope && chmod +x throttlescope && ./throttlescope "$@"
status=$?
: >/work/done
exit $status'

# answer FOLDER WORD: prints what follows that word in a line of the session's output.
answer() {
    LC_ALL=C sed -n "s/^$2 \\([A-Za-z0-9_]*\\)\$/\\1/p" "$1.out" | grep .
}

send_heartbeats() {
    while is_wanted "$1" && echo; do sleep 1; done
}

binary_for() {
    case $1 in
    x86_64) echo "$PLUGIN_HOME/bin/throttlescope-amd64" ;;
    aarch64) echo "$PLUGIN_HOME/bin/throttlescope-arm64" ;;
    *) echo "$PLUGIN_HOME/bin/throttlescope-$1" ;;
    esac
}

send_binary_and_heartbeats() {
    local machine
    until machine=$(answer "$1" machine); do
        is_wanted "$1" || return
        pause
    done
    gzip -c <"$(binary_for "$machine")" >"$1/binary" && size_of "$1/binary" && cat "$1/binary" &&
        send_heartbeats "$1"
}

# start_hold NODE NAMESPACE POD BINARY
start_hold() {
    local node="$1" namespace="$2" pod="$3" binary="$4" feeder=send_heartbeats
    local session="$WORK/hold-$((HOLDS += 1))"
    printf '%s\n' "$namespace $pod $binary" "$session" >"$WORK/$node.node/hold"
    if [ "$binary" = /throttlescope ]; then
        set -- "$binary"
    else
        feeder=send_binary_and_heartbeats
        set -- sh -c "$INSTALL_SCRIPT" sh
    fi
    if [ "$COMMAND" = rightsize ]; then
        set -- "$@" plugin wait
    else
        set -- "$@" plugin hold --host-root=/host ${DURATION:+"--duration=$DURATION"} $TRACE_OPTIONS \
            $REPORT_OPTIONS
    fi
    start_session "$session" "$session.out" $feeder "$namespace/$pod/throttlescope" "$@"
}

# use_tracer NODE: sets the variables that start with HOLD_.
use_tracer() {
    { IFS=' ' read -r HOLD_NAMESPACE HOLD_POD HOLD_BINARY && read -r HOLD_SESSION; } <"$WORK/$1.node/hold"
    HOLD_PID=$(answer "$HOLD_SESSION" ready)
}

# wait_for_hold NODE: fails if the tracer has ended instead of getting ready.
wait_for_hold() {
    local status=0 pid
    until use_tracer "$1"; do
        ! has_stopped "$HOLD_SESSION" "$HOLD_SESSION.out" "$((START_TIMEOUT_S + UPLOAD_TIMEOUT_S))" || break
        pause
    done
    if [ -n "$HOLD_PID" ]; then
        READY_NODES=$READY_NODES$NL$1
        return 0
    fi
    close_session "$HOLD_SESSION"
    read -r pid <"$HOLD_SESSION/pid"
    wait "$pid" || status=$?
    # A wrong option is wrong on every node. An older tracer has no `plugin` command.
    if [ $status = 2 ] && ! grep -q "no command 'plugin'" "$HOLD_SESSION/err"; then
        session_messages "$HOLD_SESSION" | sed 's/^throttlescope: /kubectl &/' | printable >&2
        exit 2
    fi
    return 1
}

list_daemonset_pods() {
    local namespace
    set -- get pods --selector=app.kubernetes.io/name=throttlescope "--output=go-template=$DAEMONSET_TEMPLATE"
    [ -z "$TRACER_NAMESPACE" ] && ask "$@" --all-namespaces && return
    for namespace in ${TRACER_NAMESPACE:-$USUAL_NAMESPACE$NL$(list_column 1 | sed -n 1p)}; do
        ask "$@" "--namespace=$namespace"
    done
}

connect_to_daemonset() {
    local node namespace pod tried=''
    list_daemonset_pods >"$WORK/daemonset"
    for node; do
        awk -v node="$node" '$1 == node' "$WORK/daemonset" >"$WORK/state"
        IFS=' ' read -r _ namespace pod <"$WORK/state" || continue
        start_hold "$node" "$namespace" "$pod" /throttlescope
        tried=$tried$NL$node
    done
    for node in $tried; do
        if wait_for_hold "$node"; then
            say "Using the DaemonSet's pod $HOLD_NAMESPACE/$HOLD_POD on $node."
        elif grep -q 'is forbidden: User' "$HOLD_SESSION/err"; then
            FORBIDDEN_DAEMONSET=$HOLD_NAMESPACE
            say "You may not exec into the DaemonSet's pod $HOLD_NAMESPACE/$HOLD_POD on $node."
        elif grep -q "no command 'plugin'" "$HOLD_SESSION/err"; then
            say "The DaemonSet's pod $HOLD_NAMESPACE/$HOLD_POD on $node is too old for this plugin."
        else
            say "Cannot use the DaemonSet's pod $HOLD_NAMESPACE/$HOLD_POD on $node:" "$(session_messages "$HOLD_SESSION")"
        fi
    done
}

# hold_when_started NODE...: sets STARTED to the nodes whose temporary pods have started.
hold_when_started() {
    local node pod waiting start
    start=$(date +%s) STARTED=''
    while [ $# -gt 0 ]; do
        read_pod_states
        waiting=''
        for node; do
            pod=$(check_temporary_pod "$node" $(($(date +%s) - start))) || continue
            if [ -z "$pod" ]; then
                waiting=$waiting$NL$node
            else
                start_hold "$node" "$POD_NAMESPACE" "$pod" /work/throttlescope
                STARTED=$STARTED$NL$node
            fi
        done
        set -- $waiting
        [ $# = 0 ] || pause 0.5
    done
}

# Succeeds if the tracer has named a privilege that its pod does not have yet, and adds that one.
add_privilege() {
    local privilege file="$WORK/$1.node/privileges"
    privilege=$(answer "$HOLD_SESSION" lacks) && ! grep -qx "$privilege" "$file" || return 1
    case $privilege in
    SYS_ADMIN | SYS_RESOURCE) say "On $1, the tracer's pod also needs the capability $privilege." ;;
    spc_t) say "On $1, the tracer's pod also needs the SELinux type spc_t." ;;
    *) return 1 ;;
    esac
    echo "$privilege" >>"$file"
}

explain_failed_hold() {
    local machine
    if machine=$(answer "$HOLD_SESSION" machine) && [ ! -f "$(binary_for "$machine")" ]; then
        warn "cannot trace $1, because the plugin has no binary for its $machine processor" \
            "It looked for $(binary_for "$machine")."
    else
        warn "cannot trace $1: $(session_messages "$HOLD_SESSION" | sed 's/^throttlescope: //')"
    fi
}

# The first pod has the fewest privileges. A node that needs more gets another pod.
connect_to_temporary_pods() {
    local node created again privileges
    prepare_temporary_pods "$1" || return
    while [ $# -gt 0 ]; do
        created='' again=''
        for node; do
            privileges=$(cat "$WORK/$node.node/privileges")
            if [ -n "$privileges" ] && ! admit "$node" $privileges; then
                explain_refusal
            elif create_temporary_pod "$node" $privileges; then
                created=$created$NL$node
            fi
        done
        [ -z "$created" ] || say "Starting a temporary pod in the namespace '$POD_NAMESPACE' on $(joined $created)."
        hold_when_started $created
        for node in $STARTED; do
            wait_for_hold "$node" && continue
            if add_privilege "$node"; then
                again=$again$NL$node
                # The node may have room for only one.
                remove_temporary_pod "$node"
            else
                explain_failed_hold "$node"
            fi
        done
        set -- $again
    done
}

# unready_among NODE...
unready_among() {
    local node
    for node; do
        case $NL$READY_NODES$NL in
        *"$NL$node$NL"*) ;;
        *) echo "$node" ;;
        esac
    done
}

# Each node that is left out has had its message, and makes the exit status 3.
connect_to_tracers() {
    local node candidates=''
    [ "$(count_of $NODES)" -le "$MAX_NODES" ] ||
        refuse "the pods are on $(count_of $NODES) nodes, and --max-nodes is $MAX_NODES" \
            "Name some of the pods, choose a node with --node, or raise --max-nodes."
    for node in $NODES; do
        mkdir "$WORK/$node.node" && : >"$WORK/$node.node/privileges" || exit 1
        case $(list_column 6 "$node") in
        *fargate*) warn "cannot trace $node, because Fargate gives no access to its kernel" ;;
        *windows*) warn "cannot trace $node, because it runs Windows" ;;
        *) candidates=$candidates$NL$node ;;
        esac
    done
    [ -n "$ONLY_TEMPORARY" ] || [ -z "$candidates" ] || connect_to_daemonset $candidates
    candidates=$(unready_among $candidates)
    [ -z "$candidates" ] || connect_to_temporary_pods $candidates
    READY_NODES=$(printf '%s\n' $READY_NODES | sort)
    [ -z "$(unready_among $NODES)" ] || STATUS=3
}
