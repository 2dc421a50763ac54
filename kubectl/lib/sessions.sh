# A session is a `kubectl exec` in the background, where Ctrl-C does not reach it. Its files are in
# one folder. Everything in a pod ends when its input does, so nothing needs to be killed there.

SESSIONS=''
END_MARK_BYTES=43

# start_session FOLDER OUTPUT FEEDER NAMESPACE POD COMMAND...: the function FEEDER writes the input.
start_session() {
    local folder="$1" output="$2" feeder="$3" namespace="$4" pod="$5"
    shift 5
    mkdir "$folder" && mkfifo "$folder/in" && : >"$folder/err" && : >"$output" || exit 1
    kubectl $KUBECTL_OPTIONS exec --stdin "--namespace=$namespace" "pod/$pod" --container=throttlescope \
        -- "$@" <"$folder/in" >"$output" 2>"$folder/err" &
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
    [ -d "$1" ] && [ ! -e "$1/closed" ] && [ ! -e "$WORK/closed" ] && kill -0 $$
}

close_session() {
    : >"$1/closed"
}

# Prints what the command and kubectl wrote to standard error.
session_messages() {
    sed -e '/^command terminated with exit code/d' -e 's/^Error from server[^:]*: //' "$1/err"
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

# has_finished FOLDER OUTPUT: succeeds if the output is whole, or if no more of it can come.
has_finished() {
    ! is_running "$1" || relayed_status "$2" >/dev/null
}

end_sessions() {
    local session waits=0
    : >"$WORK/closed"
    # A kubectl that has lost its connection may never notice the end of its input.
    for session in $SESSIONS; do
        while is_running "$WORK/$session"; do
            [ $((waits += 1)) -le 15 ] || { kill "$(cat "$WORK/$session/pid")" && break; }
            pause
        done
    done
}
