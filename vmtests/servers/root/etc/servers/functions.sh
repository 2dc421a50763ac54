# shellcheck shell=dash
# Functions that start real servers and clients in a guest. Every server has a group and a port.

# Loopback's default MTU would carry almost any request in one segment.
ip link set lo mtu 1500
mkdir -p /tmp/www
head -c 100 /dev/zero >/tmp/www/small
head -c 300000 /dev/zero >/tmp/www/large
# Signing with an elliptic curve is far quicker to emulate than signing with RSA.
openssl req -config /dev/null -x509 -subj /CN=guest -nodes -newkey ec \
    -pkeyopt ec_paramgen_curve:P-256 -keyout /tmp/key.pem -out /tmp/certificate.pem 2>/dev/null

# enter GROUP: moves this shell into the group. Call it in a subshell.
enter() {
    echo 0 >"$CG/$1/cgroup.procs"
}

# start_server GROUP PORT COMMAND [ARGUMENTS]: returns when the server listens. It finds that out
# without connecting, so the server has had no request. The server gets its port as $PORT.
start_server() {
    local group="$1" port="$2"
    shift 2
    echo "$port" >"/tmp/$group.port"
    aim_at "$group"
    (enter "$group" && "$@") >"$group.server" 2>&1 &
    until grep -q ":$(printf %04X "$port") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6; do
        kill -0 $! 2>/dev/null || { cat "$group.server"; return 1; }
        pause 0.5
    done
}

# aim_at GROUP: sets $NAME to the group, and $PORT to the port of its server.
aim_at() {
    export NAME="$1"
    read -r PORT <"/tmp/$1.port"
    export PORT
}

# client COMMAND [ARGUMENTS]: runs a load generator as if it had a machine of its own. With
# real-time priority it never waits for the server's CPU, so it reads each reply at once.
# redis-benchmark spins while it waits for its last replies, and would then starve the server.
client() {
    if [ "$1" = redis-benchmark ]; then "$@"; else chrt --fifo 1 "$@"; fi
}

# run_nginx [LISTEN_OPTIONS [DIRECTIVES]]: serves /tmp/www, with the directives in its server block.
run_nginx() {
    sed "s|@PORT@|$PORT|; s|@LISTEN@|${1:-}|; s|@DIRECTIVES@|${2:-}|" /etc/servers/nginx.conf \
        >"/tmp/nginx-$PORT.conf"
    exec nginx -e stderr -c "/tmp/nginx-$PORT.conf"
}

run_redis() {
    exec redis-server --port "$PORT" --save '' --dir /tmp
}

# run_go [TLS_VERSION]
run_go() {
    exec go-server -port "$PORT" -tls "${1:-}"
}

# run_node [TLS_VERSION]
run_node() {
    exec node /etc/servers/server.js "$PORT" "$@"
}

run_node_with_opentelemetry() {
    SERVICE="$NAME" exec node --require /etc/servers/opentelemetry.js /etc/servers/server.js "$PORT"
}
