# The command line. The tracer checks the values of its own options before anything is recorded.

print_help() {
    cat <<'END'
Shows each stall that a CPU limit causes in a pod, and says what to change.

Usage:
  kubectl throttlescope [report] TARGET [OPTIONS]   Trace for 30 s, and print a report.
  kubectl throttlescope profile TARGET [OPTIONS]    Sample stacks for 30 s, and name the code.
  kubectl throttlescope record TARGET -o FILE       Write a trace, until Ctrl-C.
  kubectl throttlescope top TARGET                  Show the stalls live, on one screen.
  kubectl throttlescope rightsize [NAME...]         Recommend limits and CPU requests.

TARGET is a pod, or KIND/NAME such as deploy/checkout, or -l with labels.

Selecting:
  -n, --namespace NS       The namespace of the pods.
  -A, --all-namespaces     With -l, look in every namespace.
  -l, --selector LABELS    Trace the pods that have these labels.
  -c, --container NAME     Trace only this container. The default is all of them.
  --node NAME              Trace only the pods on this node.
  --max-nodes N            Refuse pods that are on more than N nodes (default 10).
  --context, --kubeconfig, --as and kubectl's other options for the connection work too.

Tracing:
  --duration TIME          End after this long, such as 10s or 5m. Ctrl-C ends it sooner.
  --requests               Also time the requests that the pods serve over TCP.
  --stacks                 Also sample stacks, to name the code that used the quota. The tracer's
                           pod must then see the node's processes.
  --stack-rate HZ, --switches, --attach HOW, --ring-size SIZE, --avoid FUNCTION
                           As for throttlescope record.

The report:
  -o, --output FILE        Write it to FILE. If the name ends in .html, it is a page with charts.
  --format FORMAT, --json  The format is text, json or html.
  --save FILE              Also keep the trace. With --force, an existing trace is replaced.
  --fail-if TEST           Exit with status 4 if a test such as 'stalls.p99>20ms' is true.
  --goal TEST              The goal that the recommendation should meet.
  --predict, --per-thread, --top N, --hist LIST   As for throttlescope report.

profile takes -o, --save, --top and these:
  --format FORMAT          The format is text, json, folded or pprof.
  --during PERIODS, --functions N   As for throttlescope profile.

rightsize covers every namespace, unless you give -n. It needs the chart, with the value sizing:
  --prometheus URL         A URL that a pod can reach. The default is the cluster's own Prometheus.
  --format FORMAT          The format is text, json, csv, html, kubectl or kustomize.
  --window TIME, --to WHEN, --goal TEST, --goal-for NAME:TEST, --min-data TIME, --add-limits,
  --allow-burstable, --top N, --match LABEL=VALUE, --token-file FILE, --header TEXT,
  --ca-file FILE, --timeout TIME   As for throttlescope rightsize.

The tracer's pod is the pod of the throttlescope DaemonSet, or else a temporary one:
  --tracer-namespace NS    Use only this namespace for it.
  --temporary              Start a temporary pod, even if there is a DaemonSet.
  --runtimes               Start a temporary pod that can see the node's processes. The report
                           can then advise on the threads of Go, Java and Node.js.
  --image IMAGE            An image with sh, gzip, head, chmod, sleep and uname (busybox:1.37).
  --image-pull-secret NAME A secret for pulling that image.
  --pod-running-timeout N  How many seconds a temporary pod may take to start (default 60).

Examples:
  kubectl throttlescope checkout-7d9f-x2k4p -n shop
  kubectl throttlescope deploy/checkout --requests -o report.html
  kubectl throttlescope profile deploy/checkout -o cpu.pprof
  kubectl throttlescope -l app=checkout --duration 2m --fail-if 'stalled_share>1%'
  kubectl throttlescope rightsize -n shop --window 7d

Exit status: 0 success, 1 failure, 2 wrong usage, 3 cannot be traced, 4 --fail-if was true.
END
}

