# shellcheck shell=dash
# For scripts in a guest, the same on cgroup v1 and v2. $CG is the cpu controller's mount.

# set_limit GROUP QUOTA_US|max [PERIOD_US]: one write, unless the period changes on v1.
set_limit() {
    local period="${3:-100000}"
    if [ "$CGROUP" = 2 ]; then
        echo "$2 $period" >"$CG/$1/cpu.max"
        return
    fi
    [ "$(cat "$CG/$1/cpu.cfs_period_us")" = "$period" ] || echo "$period" >"$CG/$1/cpu.cfs_period_us"
    echo "$2" | sed s/max/-1/ >"$CG/$1/cpu.cfs_quota_us"
}

# make_group GROUP [QUOTA_US [PERIOD_US]]: its parent must exist.
make_group() {
    [ "$CGROUP" = 1 ] || echo +cpu >"$CG/$(dirname "$1")/cgroup.subtree_control"
    mkdir "$CG/$1"
    [ $# -lt 2 ] || set_limit "$@"
}

# cpu_stat GROUP: its counters, with v1's usage among them.
cpu_stat() {
    cat "$CG/$1/cpu.stat"
    [ "$CGROUP" = 2 ] || echo "usage_ns $(cat "$CG/$1/cpuacct.usage")"
}

# work GROUP [OPTIONS]: runs the workload there.
work() {
    local group="$1"
    shift
    workload --cgroup "$CG/$group" "$@"
}

# start_tracer NAME [ARGUMENTS]: returns once it traces. Leaves NAME.out, NAME.err and NAME.status.
start_tracer() {
    local name="$1"
    shift
    throttlescope "$@" >"$name.out" 2>"$name.err" &
    echo $! >"/tmp/$name.pid"
    until is_tracing "$name"; do
        kill -0 $! 2>/dev/null || { cat "$name.err"; return 1; }
        # shellcheck disable=SC3045
        read -r -t 0.05 _ <>/tmp/never || true
    done
}

# It waits with the shell's own commands, since a fork is slow to emulate.
[ -p /tmp/never ] || mkfifo -m 666 /tmp/never
is_tracing() {
    local word
    [ -e "$1.err" ] && while read -r word _; do
        [ "$word" != Tracing ] || return 0
    done <"$1.err"
    return 1
}

signal_tracer() {
    kill "-$2" "$(cat "/tmp/$1.pid")"
}

wait_for_tracer() {
    local status=0
    wait "$(cat "/tmp/$1.pid")" || status=$?
    echo $status >"$1.status"
}

# stop_tracers NAME...
stop_tracers() {
    local name
    for name; do signal_tracer "$name" INT; done
    for name; do wait_for_tracer "$name"; done
}

# attempt NAME COMMAND [ARGUMENTS]: may fail. Leaves the same three files.
attempt() {
    local name="$1" status=0
    shift
    "$@" >"$name.out" 2>"$name.err" || status=$?
    echo $status >"$name.status"
}

# save_counters SUFFIX GROUP...: leaves GROUP.SUFFIX for each, with _ for /.
save_counters() {
    local suffix="$1" group
    shift
    for group; do cpu_stat "$group" >"$(echo "$group" | tr / _).$suffix"; done
}

# wait_until_idle GROUP...: until their period timers have stopped, and so their counters too.
wait_until_idle() {
    local group now before=
    while now="$(for group; do cpu_stat "$group"; done)" && [ "$now" != "$before" ]; do
        before="$now"
        sleep 0.25
    done
}

# start_work GROUP [OPTIONS]: in the background, until it is killed. $! is its process.
start_work() {
    local group="$1"
    shift
    workload --cgroup "$CG/$group" --duration 1000h --gap 1h "$@" >/dev/null &
}

# kill_work: ends every workload, and waits until they have gone.
kill_work() {
    killall -q -9 workload || true
    while pidof workload >/dev/null; do sleep 0.1; done
}

# scrape [FILE]: the metrics of a `serve` on its usual port.
scrape() {
    wget -q -O "${1:--}" http://127.0.0.1:9779/metrics
}
