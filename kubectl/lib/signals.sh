# A signal could cut any command short, and bash 5.2 loses a trap that fires while it reads a command
# substitution. So the work is done in a subshell that ignores signals. The main shell only waits,
# and passes each signal on as a file in $WORK.

# As with throttlescope itself, the first Ctrl-C ends a recording, and the results still follow.
# shellcheck disable=SC2317
pass_on_signal() {
    if [ "$1" != 129 ] && [ -e "$WORK/recording" ] && [ ! -e "$WORK/finish" ]; then
        : >"$WORK/finish"
        echo "Ending the trace early." >&2
    else
        echo "$1" >"$WORK/abort"
    fi
}

exit_if_aborted() {
    [ ! -e "$WORK/abort" ] || exit 1
}

# pause [SECONDS]
pause() {
    sleep "${1:-0.2}"
    exit_if_aborted
}

# run_shielded WORK_FUNCTION CLEAN_UP_FUNCTION: exits with the status of the work or of a signal.
run_shielded() {
    local worker status=1
    trap 'pass_on_signal 130' INT
    trap 'pass_on_signal 143' TERM
    trap 'pass_on_signal 129' HUP
    (
        trap '' INT TERM HUP
        trap 'exit 141' PIPE
        # shellcheck disable=SC2064
        trap "echo \$? >\"\$WORK/status\"; trap '' PIPE; $2" EXIT
        "$1"
    ) &
    worker=$!
    while kill -0 "$worker" 2>/dev/null; do wait "$worker"; done
    [ ! -s "$WORK/status" ] || read -r status <"$WORK/status"
    [ ! -s "$WORK/abort" ] || read -r status <"$WORK/abort"
    exit "$status"
}
