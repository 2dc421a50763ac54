#!/bin/busybox sh
# shellcheck shell=dash
# Runs the script, and powers off. The kernel's log leaves on the first serial port, the script's
# output on the second, and all that it put in /out on the third.

stty -F /dev/ttyS1 -opost 115200
stty -F /dev/ttyS2 raw 115200
cd /out || exit
sh -e /script </dev/null >/dev/ttyS1 2>&1
echo $? >.status
# Leftovers would slow the way out, or write to the files as they are packed.
[ -n "$DISK" ] || kill -9 -1
# A byte takes far longer to send than to compress.
tar -c . | gzip -1 >/dev/ttyS2
# Setting a port waits until its output has gone.
stty -F /dev/ttyS1 -opost
stty -F /dev/ttyS2 raw
busybox poweroff -f
