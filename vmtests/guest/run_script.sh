#!/bin/busybox sh
# shellcheck shell=dash
# Runs the script, and powers off. The first serial port carries the kernel's log, the second the
# script's output, and the third the files that the script wrote to /out.

stty -F /dev/ttyS1 -opost 115200
stty -F /dev/ttyS2 raw 115200
cd /out || exit
sh -e /script </dev/null >/dev/ttyS1 2>&1
echo $? >.status
# Processes that still run would slow the shutdown, or write to the files while tar reads them.
[ -n "$DISK" ] || kill -9 -1
# A byte takes far longer to send than to compress.
tar -c . | gzip -1 >/dev/ttyS2
# stty waits until the port has sent all its output.
stty -F /dev/ttyS1 -opost
stty -F /dev/ttyS2 raw
busybox poweroff -f
