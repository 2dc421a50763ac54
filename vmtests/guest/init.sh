#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. The kernel's log leaves on the first serial port, the script's output on
# the second, and all that it put in /out on the third. CGROUP comes from the kernel's command line.

/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
mount -t tracefs tracefs /sys/kernel/tracing
chmod 1777 /tmp
hostname guest

if [ "$CGROUP" = 1 ]; then
    # As systemd lays it out, with a v2 mount that has no cpu controller.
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

stty -F /dev/ttyS1 -opost 115200
stty -F /dev/ttyS2 raw 115200
cd /out || exit
sh -e /script </dev/null >/dev/ttyS1 2>&1
echo $? >.status
# Leftovers would slow the way out, or write to the files as they are packed.
kill -9 -1
tar -c -f /dev/ttyS2 .
# Setting a port waits until its output has gone.
stty -F /dev/ttyS1 -opost
stty -F /dev/ttyS2 raw
poweroff -f
