# shellcheck shell=dash
# Functions that run programs whose stacks are sampled.

# in_group GROUP COMMAND [ARGUMENTS]
in_group() {
    (echo 0 >"$CG/$1/cgroup.procs" && shift && exec "$@")
}

# contained GROUP SETUP COMMAND [ARGUMENTS]: runs the command as process 1 of a new PID namespace,
# with mounts and a /tmp of its own. SETUP is shell code that runs in there first.
contained() {
    local group="$1" setup="$2"
    shift 2
    # shellcheck disable=SC2016
    unshare --mount --pid --fork sh -ec "mount -t tmpfs tmpfs /tmp; $setup"'
        echo 0 >"$0" && exec "$@"' "$CG/$group/cgroup.procs" "$@"
}

# until_ready COMMAND [ARGUMENTS]: runs the command in the background, and waits for its first line.
until_ready() {
    rm -f /tmp/ready
    mkfifo /tmp/ready
    "$@" 1<>/tmp/ready &
    read -r _ </tmp/ready
}

pid_in() {
    head -n 1 "$CG/$1/cgroup.procs"
}

# kill_group GROUP...
kill_group() {
    local group
    for group; do
        xargs kill -9 <"$CG/$group/cgroup.procs"
        while grep -q . "$CG/$group/cgroup.procs"; do pause 0.1; done
    done 2>/dev/null
}

# serve GROUP PORT COMMAND [ARGUMENTS]: returns when the server listens on $PORT.
serve() {
    local group="$1" port="$2"
    shift 2
    in_group "$group" env "PORT=$port" "$@" >"$group.log" &
    until grep -q ":$(printf %04X "$port") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6; do
        kill -0 $!
        pause 0.2
    done
}

# profiles TRACE: writes the profiles of NAME.trace as JSON and as folded stacks.
profiles() {
    throttlescope profile "$1.trace" --json >"$1.profiles" 2>/dev/null
    throttlescope profile "$1.trace" --format folded >"$1.folded" 2>/dev/null
}
