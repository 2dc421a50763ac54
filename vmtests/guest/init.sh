#!/bin/busybox sh
# shellcheck shell=dash
# This is a guest's first process. CGROUP and DISK come from the kernel's command line.

/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
if [ -n "$DISK" ]; then
    # The disk holds a whole system, whose systemd mounts the cgroups and starts the script.
    until [ -b "$DISK" ]; do sleep 0.1; done
    mkdir /disk
    mount "$DISK" /disk
    find /bin -type f -exec cp {} /disk/usr/local/bin \;
    cp /etc/*.sh /disk/etc
    cp /script /disk
    exec switch_root /disk /lib/systemd/systemd
fi
mount -t tracefs tracefs /sys/kernel/tracing
chmod 1777 /tmp
hostname guest
ip link set lo up
# This update takes up to a millisecond, which a thread would see as a gap once a second.
echo 3600 >/proc/sys/vm/stat_interval

if [ "$CGROUP" = 1 ]; then
    # This is systemd's layout, which includes a v2 mount that has no cpu controller.
    export CG=/sys/fs/cgroup/cpu,cpuacct
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mkdir "$CG" /sys/fs/cgroup/unified
    mount -t cgroup -o cpu,cpuacct cgroup "$CG"
    mount -t cgroup2 cgroup2 /sys/fs/cgroup/unified
else
    export CG=/sys/fs/cgroup
    mount -t cgroup2 cgroup2 "$CG"
    echo +cpu >"$CG/cgroup.subtree_control"
fi

exec /etc/run_script.sh
