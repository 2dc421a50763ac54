"""Counts the instructions that throttlescope and other tools add to a context switch."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.initramfs import BUILD
from guest.built_kernels import CLANG
from guest.runner import Guest

from .icount import program, row, run_icount

ROUNDS = 70_000  # about a second
TARGETS = {"free": 0.12, "limited": 0.5}
CLANG_TARGETS = {"free": 0.15, "limited": 0.6}

# The limits are above what one CPU can use, so slices are granted and nothing is throttled.
SETTING = f"""
make_group free
make_group limited 200000
make_group pod 200000
make_group pod/app 200000
for group in a a/b a/b/c a/b/c/d; do make_group $group; done
make_group a/b/c/d/deep 200000
measure() {{
    for group in free limited pod/app a/b/c/d/deep; do
        work $group --pattern pingpong --cpus 0 --rounds {ROUNDS} >$1.${{group##*/}}
    done
}}
trace() {{
    start_tracer $1 --attach $1
    sleep 105 # The tracer inspects the processes of a new group for this long.
    measure $1
    stop_tracers $1
}}
measure nothing
"""

PEERS = """
trace fentry
trace kprobe
for peer in runqlat runqslower empty_hook; do
    $peer >/dev/null &
    sleep 5
    measure $peer
    kill $!
    sleep 1
done
"""

STALL_ROUNDS = 20_000  # These must fit in one period.
# One slice is the whole quota. CPU 0 takes it, so a thread on CPU 1 is throttled all the time.
STALL = f"""
echo 2000000 >/proc/sys/kernel/sched_cfs_bandwidth_slice_us
make_group stalled 2000000 1000000
measure() {{
    work stalled --duration 1ms >/dev/null
    wait_for_next_period stalled
    workload --cgroup $CG/stalled --pattern pingpong --cpus 0 --rounds {STALL_ROUNDS} >$1.stalled &
    local players=$!
    pause 0.01
    taskset 2 workload --cgroup $CG/stalled --duration 1ms >$1.waiter &
    wait $players $!
    sleep 3
}}
measure nothing
start_tracer report report --json
sleep 105 # The tracer inspects the processes of a new group for this long.
measure report
stop_tracers report
runqlat >/dev/null &
sleep 5
measure runqlat
"""

# This takes the tool that was attached and the group, and returns the added instructions.
Added = Callable[[str, str], float]


def measure(guest: Guest, script: str, rounds: int = ROUNDS) -> Added:
    files = run_icount(guest, script)

    def per_switch(attached: str, group: str) -> float:
        server = json.loads(files[f"{attached}.{group}"])["threads"][0]
        return float(server["end_ns"] - server["start_ns"]) / (2 * rounds)

    return lambda attached, group: per_switch(attached, group) - per_switch("nothing", group)


def main(kernels: list[str]) -> bool:
    print("Instructions added to a context switch, and as a share of what runqlat adds.\n")
    peers = {"empty_hook": "an empty hook", "runqslower": "runqslower", "runqlat": "runqlat"}
    titles = ("no limit", "under a limit", "under two", "under one, with kprobes")
    print(row("kernel", *peers.values(), *titles, header=True))
    meets_targets = True
    programs = (program("runqlat"), program("runqslower"), BUILD / "empty_hook")
    with ThreadPoolExecutor(2) as pool:
        guests = [Guest(kernel, cpus=1, programs=programs) for kernel in kernels]
        for guest, added in zip(guests, pool.map(measure, guests, [SETTING + PEERS] * len(guests))):
            shares = {group: added("fentry", group) / added("runqlat", group) for group in TARGETS}
            targets = CLANG_TARGETS if guest.kernel == CLANG else TARGETS
            meets_targets &= all(shares[group] <= targets[group] for group in targets)
            cells: list[str | float] = [
                *(round(added(peer, "free")) for peer in peers),
                *(f"{added('fentry', group):.0f} ({shares[group]:.3f}×)" for group in TARGETS),
                round(added("fentry", "app")),
                round(added("kprobe", "limited")),
            ]
            print(row(Path(guest.kernel).name, *cells), flush=True)
    return meets_targets


def in_stall(kernels: list[str]) -> bool:
    def on_kernel(kernel: str) -> Added:
        guest = Guest(kernel, cpus=2, programs=(program("runqlat"),))
        return measure(guest, STALL, STALL_ROUNDS)

    print("Instructions added to a context switch while another CPU of the group is throttled.\n")
    print(row("kernel", "throttlescope", "runqlat", header=True))
    with ThreadPoolExecutor(2) as pool:
        for kernel, added in zip(kernels, pool.map(on_kernel, kernels)):
            ours, peer = added("report", "stalled"), added("runqlat", "stalled")
            cell = f"{ours:.0f} ({ours / peer:.2f}×)"
            print(row(Path(kernel).name, cell, round(peer)), flush=True)
    return True


def growth() -> bool:
    def on_node(cpus: int, groups: int) -> Added:
        others = (
            f"seq 5 {groups} | while read -r n; do mkdir $CG/$n; echo 50000 >$CG/$n/cpu.max; done"
        )
        return measure(Guest("6.12", cpus=cpus, memory_mib=1024), f"{others}{SETTING}trace fentry")

    print("Instructions added to a context switch on Linux 6.12. The other groups are idle.\n")
    print(row("CPUs", "groups", "no limit", "under a limit", "five levels down", header=True))
    shapes = [(2, 10), (2, 100), (2, 1000), (16, 10)]
    with ThreadPoolExecutor(2) as pool:
        for shape, added in zip(shapes, pool.map(lambda shape: on_node(*shape), shapes)):
            cells = [round(added("fentry", group)) for group in ("free", "limited", "deep")]
            print(row(*shape, *cells), flush=True)
    return True
