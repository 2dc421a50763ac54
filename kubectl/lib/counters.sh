# Shows the pods' own counters, for when no tracer can run. It needs only the right to exec there.

COUNTER_SECONDS=5
MAX_COUNTED_CONTAINERS=10

# This runs in the container. It prints the limit, and two readings that each start with the uptime.
# A privileged container sees the node's cgroups, so its own path has to be added.
# shellcheck disable=SC2016
COUNTER_SCRIPT='cd /sys/fs/cgroup || exit
if [ -e cpu/cpu.stat ]; then
    echo limit $(cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us)
    reading() { echo uptime $(cat /proc/uptime cpuacct/cpuacct.usage); cat cpu/cpu.stat; }
else
    while read -r line; do cd ".${line#0::}" 2>/dev/null; done </proc/self/cgroup
    echo limit $(cat cpu.max)
    reading() { echo uptime $(cat /proc/uptime); cat cpu.stat; }
fi
reading && sleep "$1" && reading'

# The container wrote this input, so only numbers are taken from it.
# shellcheck disable=SC2016
COUNTER_ROW='
function change(key) { return value[2, key] - value[1, key] }
$1 == "limit" { quota = $2 + 0; period = $3 + 0 }
$1 == "uptime" { value[++reading, "time"] = $2; value[reading, "usage"] = $4 / 1e9 }
$1 == "usage_usec" { value[reading, "usage"] = $2 / 1e6 }
$1 == "throttled_usec" { value[reading, "throttled"] = $2 / 1e6 }
$1 == "throttled_time" { value[reading, "throttled"] = $2 / 1e9 }
$1 == "nr_periods" || $1 == "nr_throttled" { value[reading, $1] = $2; seen++ }
END {
    if (seen != 4 || period <= 0 || change("time") <= 0) exit 1
    printf "%s\t%s\t%.0fm\t%d of %d\t%.2f s\n", name,
        (quota > 0 ? sprintf("%.0fm", 1000 * quota / period) : "none"),
        1000 * change("usage") / change("time"), change("nr_throttled"), change("nr_periods"),
        change("throttled")
}'

# Prints NAMESPACE/POD/CONTAINER for each container to read.
counted_containers() {
    # shellcheck disable=SC2016
    CONTAINER=$CONTAINER awk '$6 != "windows" {
        count = split($7, names, ",")
        for (i = 2; i < count; i++)
            if (ENVIRON["CONTAINER"] == "" || ENVIRON["CONTAINER"] == names[i]) print $1 "/" $2 "/" names[i]
    }' "$WORK/pods"
}

# read_counters NAMESPACE/POD/CONTAINER FILE
read_counters() {
    local pod="${1#*/}"
    kubectl $KUBECTL_OPTIONS exec "--namespace=${1%%/*}" "pod/${pod%/*}" "--container=${1##*/}" \
        -- sh -c "$COUNTER_SCRIPT" sh $COUNTER_SECONDS </dev/null >"$2" 2>"$2.err"
}

print_counter_table() {
    { printf 'container\tlimit\tusage\tperiods throttled\tthrottled time\n' && cat "$WORK/rows"; } |
        awk -F '\t' '{ row[NR] = $0; if (length($1) > width) width = length($1) }
            END {
                for (i = 1; i <= NR; i++) {
                    split(row[i], cell, "\t")
                    printf "%-" width "s  %6s  %6s  %17s  %14s\n", cell[1], cell[2], cell[3], cell[4], cell[5]
                }
            }'
    cat <<END

These are only the kernel's counters, over $COUNTER_SECONDS s. They show whether a container is throttled by its own
limit. They cannot tell how long each stall was, whether all threads were frozen, which requests
were slowed, or what limit would be enough. They miss a limit on the whole pod. Throttled time is a
sum over CPUs, so it can be far longer than any thread waited.
END
}

show_counters() {
    local container number=0 pids='' containers
    containers=$(counted_containers | sed -n "1,${MAX_COUNTED_CONTAINERS}p")
    [ -n "$containers" ] || return 0
    say "" "Reading the counters of $(count_of $containers) of $(count_of $(counted_containers)) containers instead."
    for container in $containers; do
        number=$((number + 1))
        read_counters "$container" "$WORK/counters-$number" >/dev/null 2>&1 &
        pids=$pids$NL$!
    done
    wait $pids
    number=0
    for container in $containers; do
        number=$((number + 1))
        awk -v name="$container" "$COUNTER_ROW" "$WORK/counters-$number" && continue
        cp "$WORK/counters-$number.err" "$WORK/error"
        if last_error_has 'is forbidden: User'; then
            say "You may not exec into $container, so its counters cannot be read."
        elif last_error_has 'executable file not found|sh: .*not found'; then
            say "The image of $container lacks sh, cat or sleep, so its counters cannot be read."
        else
            say "The counters of $container cannot be read. $(last_error)"
        fi
    done >"$WORK/rows"
    [ -s "$WORK/rows" ] || return 0
    # A script must not take the counters for the report that it asked for.
    if [ "$FORMAT" = text ] && [ -z "$OUTPUT" ]; then print_counter_table; else print_counter_table >&2; fi
}
