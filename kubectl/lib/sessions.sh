# A session is a `kubectl exec` in the background. Its files are in one folder.
# Everything in a pod ends when its input does, so nothing needs to be killed there.

SESSIONS=''
END_MARK_BYTES=43

# start_session FOLDER OUTPUT FEEDER NAMESPACE/POD/CONTAINER COMMAND...: the function FEEDER writes
# the command's input.
start_session() {
    local folder="$1" output="$2" feeder="$3" namespace="${4%%/*}" pod="${4#*/}"
    shift 4
    exit_if_aborted
    mkdir "$folder" && mkfifo "$folder/in" && : >"$folder/err" && : >"$output" || exit 1
    kubectl $KUBECTL_OPTIONS exec --stdin "--namespace=$namespace" "pod/${pod%/*}" \
        "--container=${pod#*/}" -- "$@" <"$folder/in" >"$output" 2>"$folder/err" &
    echo $! >"$folder/pid"
    SESSIONS=$SESSIONS$NL${folder#"$WORK"/}
    "$feeder" "$folder" >"$folder/in" 2>/dev/null &
}

# The end of a session is noted, because another process can get the same id later.
is_running() {
    local pid
    [ ! -e "$1/ended" ] && read -r pid <"$1/pid" && kill -0 "$pid" 2>/dev/null && return
    : >"$1/ended"
    return 1
}

note_ended_sessions() {
    local session
    for session in $SESSIONS; do is_running "$WORK/$session"; done
}

# A feeder goes on while this is true. It is false too if the plugin has been killed.
is_wanted() {
    [ -d "$1" ] && [ ! -e "$1/closed" ] && [ ! -e "$WORK/closed" ] && [ ! -e "$WORK/abort" ] && kill -0 $$
}

keep_input_open() {
    while is_wanted "$1"; do pause; done
}

close_session() {
    : >"$1/closed"
}

# Prints what the command and kubectl wrote to standard error. The tracer knows pods by their UIDs.
session_messages() {
    LC_ALL=C awk 'NR == FNR { name["--pod \047" $3 "\047"] = "the pod " $1 "/" $2; next }
        /^command terminated with exit code/ { next }
        {
            sub(/^Error from server[^:]*: /, "")
            for (uid in name)
                if ((at = index($0, uid)) > 0) $0 = substr($0, 1, at - 1) name[uid] substr($0, at + length(uid))
            print
        }' "$WORK/pods" "$1/err"
}

size_of() {
    echo $(($(wc -c <"$1")))
}

# relayed_status FILE: prints the command's exit status if all of its output has arrived. An exec
# can cut its output short and still succeed, so the output ends in a line with its length.
relayed_status() {
    local IFS=' '
    set -- "$(size_of "$1")" $(tail -c $END_MARK_BYTES "$1" | LC_ALL=C tr -c 'a-z0-9-' ' ')
    [ $# = 4 ] && [ "$2" = throttlescope-end ] && [ "$4" = $(($1 - END_MARK_BYTES)) ] && echo "$3"
}

remove_end_mark() {
    dd if=/dev/null "of=$1" bs=1 "seek=$(($(size_of "$1") - END_MARK_BYTES))" 2>/dev/null
}

kill_session() {
    ! is_running "$1" || kill -s KILL "$(cat "$1/pid")"
    : >"$1/ended"
}

# has_stopped FOLDER OUTPUT SECONDS: succeeds if no more output can come. A broken connection can
# stay open, so this also ends a session whose output has not grown for that long.
has_stopped() {
    local size now last_size='' last_time=''
    exit_if_aborted
    is_running "$1" || return 0
    size=$(size_of "$2") now=$(date +%s)
    [ ! -e "$1/progress" ] || IFS=' ' read -r last_size last_time <"$1/progress"
    [ "$size" = "$last_size" ] || { last_time=$now && echo "$size $now" >"$1/progress"; }
    [ $((now - last_time)) -ge "$3" ] || return 1
    kill_session "$1"
    echo "Nothing has arrived from the pod for $3 s." >>"$1/err"
}

# has_finished FOLDER OUTPUT SECONDS: succeeds if the output is whole, or if no more can come.
has_finished() {
    relayed_status "$2" >/dev/null || has_stopped "$@"
}

end_sessions() {
    local session waits=0
    : >"$WORK/closed"
    # A kubectl that has lost its connection may never notice the end of its input.
    for session in $SESSIONS; do
        while is_running "$WORK/$session"; do
            [ $((waits += 1)) -le 15 ] || kill_session "$WORK/$session"
            sleep 0.2
        done
    done
}
