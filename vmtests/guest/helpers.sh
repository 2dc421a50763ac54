# shellcheck shell=dash
# Functions for scripts in a guest. They work on cgroup v1 and v2. $CG is the cpu controller's mount.

# set_limit GROUP QUOTA_US|max [PERIOD_US]: writes once, or twice if the period changes on v1.
set_limit() {
    local period="${3:-100000}"
    if [ "$CGROUP" = 2 ]; then
        echo "$2 $period" >"$CG/$1/cpu.max"
        return
    fi
    [ "$(cat "$CG/$1/cpu.cfs_period_us")" = "$period" ] || echo "$period" >"$CG/$1/cpu.cfs_period_us"
    echo "$2" | sed s/max/-1/ >"$CG/$1/cpu.cfs_quota_us"
}

# make_group GROUP [QUOTA_US [PERIOD_US]]: creates a cgroup, whose parent must exist. If
# REFILL_PHASE_US is set, the group's refills come that long after a tick.
make_group() {
    [ "$CGROUP" = 1 ] || echo +cpu >"$CG/$(dirname "$1")/cgroup.subtree_control"
    mkdir "$CG/$1"
    if [ $# -ge 2 ] && [ -n "$REFILL_PHASE_US" ]; then
        set_limit_with_phase "$REFILL_PHASE_US" "$@"
    elif [ $# -ge 2 ]; then
        set_limit "$@"
    fi
}

# set_limit_with_phase PHASE_US GROUP QUOTA_US [PERIOD_US]: sets the first limit of an empty group,
# so that its refills come PHASE_US after a tick. The phase lasts if the period is a multiple of
# the tick. This writes the limit three times, and adds three periods to cpu.stat.
#
# Newer kernels start each period timer at a random offset, which cannot be set. But the timer
# always moves forward by whole periods, so one period of a chosen length shifts all later refills.
set_limit_with_phase() {
    local phase_us="$1" shift_us
    shift
    # The timer of an empty group fires twice and stops. Each time, it computes its next expiry.
    set_limit "$1" 1000 250000
    wait_for_periods "$1" 1
    shift_us="$(distance_to_phase "$phase_us")"
    set_limit "$1" 1000 $((100000 + shift_us))
    wait_for_periods "$1" 2
    set_limit "$@"
    [ "$2" = max ] || wait_for_periods "$1" 3
}

# distance_to_phase PHASE_US: prints how many microseconds later a period timer must fire to have
# that phase. /proc/timer_list names no cgroup, so this takes the timer that is due in 125 to
# 250 ms, which is later than the 120 ms of a group that has just been shifted. Timers move while
# the list is read, so the kernel can list one twice or leave it out. This therefore reads up to three
# lists, and takes the time from the start of the next one.
# Ticks come at multiples of their length, and 20 ms is a multiple of every usual tick.
distance_to_phase() {
    awk -v phase_us="$1" '
        /^now at/ {
            for (key in timers) {
                if (timers[key] - $3 > 125e6 && timers[key] - $3 <= 250e6) {
                    found++
                    expiry = timers[key]
                }
            }
            if (found) exit
        }
        is_period_timer { timers[$4] = $4 + 0 }
        { is_period_timer = /sched_cfs_period_timer/ }
        END {
            if (found != 1) {
                print "cannot set the refill phase: found " found + 0 " timers, not 1." \
                    " Make groups with periods over 100 ms last." >"/dev/stderr"
                exit 1
            }
            print (phase_us + 20000 - int(expiry / 1000) % 20000) % 20000
        }' /proc/timer_list /proc/timer_list /proc/timer_list /proc/timer_list
}

# wait_for_periods GROUP COUNT: waits until the group's cpu.stat has counted that many periods.
wait_for_periods() {
    local name value
    while pause 0.01; do
        while read -r name value; do
            [ "$name" != nr_periods ] || [ "$value" -lt "$2" ] || return 0
        done <"$CG/$1/cpu.stat"
    done
}

wait_for_next_period() {
    wait_for_periods "$1" $(($(awk '/^nr_periods/ {print $2}' "$CG/$1/cpu.stat") + 1))
}

# cpu_stat GROUP: prints the group's counters. On v1, it adds the usage from cpuacct.
cpu_stat() {
    cat "$CG/$1/cpu.stat"
    [ "$CGROUP" = 2 ] || echo "usage_ns $(cat "$CG/$1/cpuacct.usage")"
}

# work GROUP [OPTIONS]: runs the workload in the group.
work() {
    local group="$1"
    shift
    workload --cgroup "$CG/$group" "$@"
}

# start_tracer NAME [ARGUMENTS]: starts throttlescope, and returns when tracing has begun. Its output
# goes to NAME.out and NAME.err, and wait_for_tracer writes its exit status to NAME.status.
start_tracer() {
    local name="$1"
    shift
    throttlescope "$@" >"$name.out" 2>"$name.err" &
    echo $! >"/tmp/$name.pid"
    until is_tracing "$name"; do
        kill -0 $! 2>/dev/null || { cat "$name.err"; return 1; }
        pause 0.05
    done
}

# pause SECONDS: sleeps without a fork, which is slow to emulate.
[ -p /tmp/never ] || mkfifo -m 666 /tmp/never
pause() {
    # shellcheck disable=SC3045
    read -r -t "$1" _ <>/tmp/never || true
}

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

# attempt NAME COMMAND [ARGUMENTS]: runs a command that may fail, and writes the same three files.
attempt() {
    local name="$1" status=0
    shift
    "$@" >"$name.out" 2>"$name.err" || status=$?
    echo $status >"$name.status"
}

# save_counters SUFFIX GROUP...: writes each cpu.stat to GROUP.SUFFIX, with _ instead of /.
save_counters() {
    local suffix="$1" group
    shift
    for group; do cpu_stat "$group" >"$(echo "$group" | tr / _).$suffix"; done
}

# wait_until_idle GROUP...: waits until the groups' period timers and counters have stopped.
wait_until_idle() {
    local group now before=
    while now="$(for group; do cpu_stat "$group"; done)" && [ "$now" != "$before" ]; do
        before="$now"
        sleep 0.25
    done
}

# start_work GROUP [OPTIONS]: runs the workload in the background until it is killed. Sets $!.
start_work() {
    local group="$1"
    shift
    workload --cgroup "$CG/$group" --duration 1000h --gap 1h "$@" >/dev/null &
}

# kill_work: kills every workload, and waits until all have exited.
kill_work() {
    killall -q -9 workload || true
    while pidof workload >/dev/null; do sleep 0.1; done
}

# scrape [FILE]: fetches the metrics from `serve` on its default port.
scrape() {
    wget -q -O "${1:--}" http://127.0.0.1:9779/metrics
}
