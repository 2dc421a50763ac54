# shellcheck shell=dash
# Functions that make the real node a member of a cluster, whose API server runs on the host.

# start_network NUMBER: QEMU's user network reaches the host. Pods get addresses in 10.9.NUMBER.0.
start_network() {
    local module
    mkdir -p /tmp/drivers /opt/cni /etc/cni/net.d
    tar -x -f /usr/local/bin/drivers.tar -C /tmp/drivers
    for module in /tmp/drivers/*; do busybox insmod "$module"; done
    await busybox ip addr add 10.0.2.15/24 dev eth0
    busybox ip link set eth0 up
    ln -s /usr/lib/cni /opt/cni/bin
    rm -f /etc/cni/net.d/*
    printf '{"cniVersion":"0.4.0","name":"pods","type":"ptp","ipam":%s}' \
        "{\"type\":\"host-local\",\"subnet\":\"10.9.$1.0/24\"}" >/etc/cni/net.d/pods.conf
}

# make_busybox_image NAME: writes /tmp/stock.tar, with nothing but busybox and its commands.
make_busybox_image() (
    mkdir -p /tmp/stock/root/bin /tmp/stock/root/tmp
    cd /tmp/stock || exit
    cp /usr/local/bin/busybox root/bin
    /usr/sbin/chroot root /bin/busybox --install -s /bin
    tar -c -f layer.tar -C root bin tmp
    save_image "$1" '[]' /tmp/stock.tar
)

# join_cluster NAME PORT ARCHIVE...: the kubelet listens on PORT. With a cloud provider it
# leaves the node's addresses alone, so the API server can reach it through the host's loopback.
join_cluster() {
    local name="$1" archive
    sed -i -e '/^enableServer/d' -e '/^staticPodPath/d' -e '/^authentication/d' /etc/kubernetes/kubelet.yaml
    printf '%s\n' "port: $2" \
        'authentication: {webhook: {enabled: false}, anonymous: {enabled: true}}' >>/etc/kubernetes/kubelet.yaml
    shift 2
    make_image pause busybox '["/busybox","sleep","100000"]'
    systemctl start containerd
    for archive in /tmp/pause.tar "$@"; do
        ctr -n k8s.io images import --snapshotter native "$archive" >/dev/null
    done
    systemd-run --quiet --unit kubelet kubelet --config /etc/kubernetes/kubelet.yaml \
        --kubeconfig /etc/kubernetes/config --hostname-override "$name" --cloud-provider external
}

# take_commands PORT: runs each script that the host sends, until one of them creates /tmp/stop.
take_commands() {
    busybox nc -ll -p "$1" -e /bin/sh &
    until [ -e /tmp/stop ]; do sleep 2; done
}
