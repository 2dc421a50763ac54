# The files that the plugin writes on the laptop. They are checked before anything is traced.

RECORDED_NODES=''
IS_DELIVERED=''

# check_writable OPTION FILE
check_writable() {
    [ ! -d "$2" ] || refuse "$1: '$2' is a folder"
    [ -d "$(dirname -- "$2")" ] || refuse "$1: the folder of '$2' does not exist"
    if [ -e "$2" ]; then [ -w "$2" ]; else [ -w "$(dirname -- "$2")" ]; fi || refuse "$1: cannot write to '$2'"
}

may_hold_trace() {
    case $1 in
    *.pb.gz) ;;
    *.trace | *.trace.* | *.gz | *.tar | *.zst | *.xz | *.zip) [ -s "$1" ]; return ;;
    esac
    [ -f "$1" ] && [ "$(head -c 8 <"$1" | LC_ALL=C tr -cd '[:upper:]')" = TSCOPE ]
}

check_output_files() {
    if [ "$COMMAND" = top ]; then
        { [ -t 0 ] && [ -t 1 ]; } || refuse "top needs a terminal for both its input and its output"
    elif [ -n "$OUTPUT" ]; then
        check_writable -o "$OUTPUT"
        ! may_hold_trace "$OUTPUT" ||
            refuse "-o: '$OUTPUT' may hold a trace, and the report would overwrite it"
        [ "${OUTPUT#./}" != "${SAVE#./}" ] || refuse "the trace and the report cannot both go to '$SAVE'"
        case $OUTPUT in
        *.trace) refuse "-o: a report is not a trace" "To write a trace, use record -o, or add --save." ;;
        esac
    elif { [ "$FORMAT" = html ] || [ "$FORMAT" = pprof ]; } && [ -t 1 ]; then
        refuse "the $FORMAT format is not written to a terminal" "Add -o $COMMAND.$FORMAT."
    fi
    if [ "$SAVE" = - ]; then
        [ "$COMMAND" = record ] || refuse "--save needs the name of a file"
        [ ! -t 1 ] || refuse "a trace is not written to a terminal" "Give -o the name of a file."
    fi
}

# trace_file NODE: if the pods are on several nodes, each name has its node in it.
trace_file() {
    if [ "${SAVE:--}" = - ]; then
        printf '%s\n' "$WORK/$1.trace"
        return
    fi
    # A name that starts with a dash must not look like an option.
    case $SAVE in
    -*) printf ./ ;;
    esac
    if [ "$NODES" = "$1" ]; then printf '%s\n' "$SAVE"; else printf '%s\n' "${SAVE%.trace}-$1.trace"; fi
}

check_trace_files() {
    local node file
    if [ "$SAVE" = - ] && [ "$(count_of $NODES)" -gt 1 ]; then
        refuse "the pods are on several nodes, and standard output can hold only one trace" \
            "Give -o the name of a file, or choose a node with --node."
    fi
    [ "${SAVE:--}" != - ] || return 0
    for node in $NODES; do
        file=$(trace_file "$node")
        check_writable "the trace" "$file"
        [ ! -e "$file" ] || [ -f "$file" ] || refuse "'$file' is not a regular file" "For a pipe, use -o -."
        [ ! -e "$file" ] || [ -n "$FORCE" ] || refuse "'$file' exists" "Add --force to replace it."
    done
}

# partial_file NODE: a trace gets its name only when it has data, so --force loses no old trace.
partial_file() {
    printf '%s\n' "$(trace_file "$1").$RUN.part"
}

# keep_partial_file NODE: gives the file its name, and adds the node to RECORDED_NODES.
keep_partial_file() {
    local file
    file=$(partial_file "$1")
    [ -e "$file" ] || return 0
    ! relayed_status "$file" >/dev/null || remove_end_mark "$file"
    if [ -s "$file" ]; then
        mv "$file" "$(trace_file "$1")" && RECORDED_NODES=$RECORDED_NODES$NL$1
    else
        rm "$file"
    fi
}

# deliver FILE...: copies the files to standard output. A reader that has gone is not a failure.
deliver() {
    cat "$@"
    case $? in
    0 | 141) IS_DELIVERED=yes ;;
    *) STATUS=1 ;;
    esac
}

# A recording cannot be repeated, so it outlives the plugin unless its result has been delivered.
keep_recordings() {
    local folder node
    for node in $READY_NODES; do keep_partial_file "$node"; done
    if [ "${SAVE:--}" != - ]; then
        for node in $RECORDED_NODES; do
            say "Wrote $(trace_file "$node"): $(size_of "$(trace_file "$node")") bytes from $node."
        done
    elif [ -n "$RECORDED_NODES" ] && [ -z "$IS_DELIVERED" ]; then
        folder=$(mktemp -d "${TMPDIR:-/tmp}/throttlescope-traces.XXXXXX") || return
        for node in $RECORDED_NODES; do mv "$WORK/$node.trace" "$folder"; done
        say "What was recorded is in $folder." "You can read it with throttlescope report on any Linux machine."
    fi
}