COMMAND='' TARGETS='' NAMESPACE='' ALL_NAMESPACES='' SELECTOR='' CONTAINER='' NODE='' MAX_NODES=10
DURATION='' OUTPUT='' FORMAT='' SAVE='' FORCE=''
TRACER_NAMESPACE='' ONLY_TEMPORARY='' RUNTIMES='' STACKS='' IMAGE=busybox:1.37 PULL_SECRET=''
START_TIMEOUT_S=60
PROMETHEUS='' TOKEN_FILE='' CA_FILE='' HEADERS=''
# These hold the name of an option that is only for rightsize, and of one that is only for tracing.
FOR_SIZING='' FOR_TRACING=''
# These are lists of options that are passed on.
KUBECTL_OPTIONS='' TRACE_OPTIONS='' REPORT_OPTIONS='' PROFILE_OPTIONS='' SIZING_OPTIONS=''

refuse() {
    fail 2 "$@"
}

# require_match NAME VALUE PATTERN WHAT
require_match() {
    printf '%s\n' "$2" | LC_ALL=C grep -Eqx "$3" || refuse "$1: '$2' is not $4"
}

# set_flag NAME: fails if there is no such flag.
set_flag() {
    case $1 in
    -h | --help) print_help && exit 0 ;;
    -A | --all-namespaces) ALL_NAMESPACES=yes ;;
    --requests | --switches) TRACE_OPTIONS=$TRACE_OPTIONS$NL$1 ;;
    --stacks) STACKS=yes ;;
    --predict | --per-thread) REPORT_OPTIONS=$REPORT_OPTIONS$NL$1 ;;
    --add-limits | --allow-burstable) SIZING_OPTIONS=$SIZING_OPTIONS$NL$1 ;;
    --json) FORMAT=json ;;
    --force) FORCE=yes ;;
    --temporary) ONLY_TEMPORARY=yes ;;
    --runtimes) ONLY_TEMPORARY=yes RUNTIMES=yes ;;
    --insecure-skip-tls-verify | --insecure-skip-tls-verify=*)
        KUBECTL_OPTIONS=$KUBECTL_OPTIONS$NL$1
        ;;
    *) return 1 ;;
    esac
}

# set_option NAME VALUE
set_option() {
    case $1 in
    -n | --namespace) NAMESPACE=$2 ;;
    -l | --selector) SELECTOR=$2 ;;
    -c | --container) CONTAINER=$2 ;;
    --node) NODE=$2 ;;
    --max-nodes) MAX_NODES=$2 ;;
    --duration) DURATION=$2 ;;
    -o | --output) OUTPUT=$2 ;;
    --format) FORMAT=$2 ;;
    --save) SAVE=$2 ;;
    --tracer-namespace) TRACER_NAMESPACE=$2 ;;
    --image) IMAGE=$2 ;;
    --image-pull-secret) PULL_SECRET=$2 ;;
    --pod-running-timeout) START_TIMEOUT_S=$2 ;;
    --attach | --ring-size | --avoid) TRACE_OPTIONS=$TRACE_OPTIONS$NL$1=$2 ;;
    --stack-rate) STACKS=yes TRACE_OPTIONS=$TRACE_OPTIONS$NL$1=$2 ;;
    --during | --functions) PROFILE_OPTIONS=$PROFILE_OPTIONS$NL$1=$2 ;;
    --fail-if | --goal | --top | --hist) REPORT_OPTIONS=$REPORT_OPTIONS$NL$1=$2 ;;
    --prometheus) PROMETHEUS=$2 ;;
    --token-file) TOKEN_FILE=$2 ;;
    --ca-file) CA_FILE=$2 ;;
    --header) HEADERS=$HEADERS$NL$2 ;;
    --window | --to | --goal-for | --min-data | --match | --timeout)
        SIZING_OPTIONS=$SIZING_OPTIONS$NL$1=$2
        ;;
    -s) KUBECTL_OPTIONS=$KUBECTL_OPTIONS$NL--server=$2 ;;
    --context | --kubeconfig | --cluster | --user | --server | --token | --as | --as-group | \
        --as-uid | --certificate-authority | --client-certificate | --client-key | \
        --tls-server-name | --cache-dir | --request-timeout)
        KUBECTL_OPTIONS=$KUBECTL_OPTIONS$NL$1=$2
        ;;
    *) refuse "there is no option '$1'" "See kubectl throttlescope --help." ;;
    esac
    case $2 in
    '' | --*) refuse "$1 needs a value" ;;
    esac
    [ "$1" != --kubeconfig ] || [ -e "$2" ] || refuse "--kubeconfig: '$2' does not exist"
}

