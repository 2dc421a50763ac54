# The commands that trace. A report is made from traces, so that it can cover several nodes.

DEFAULT_DURATION=30s
# A container's /dev/shm holds 64 MiB, and the traces go there for the report.
MAX_REPORT_BYTES=60000000
WRITES_TO_TERMINAL=''
[ ! -t 1 ] || WRITES_TO_TERMINAL=yes

# Prints the options of `plugin relay` that make its output look as if it were made here. The pod
# has no zone files, so the zone is given as a POSIX rule, whose sign is the opposite of date's.
terminal_options() {
    echo --env=THROTTLESCOPE_FOR_KUBECTL=1
    date '+%Z %z' | awk '{
        if ($2 == "+0000" && $1 == "UTC") exit
        printf "--env=TZ=<%s>%s%s:%s\n", $1, ($2 ~ /^-/ ? "+" : "-"), substr($2, 2, 2), substr($2, 4)
    }'
    [ -z "${NO_COLOR-}" ] && [ "${TERM-}" != dumb ] || echo --env=NO_COLOR=1
}

columns_option() {
    local size
    if [ -z "$OUTPUT" ] && [ -n "$WRITES_TO_TERMINAL" ] && size=$(stty size </dev/tty 2>/dev/null) &&
        [ "${size#* }" != 0 ]; then
        echo "--columns=${size#* }"
    fi
}

# start_relay NODE FOLDER OUTPUT FEEDER ARGUMENTS...
start_relay() {
    local folder="$2" output="$3" feeder="$4"
    use_tracer "$1"
    shift 4
    start_session "$folder" "$output" "$feeder" "$HOLD_NAMESPACE/$HOLD_POD/throttlescope" \
        "$HOLD_BINARY" plugin relay "--holder=$HOLD_PID" $(terminal_options) "$@"
}

send_finish_request() {
    while is_wanted "$1" && [ ! -e "$WORK/finish" ]; do pause; done
    echo
    keep_input_open "$1"
}

# is_true_on_all FUNCTION: calls the function with each ready node.
is_true_on_all() {
    local node
    for node in $READY_NODES; do "$1" "$node" || return 1; done
}

# A trace grows at least every 10 s, even if nothing happens.
has_recorded() {
    has_finished "$WORK/$1.node/record" "$(partial_file "$1")" 90
}

has_begun() {
    grep -q '^Tracing ' "$WORK/$1.node/record/err" || has_recorded "$1"
}

announce() {
    local node pods="$(($(for node in $READY_NODES; do list_column 3 "$node"; done | wc -l))) pods"
    [ "$pods" != "1 pods" ] || pods=$(list_column 1 $READY_NODES)/$(list_column 2 $READY_NODES)
    if [ -n "$DURATION" ]; then
        say "Tracing $pods on $(joined $READY_NODES) for $DURATION. Ctrl-C ends it sooner."
    else
        say "Tracing $pods on $(joined $READY_NODES) until Ctrl-C."
    fi
}

# check_recording NODE: says what went wrong, if anything did.
check_recording() {
    local session="$WORK/$1.node/record" file status
    file=$(partial_file "$1")
    close_session "$session"
    session_messages "$session" | sed -e '/^Tracing /d' -e '/^Wrote /d' -e "s/^throttlescope: /On $1: /" |
        printable >&2
    if status=$(relayed_status "$file"); then
        [ "$status" = 0 ] || warn "the tracer on $1 failed with status $status"
    else
        status=1
        warn "the trace from $1 was cut short after $(size_of "$file") bytes, so its end is missing" \
            "The connection broke, or the tracer's pod was stopped."
    fi
    case $status in
    0) ;;
    2 | 3) STATUS=$status ;;
    *) STATUS=1 ;;
    esac
    keep_partial_file "$1"
}

record_on_all_nodes() {
    local node file
    for node in $READY_NODES; do
        file=$(partial_file "$node")
        # Only its owner can read a trace, because it has the names of other pods too.
        (umask 077 && : >"$file") || exit 1
        start_relay "$node" "$WORK/$node.node/record" "$file" send_finish_request -- record \
            --output=- --host-root=/host ${DURATION:+"--duration=$DURATION"} $TRACE_OPTIONS \
            $(selectors_on "$node")
    done
    until is_true_on_all has_begun; do pause; done
    : >"$WORK/recording"
    announce
    until is_true_on_all has_recorded; do
        pause 0.5
        note_ended_sessions
    done
    rm "$WORK/recording"
    for node in $READY_NODES; do check_recording "$node"; done
}

