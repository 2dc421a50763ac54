# shellcheck shell=dash
# The faults that vmtests/soak injects, on cgroup v2. Each function returns 0 if it injected its
# fault, and NO_TARGET if there was no process to apply the fault to. Any other status is a failure.
# `sh -e` does not apply inside `inject`, so each function joins its commands with &&.

NO_TARGET=77

# inject FAULT [ARGUMENTS]: runs the fault, and adds its name and result to the file faults.log.
inject() {
    local status=0
    "$@" 2>fault.err || status=$?
    case $status in
    0) echo "$1 injected" ;;
    "$NO_TARGET") echo "$1 skipped" ;;
    *) echo "$1 failed: '$*' gave status $status: $(tr '\n' ' ' <fault.err)" ;;
    esac >>faults.log
}

# on_process GROUP COMMAND [ARGUMENTS]: runs the command, with a process of the group added as its
# last argument. The command may fail only if that process has exited.
on_process() {
    local pid
    pid="$(shuf -n 1 "$CG/$1/cgroup.procs")" || return
    [ -n "$pid" ] || return $NO_TARGET
    shift
    "$@" "$pid" && return
    [ -e "/proc/$pid" ] || return $NO_TARGET
    return 1
}

# wait_until_joined GROUP: waits until the last background job is in the group or has ended. A job
# that joined later could keep a later fault from removing the group.
wait_until_joined() {
    local line
    while read -r line <"/proc/$!/cgroup"; do
        [ "$line" != "0::/$1" ] || return 0
        sleep 0.01
    done
    wait $!
}

# kill_all_in GROUP: returns when the group has no threads left.
kill_all_in() {
    while grep -q 'populated 1' "$CG/$1/cgroup.events"; do
        # A process can exit between the two commands, and the loop checks the result anyway.
        xargs -r kill -9 <"$CG/$1/cgroup.procs" 2>/dev/null || true
        sleep 0.05
    done
}

# save_counters_by_id GROUP: writes ID.stat. The name is the group's id, because paths are reused.
save_counters_by_id() { cpu_stat "$1" >"$(stat -c %i "$CG/$1").stat"; }

# A period is at most a second, and the timer stops after two idle periods.
wait_for_timers_to_stop() { sleep 3 && wait_until_idle "$@"; }

start_workload() { start_work "$@" && wait_until_joined "$1"; }

write_pid() { echo "$2" >"$CG/$1/cgroup.procs"; }
move_process() { on_process "$1" write_pid "$2"; }

kill_process() { on_process "$1" kill -9; }

run_as_fifo() { /bin/chrt -f -p 1 "$2" && sleep 0.02 && /bin/chrt "$1" -p 0 "$2"; }
change_policy() { on_process "$1" run_as_fifo "$2"; }

freeze_group() { echo 1 >"$CG/$1/cgroup.freeze" && sleep "$2" && echo 0 >"$CG/$1/cgroup.freeze"; }

unplug_cpu() {
    local file="/sys/devices/system/cpu/cpu$1/online"
    echo 0 >"$file" && sleep "$2" && echo 1 >"$file"
}

rewrite_limit() {
    work . --pattern sleepy --work 1us --every 9ms --duration 300ms \
        --rewrite "$CG/$1/cpu.max" >/dev/null
}

shorten_period() { set_limit c 1000 1000 && sleep "$1" && set_limit c 20000; }

fork_many() {
    (
        echo 0 >"$CG/$1/cgroup.procs" || exit
        for _ in $(seq 30); do (:) & done
        wait
    ) &
    wait_until_joined "$1"
}

make_brief_group() {
    make_group brief 5000 && start_workload brief --threads 3 && sleep "$1" &&
        kill_all_in brief && rmdir "$CG/brief"
}

recreate_group() {
    kill_all_in a && wait_for_timers_to_stop a && save_counters_by_id a && rmdir "$CG/a" &&
        make_group a 20000
}

stop_tracer() { signal_tracer soak STOP && sleep "$1" && signal_tracer soak CONT; }

close_pipe() {
    { throttlescope events --json --duration 2s; echo $? >/tmp/status; } | head -c 1 >/dev/null
    [ "$(cat /tmp/status)" = 0 ]
}

step_clock() { date -s "@$(($(date +%s) + $1))" >/dev/null; }