note_purpose() {
    case $1 in
    --prometheus | --token-file | --ca-file | --header | --window | --to | --goal-for | --min-data | \
        --match | --timeout | --add-limits | --allow-burstable) FOR_SIZING=$1 ;;
    -l* | --selector | --max-nodes | --duration | --requests | --switches | --attach | --ring-size | \
        --avoid | --save | --force | --fail-if | --predict | --per-thread | --hist | --temporary | \
        --runtimes | --stacks | --stack-rate | --image | --image-pull-secret) FOR_TRACING=$1 ;;
    esac
}

add_operand() {
    case $COMMAND$TARGETS:$1 in
    :report | :profile | :record | :top | :rightsize) COMMAND=$1 ;;
    :help) print_help && exit 0 ;;
    *) TARGETS=$TARGETS$NL$1 ;;
    esac
}

# The tracer's pod checks only the options of a report before it records, so these are checked here.
choose_profile_options() {
    local option
    case $OUTPUT in
    text | json | folded | pprof) FORMAT=$OUTPUT OUTPUT='' ;;
    -) OUTPUT='' ;;
    *.folded) FORMAT=${FORMAT:-folded} ;;
    *.pprof | *.pb.gz) FORMAT=${FORMAT:-pprof} ;;
    *.[Hh][Tt][Mm][Ll]) FORMAT=${FORMAT:-html} ;;
    esac
    FORMAT=$(printf %s "${FORMAT:-text}" | tr '[:upper:]' '[:lower:]')
    [ "$FORMAT" != html ] ||
        refuse "a profile cannot be written as html" "For a flame graph, use report --stacks -o report.html."
    require_match --format "$FORMAT" 'text|json|folded|pprof' "text, json, folded or pprof"
    for option in $PROFILE_OPTIONS $REPORT_OPTIONS; do
        case $option:$FORMAT in
        --during=*) require_match --during "${option#*=}" 'stalled|calm|all' "stalled, calm or all" ;;
        --functions=*:folded | --functions=*:pprof) refuse "--functions cannot be used with the $FORMAT format" ;;
        --functions=* | --top=*) require_match "${option%%=*}" "${option#*=}" '[1-9][0-9]{0,8}' "a number above 0" ;;
        *) refuse "${option%%=*} is for a report, and cannot be used with profile" ;;
        esac
    done
    PROFILE_OPTIONS=$PROFILE_OPTIONS$REPORT_OPTIONS$NL--format=$FORMAT REPORT_OPTIONS='' STACKS=yes
}

choose_format() {
    if [ "$COMMAND" = profile ]; then
        choose_profile_options
        return
    elif [ -n "$PROFILE_OPTIONS" ]; then
        set -- $PROFILE_OPTIONS
        refuse "${1%%=*} is for profile, and cannot be used with $COMMAND"
    fi
    if [ "$COMMAND" = rightsize ]; then
        case $OUTPUT in
        csv | kubectl | kustomize) FORMAT=$OUTPUT OUTPUT='' ;;
        yaml) FORMAT=kustomize OUTPUT='' ;;
        *.csv) FORMAT=${FORMAT:-csv} ;;
        *.json) FORMAT=${FORMAT:-json} ;;
        *.sh) FORMAT=${FORMAT:-kubectl} ;;
        *.yaml | *.yml) FORMAT=${FORMAT:-kustomize} ;;
        esac
    fi
    if [ "$COMMAND" = report ] || [ "$COMMAND" = rightsize ]; then
        # In kubectl, -o names a format.
        case $OUTPUT in
        text | json | html) FORMAT=$OUTPUT OUTPUT='' ;;
        yaml | wide | name | jsonpath=* | go-template=* | custom-columns=*)
            refuse "a report cannot be written as '$OUTPUT'" "The formats are text, json and html."
            ;;
        -) OUTPUT='' ;;
        *.[Hh][Tt][Mm][Ll]) FORMAT=${FORMAT:-html} ;;
        esac
        FORMAT=$(printf %s "${FORMAT:-text}" | tr '[:upper:]' '[:lower:]')
        REPORT_OPTIONS=$REPORT_OPTIONS$NL--format=$FORMAT
    elif [ -n "$REPORT_OPTIONS$FORMAT" ]; then
        set -- $REPORT_OPTIONS --format
        refuse "${1%%=*} is for a report, and cannot be used with $COMMAND"
    fi
}