run_record() {
    check_trace_files
    connect_to_tracers
    [ -n "$READY_NODES" ] || return
    record_on_all_nodes
    [ "$SAVE" != - ] || [ -z "$RECORDED_NODES" ] || deliver "$(trace_file $RECORDED_NODES)"
}

send_traces() {
    local node
    for node in $RECORDED_NODES; do cat "$(trace_file "$node")" || return; done
    keep_input_open "$1"
}

# Prints a node whose tracer is still connected.
connected_node() {
    local node
    for node in $READY_NODES; do
        use_tracer "$node"
        is_running "$HOLD_SESSION" && echo "$node" && return
    done
    return 1
}

# draw_report: writes $WORK/report.out, and sets REPORT_STATUS. If it fails, it says why.
draw_report() {
    local node options='' names='' bytes=0 size
    for node in $RECORDED_NODES; do
        size=$(size_of "$(trace_file "$node")")
        options=$options$NL--file=$node.trace=$size names=$names$NL$node.trace bytes=$((bytes + size))
    done
    if [ $bytes -gt $MAX_REPORT_BYTES ]; then
        warn "the traces have $((bytes / 1000000)) MB, and a pod can make a report from $((MAX_REPORT_BYTES / 1000000)) MB at most"
        return 1
    fi
    node=$(connected_node) || {
        warn "cannot make the report, because no tracer is connected any more"
        return 1
    }
    say "Making the $COMMAND."
    if [ "$COMMAND" = profile ]; then set -- $PROFILE_OPTIONS; else set -- --worst $REPORT_OPTIONS; fi
    start_relay "$node" "$WORK/report" "$WORK/report.out" send_traces $options $(columns_option) \
        -- "$COMMAND" $names "$@" $(selectors_on $RECORDED_NODES)
    until has_finished "$WORK/report" "$WORK/report.out" 900; do pause; done
    close_session "$WORK/report"
    REPORT_STATUS=$(relayed_status "$WORK/report.out") || {
        warn "the report was cut short on its way from $node" $(session_messages "$WORK/report")
        return 1
    }
    remove_end_mark "$WORK/report.out"
}

write_report() {
    if [ -z "$OUTPUT" ]; then
        deliver "$WORK/report.out"
    elif may_hold_trace "$OUTPUT"; then
        warn "the report was not written, because '$OUTPUT' now holds a trace"
        STATUS=1
    elif deliver "$WORK/report.out" >"$OUTPUT" && [ -n "$IS_DELIVERED" ]; then
        say "Wrote $OUTPUT."
    else
        STATUS=1
    fi
}

keep_first_node() {
    set -- $NODES
    [ $# = 1 ] || say "$COMMAND shows one node, and this is $1. To see another, add --node with one of: $(joined "$@")."
    NODES=$1
}

# This also makes a profile.
run_report() {
    [ "$COMMAND" = report ] || keep_first_node
    check_trace_files
    connect_to_tracers
    if [ -z "$READY_NODES" ]; then
        [ "$COMMAND" = profile ] || show_counters
        return
    fi
    DURATION=${DURATION:-$DEFAULT_DURATION}
    record_on_all_nodes
    [ -n "$RECORDED_NODES" ] || return
    if ! draw_report; then
        STATUS=1
        return
    fi
    [ ! -s "$WORK/report.out" ] || write_report
    session_messages "$WORK/report" | sed '/^Reading /d' | printable >&2
    set -- $(unready_among $NODES)
    [ $# = 0 ] || warn "the report leaves out the pods on $(joined "$@")"
    case $REPORT_STATUS in
    0) ;;
    2 | 4) STATUS=$REPORT_STATUS ;;
    *) STATUS=1 ;;
    esac
}

run_top() {
    keep_first_node
    set -- $NODES
    connect_to_tracers
    [ -n "$READY_NODES" ] || return
    use_tracer "$1"
    kubectl $KUBECTL_OPTIONS exec --stdin --tty "--namespace=$HOLD_NAMESPACE" "pod/$HOLD_POD" \
        --container=throttlescope -- "$HOLD_BINARY" plugin relay "--holder=$HOLD_PID" --interactive \
        $(terminal_options) -- top --host-root=/host ${DURATION:+"--duration=$DURATION"} \
        $TRACE_OPTIONS $(selectors_on "$1") </dev/tty
    STATUS=$?
}
