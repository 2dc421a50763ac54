# shellcheck shell=dash
# Functions that run real programs in the group "app". A function that starts a program takes its
# number of threads, or nothing for the default.

# Everything but the program runs on CPU 2.
taskset -p 04 $$ >/dev/null
PROGRAM_CPUS=03
make_group app 400000

# QEMU does not divide the instructions quite evenly among busy CPUs. The first two get a share that
# is small and varies. The last four of eight are within about 10% of their mean.
use_four_cpus() {
    busy_cpus &
    PROGRAM_CPUS=f0
}

# The C library has both text and code, so it compresses as typical files do.
sample() {
    tail -c +20000 /lib/x86_64-linux-gnu/libc.so.6 | head -c "$1"
}

# in_group COMMAND [ARGUMENTS]: runs the command in the background. Sets $!.
in_group() {
    taskset $PROGRAM_CPUS sh -c "echo 0 >$CG/app/cgroup.procs && exec \"\$@\"" sh "$@" &
}

wait_for_port() {
    until grep -q ":1F40 0*:0000 0A" /proc/net/tcp /proc/net/tcp6; do
        kill -0 $!
        pause 0.5
    done
}

stop_program() {
    echo 1 >"$CG/app/cgroup.kill"
    while grep -q . "$CG/app/cgroup.procs"; do pause 0.1; done
}

# apply QUOTA_US PERIOD_US BURST_US
apply() {
    echo 0 >"$CG/app/cpu.max.burst"
    set_limit app "$1" "$2"
    echo "$3" >"$CG/app/cpu.max.burst"
}

start_go() {
    in_group env ${1:+"GOMAXPROCS=$1"} go-service
    wait_for_port
}

start_nginx() {
    mkdir -p /tmp/www
    for size in 1500 7000; do sample $size >/tmp/www/$size; done
    in_group nginx -e stderr -c /etc/programs/nginx.conf -g "worker_processes $1;"
    wait_for_port
}

start_redis() {
    in_group redis-server --port 8000 --save '' --dir /tmp --loglevel warning
    wait_for_port
    for size in 100 400; do
        { echo "RPUSH list$size $(seq $size | sort -r | tr '\n' ' ')" && pause 1; } |
            nc 127.0.0.1 8000 >/dev/null
    done
}

# An optimising compiler would go on making the requests cheaper for many minutes, and no two runs
# could be compared. So the services run without one.
start_node() {
    in_group node --no-opt /etc/programs/service.js
    wait_for_port
}

start_jvm_service() {
    start_jvm -XX:TieredStopAtLevel=1
}

# The server would otherwise delay its replies for acknowledgements, and close idle connections.
start_jvm() {
    [ -p /tmp/ready ] || mkfifo /tmp/ready
    in_group /usr/lib/jvm/java-17-openjdk-amd64/bin/java -Xmx128m "$@" -cp /etc/programs \
        -Dsun.net.httpserver.nodelay=true -Dsun.net.httpserver.idleInterval=3600 Service \
        1<>/tmp/ready
    read -r _ </tmp/ready
}

compress() {
    [ -e /tmp/input ] || for _ in 1 2 3; do sample 1500000; done >/tmp/input
    in_group pigz --processes "$1" --blocksize 64 --stdout /tmp/input >/dev/null
    wait $!
}

# timed FILE COMMAND [ARGUMENTS]: writes the seconds since the boot before and after the command.
timed() {
    local file="$1" before after
    shift
    read -r before _ </proc/uptime
    "$@"
    read -r after _ </proc/uptime
    echo "$before $after" >"$file"
}
