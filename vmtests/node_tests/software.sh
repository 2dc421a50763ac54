# shellcheck shell=dash
# Functions for scripts on the real node. They make images from local files, and run them.

export CG=/sys/fs/cgroup
[ "$CGROUP" = 2 ] || CG=$CG/cpu,cpuacct

# await COMMAND...: waits until the command succeeds, because emulated daemons are slow to start.
await() {
    local tries=0
    until "$@" >/tmp/await 2>&1; do
        tries=$((tries + 1))
        [ $tries -lt 240 ] || { echo "gave up on: $*"; cat /tmp/await; journalctl -n 60 --no-pager; return 1; }
        sleep 1
    done
}

# save_image TAG COMMAND_JSON ARCHIVE: makes an image from ./layer.tar, as docker save would.
save_image() {
    printf '{"architecture":"amd64","os":"linux","config":{"Entrypoint":%s},"rootfs":%s}' "$2" \
        "{\"type\":\"layers\",\"diff_ids\":[\"sha256:$(sha256sum layer.tar | cut -c 1-64)\"]}" >config.json
    printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$1" >manifest.json
    tar -c -f "$3" layer.tar config.json manifest.json
}

# make_image NAME PROGRAM COMMAND_JSON: writes /tmp/NAME.tar, with the tag localhost/NAME:1.
make_image() (
    mkdir -p "/tmp/$1"
    cd "/tmp/$1" || exit
    tar -c -f layer.tar -C /usr/local/bin "$2"
    save_image "localhost/$1:1" "$3" "/tmp/$1.tar"
)

# start_kubelet IMAGE...
start_kubelet() {
    local image
    make_image pause busybox '["/busybox","sleep","100000"]'
    systemctl start containerd
    for image in pause "$@"; do
        ctr -n k8s.io images import --snapshotter native "/tmp/$image.tar" >/dev/null
    done
    mkdir -p /etc/kubernetes/manifests
    systemd-run --quiet --unit kubelet kubelet --config /etc/kubernetes/kubelet.yaml --node-ip 127.0.0.1
}

# add_pod NAME <MANIFEST
add_pod() {
    cat >/tmp/manifest
    mv /tmp/manifest "/etc/kubernetes/manifests/$1.yaml"
}

# is_running COUNT NAME: succeeds if at least COUNT processes have that name.
is_running() {
    [ "$(busybox pidof "$2" | wc -w)" -ge "$1" ]
}

# as_user COMMAND...: runs the command as the user 1000, whose systemd must have been started.
as_user() (
    cd /tmp || exit
    /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups env HOME=/tmp \
        XDG_RUNTIME_DIR=/run/user/1000 DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus "$@"
)
