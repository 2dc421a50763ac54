# The command rightsize. It runs in a pod of the DaemonSet, which can reach a Prometheus inside the
# cluster. Secrets travel as files, because the API server logs the arguments of an exec.

# The names of the files in $WORK/files that the pod gets.
SENT_FILES=''

# The Prometheus Operator makes the first of these Services, and Prometheus's own chart the second.
# shellcheck disable=SC2016
SERVICE_TEMPLATE='{{range .items}}{{$service := .}}{{range $index, $port := .spec.ports}}
{{- if eq $index 0}}http://{{urlquery $service.metadata.name}}.{{urlquery $service.metadata.namespace}}.svc:{{$port.port}}
{{end}}{{end}}{{end}}'

find_prometheus() {
    local selector label=app.kubernetes.io
    set --
    for selector in operated-prometheus=true $label/name=prometheus,$label/component=server; do
        set -- "$@" $(ask get services --all-namespaces "--selector=$selector" \
            "--output=go-template=$SERVICE_TEMPLATE")
    done
    case $# in
    1) PROMETHEUS=$1 && say "Using the Prometheus at $1." ;;
    0)
        refuse "no Prometheus was found in the cluster" "Give --prometheus a URL that a pod can" \
            "reach, such as http://prometheus.monitoring.svc:9090."
        ;;
    *) refuse "there are several Prometheus servers" "Give --prometheus one of: $(joined "$@")" ;;
    esac
}

# send_file OPTION NAME: passes $WORK/files/NAME to that option.
send_file() {
    SENT_FILES=$SENT_FILES$NL$2
    SIZING_OPTIONS=$SIZING_OPTIONS$NL$1$2
}

# copy_file OPTION FILE NAME
copy_file() {
    if [ -d "$2" ] || [ ! -r "$2" ]; then refuse "$1: cannot read '$2'"; fi
    cat <"$2" >"$WORK/files/$3" || exit 1
}

gather_files() {
    local header number=0 scope=--all-namespaces
    mkdir "$WORK/files" || exit 1
    if [ -n "$TOKEN_FILE" ]; then
        copy_file --token-file "$TOKEN_FILE" token
        send_file --token-file= token
    fi
    if [ -n "$CA_FILE" ]; then
        copy_file --ca-file "$CA_FILE" certificates
        send_file --ca-file= certificates
    fi
    for header in $HEADERS; do
        number=$((number + 1))
        case $header in
        @*) copy_file --header "${header#@}" header-$number ;;
        *) printf '%s\n' "$header" >"$WORK/files/header-$number" ;;
        esac
        send_file --header=@ header-$number
    done
    [ -z "$NAMESPACE" ] || scope=--namespace=$NAMESPACE
    if ask get deployments,statefulsets,daemonsets,cronjobs,horizontalpodautoscalers "$scope" \
        --output=json >"$WORK/objects"; then
        gzip -c <"$WORK/objects" >"$WORK/files/workloads" && send_file --workloads= workloads
    else
        warn "cannot list the workloads, so their autoscalers and exact CPU requests may be missing" \
            "$(last_error | sed -n 1p)"
    fi
}

# Sets READY_NODES to one node. A few are tried, because a node can be down.
connect_to_any_tracer() {
    local node
    # There are no pods to name in the messages.
    echo >"$WORK/pods"
    for node in $(list_daemonset_pods | awk -v node="$NODE" 'node == "" || $1 == node { print $1 }' |
        sort -u | sed -n 1,3p); do
        mkdir "$WORK/$node.node" || exit 1
        connect_to_daemonset "$node"
        [ -z "$READY_NODES" ] || return 0
    done
    fail 3 "rightsize needs a pod of the throttlescope DaemonSet that you may exec into" \
        "Install the chart with --set sizing=true, or name its namespace with --tracer-namespace." \
        "On Linux, throttlescope rightsize --prometheus URL needs no pod."
}

send_gathered_files() {
    local name
    for name in $SENT_FILES; do cat "$WORK/files/$name" || return; done
    keep_input_open "$1"
}

run_rightsize() {
    local name options='' progress shown=''
    [ -n "$PROMETHEUS" ] || find_prometheus
    gather_files
    connect_to_any_tracer
    for name in $SENT_FILES; do options=$options$NL--file=$name=$(size_of "$WORK/files/$name"); done
    start_relay $READY_NODES "$WORK/report" "$WORK/report.out" send_gathered_files $options \
        $(columns_option) -- rightsize "--prometheus=$PROMETHEUS" $SIZING_OPTIONS $REPORT_OPTIONS \
        ${NAMESPACE:+"--namespace=$NAMESPACE"} ${CONTAINER:+"--container=$CONTAINER"} \
        $(for name in $TARGETS; do printf '%s\n' "--pod=$name"; done)
    until has_finished "$WORK/report" "$WORK/report.out" 3600; do
        pause
        progress=$(grep '^Reading .*%$' "$WORK/report/err" | tail -n 1)
        [ "$progress" = "$shown" ] || say "$progress"
        shown=$progress
    done
    close_session "$WORK/report"
    session_messages "$WORK/report" | sed -e '/^Reading /d' -e 's/^throttlescope: /kubectl &/' |
        printable >&2
    STATUS=$(relayed_status "$WORK/report.out") ||
        fail 1 "the results were cut short on their way from the pod"
    remove_end_mark "$WORK/report.out"
    [ ! -s "$WORK/report.out" ] || write_report
}
