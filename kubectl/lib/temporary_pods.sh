# Starts and removes temporary pods. Each one belongs to a Job if the user may make one, because
# only then does the cluster remove the pod when the plugin can no longer do that.

RUN=$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')
POD_KIND=''
CREATED=''

# This prints a line for each pod: its tracer, name, phase and reason, and then a message.
STATE_TEMPLATE='{{range .items}}
{{- index .metadata.labels "throttlescope/tracer" | urlquery}} {{urlquery .metadata.name}} {{urlquery .status.phase}}
{{- with .status.reason}} {{urlquery .}}{{end}}{{with .status.message}} {{printf "%q" .}}{{end}}
{{- range .status.containerStatuses}}{{with or .state.waiting .state.terminated}}
{{- " "}}{{urlquery .reason}}{{with .message}} {{printf "%q" .}}{{end}}{{end}}{{end}}
{{end}}'

# prepare_temporary_pods NODE: fails, and says why, if no temporary pod can be made.
prepare_temporary_pods() {
    choose_namespace "$1" || return 1
    POD_KIND=pod
    ! may "$POD_NAMESPACE" create jobs.batch || ! may "$POD_NAMESPACE" delete jobs.batch || POD_KIND=job
    # A bare pod stops when its plugin is lost, but its object stays until here.
    ask delete pods "--namespace=$POD_NAMESPACE" --wait=false \
        '--selector=app.kubernetes.io/name=kubectl-throttlescope,!job-name' \
        '--field-selector=status.phase!=Running,status.phase!=Pending' >/dev/null
    return 0
}

# create_temporary_pod NODE [PRIVILEGE...]: the node's file `tracer` gets the name of the object.
create_temporary_pod() {
    local name
    name=throttlescope-$RUN-$(count_of $CREATED)
    exit_if_aborted
    # The connection can break after the object was made and before kubectl hears of it.
    CREATED=$CREATED$NL$POD_KIND/$name
    echo "$name" >"$WORK/$1.node/tracer"
    "${POD_KIND}_manifest" "$name" "$@" >"$WORK/manifest.json"
    ask create "--namespace=$POD_NAMESPACE" --validate=false "--filename=$WORK/manifest.json" >/dev/null || {
        REFUSAL=$(last_error)
        explain_refusal
        return 1
    }
}

read_pod_states() {
    ask get pods "--namespace=$POD_NAMESPACE" "--selector=throttlescope/run=$RUN" \
        "--output=go-template=$STATE_TEMPLATE" >"$WORK/states" ||
        fail 1 "cannot read the state of the tracer's pod: $(last_error)"
}

# last_warning OBJECT: prints nothing if the user may not read events.
last_warning() {
    ask get events "--namespace=$POD_NAMESPACE" "--field-selector=type=Warning,involvedObject.name=$1" \
        '--output=go-template={{range .items}}{{printf "%q" .message}}{{"\n"}}{{end}}' | tail -n 1 | unquoted
}

unquoted() {
    sed -e 's/^"//' -e 's/"$//' -e 's/\\"/"/g'
}

# check_temporary_pod NODE WAITED_S: prints the pod's name if it runs, and nothing if it is still
# starting. If it will not start, this says why, and fails.
check_temporary_pod() {
    local tracer pod='' phase='' reason='' message='' problem="the tracer's pod did not start on $1"
    read -r tracer <"$WORK/$1.node/tracer"
    grep "^$tracer " "$WORK/states" >"$WORK/state"
    IFS=' ' read -r _ pod phase reason message <"$WORK/state"
    message=$(printf '%s\n' "$message" | unquoted)
    case $phase:$reason in
    Running:*) echo "$pod" && return 0 ;;
    *:OutOf*)
        warn "$problem, because the node is full: $message" \
            "Ask an administrator to move a pod off that node, or to install the Helm chart with a" \
            "priorityClassName. Its DaemonSet keeps a place on every node."
        ;;
    *:*Image*)
        warn "$problem, because its image $IMAGE cannot be pulled: ${message:-$reason}" \
            "Ask an administrator for a copy of busybox that the nodes can pull, and give it with" \
            "--image. If that registry needs a password, add --image-pull-secret."
        ;;
    *:StartError | *:CreateContainer* | *:RunContainer* | *:Error)
        warn "$problem: ${message:-$reason}" "The image needs sh, gzip, head, chmod, sleep and uname."
        ;;
    Failed:* | Succeeded:*) warn "$problem: ${message:-$reason}" ;;
    *)
        # The pod of a Job is made with the rights of its service account, so it can still be refused.
        if [ -z "$pod" ] && [ "$2" -ge 3 ] && REFUSAL=$(last_warning "$tracer") && [ -n "$REFUSAL" ]; then
            explain_refusal
            return 1
        fi
        [ "$2" -ge "$START_TIMEOUT_S" ] || return 0
        message=$(last_warning "${pod:-$tracer}")
        warn "$problem within $START_TIMEOUT_S s${message:+: $message}" \
            "Check the node with kubectl describe node $1. To wait longer, add --pod-running-timeout."
        ;;
    esac
    return 1
}

# remove_pods SELECTOR: a node that does not answer never confirms that its pod has stopped. The
# object can go without that, because the pod stops by itself.
remove_pods() {
    set -- delete pods "--namespace=$POD_NAMESPACE" "--selector=$1"
    ask "$@" --timeout=20s >/dev/null || ask "$@" --force --grace-period=0 --timeout=10s >/dev/null
}

remove_temporary_pods() {
    [ -n "$CREATED" ] || return 0
    if ! ask delete $CREATED "--namespace=$POD_NAMESPACE" --ignore-not-found --wait=false >/dev/null; then
        warn "cannot remove the tracer's pod: $(last_error)" "It stops by itself. To remove it now, run:" \
            "  kubectl delete $POD_KIND -n $POD_NAMESPACE -l throttlescope/run=$RUN"
        return
    fi
    remove_pods "throttlescope/run=$RUN"
}

# remove_temporary_pod NODE
remove_temporary_pod() {
    local name
    read -r name <"$WORK/$1.node/tracer"
    ask delete "$POD_KIND/$name" "--namespace=$POD_NAMESPACE" --wait=false >/dev/null
    remove_pods "throttlescope/tracer=$name"
}