check_options() {
    local name='[a-z0-9]([a-z0-9.-]*[a-z0-9])?'
    require_match --tracer-namespace "${TRACER_NAMESPACE:-none}" "$name" "the name of a namespace"
    require_match --pod-running-timeout "$START_TIMEOUT_S" '[1-9][0-9]{0,3}[sm]?' "a time such as 90s or 5m"
    case $START_TIMEOUT_S in
    *m) START_TIMEOUT_S=$((${START_TIMEOUT_S%m} * 60)) ;;
    *) START_TIMEOUT_S=${START_TIMEOUT_S%s} ;;
    esac
    if [ "$COMMAND" = rightsize ]; then
        [ -z "$FOR_TRACING" ] || refuse "$FOR_TRACING is for tracing, and cannot be used with rightsize"
        [ -z "$ALL_NAMESPACES" ] || NAMESPACE=''
        case $PROMETHEUS in
        *@*) refuse "--prometheus: a password in the URL would be in the API server's log" \
            "Use --header 'Authorization: Basic ...' instead." ;;
        esac
        return
    fi
    [ -z "$FOR_SIZING" ] || refuse "$FOR_SIZING is for rightsize, and cannot be used with $COMMAND"
    [ -n "$TARGETS$SELECTOR" ] ||
        refuse "no pod was named" "For example: kubectl throttlescope deploy/checkout -n shop" \
            "See kubectl throttlescope --help."
    [ -z "$TARGETS" ] || [ -z "$SELECTOR" ] || refuse "give either a name or -l, and not both"
    [ -z "$ALL_NAMESPACES" ] || [ -n "$SELECTOR" ] || refuse "-A needs -l"
    require_match --max-nodes "$MAX_NODES" '[1-9][0-9]{0,3}' "a number from 1 to 9999"
    # These values are written into a manifest.
    require_match --image "$IMAGE" '[A-Za-z0-9][A-Za-z0-9_.:/@+-]*' "the name of an image"
    require_match --image-pull-secret "${PULL_SECRET:-none}" "$name" "the name of a secret"
    case $COMMAND in
    record)
        [ -n "$OUTPUT$SAVE" ] || refuse "record needs -o FILE"
        [ -z "$OUTPUT" ] || [ -z "$SAVE" ] || refuse "record takes either -o or --save, and not both"
        SAVE=$OUTPUT$SAVE OUTPUT=''
        ;;
    top) [ -z "$OUTPUT$SAVE" ] || refuse "top writes no file" "Use record to write a trace." ;;
    esac
    [ -z "$FORCE" ] || [ -n "$SAVE" ] || refuse "--force needs --save"
}

parse_options() {
    local word
    for word; do
        case $word in
        *"$NL"*) refuse "an argument has a line break in it" ;;
        esac
    done
    while [ $# -gt 0 ]; do
        word=$1
        shift
        note_purpose "${word%%=*}"
        set_flag "$word" && continue
        case $word in
        --) refuse "the plugin does not run a command" "Run the command while the plugin traces." ;;
        --*=* | -?=*) set_option "${word%%=*}" "${word#*=}" ;;
        --* | -?)
            set_option "$word" "${1-}"
            shift
            ;;
        -?*) set_option "${word%"${word#-?}"}" "${word#-?}" ;;
        '') refuse "the name of a pod is empty" ;;
        *) add_operand "$word" ;;
        esac
    done
    COMMAND=${COMMAND:-report}
    choose_format
    [ -z "$STACKS" ] || TRACE_OPTIONS=$TRACE_OPTIONS$NL--stacks
    check_options
}
