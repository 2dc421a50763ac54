"""Finds the longest single run of a probe, on a node with many CPUs, groups and threads.

A probe runs with preemption off, so its length is a delay for whatever else needs that CPU.
"""

import bisect
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.initramfs import BUILD
from guest.runner import Guest

from .icount import bpftrace_files, program, row, run_icount

TARGET = 100_000
SHIFT = 1  # A QEMU plugin does the counting, so the clock can run faster.

# There are 500 pods with one container each, and 20,000 threads. The names are as long as those of
# Kubernetes, and the last 100 containers have one thread each. The trace covers the dumps at its
# start and end, a crowd of throttled threads, and a new limit above all the pods while they run on
# every CPU. The crowd exists only while the tools are attached, since it would make that take long.
SCRIPT = r"""
programs() { grep ' bpf_prog_' /proc/kallsyms >$1.programs; }
taskset -p 1 $$ >/dev/null # The emulator is faster while the other CPUs are idle.
make_group pods
name=$(printf %080d 0)
for pod in $(seq 500); do
    make_group pods/$name$pod
    make_group pods/$name$pod/$name
    start_work pods/$name$pod/$name --pattern poisson --threads $((pod > 400 ? 1 : 48)) \
        --every 1000s --work 1us
done
sleep 1
for pod in $(seq 500); do set_limit pods/$name$pod 50000; set_limit pods/$name$pod/$name 50000; done
runqlat >/dev/null &
sleep 3
programs runqlat
bpftrace /bin/throttles.bt >histograms &
peer=$!
make_group pods/crowd 1000
start_work pods/crowd
until grep -q first histograms; do kill -0 $peer; sleep 1; done
kill $!
programs bpftrace
start_tracer live record -o /tmp/trace --ring-size 64M
programs throttlescope
taskset -p ffffffffffffffff $$ >/dev/null
set_limit pods/crowd max
start_work pods/crowd --pattern poisson --threads 400 --clump 400 --every 99h --work 1h --cpus 1
crowd=$!
until [ "$(wc -l <$CG/pods/crowd/cgroup.threads)" -ge 400 ]; do sleep 0.1; done
sleep 0.1
set_limit pods/crowd 1000
make_group pods/wide 20000
for cpu in $(seq 0 63); do
    make_group pods/wide/$name$cpu
    workload --cgroup $CG/pods/wide/$name$cpu --cpus $cpu --duration 1h >/dev/null &
    spinners="$spinners $!"
done
sleep 0.5
set_limit pods/wide 6400000
sleep 0.3
set_limit pods 6000000
set_limit pods/wide 3000000
sleep 0.5
kill $spinners
wait $spinners || true
rmdir $CG/pods/wide/0* $CG/pods/wide
awk '{sub(/.*\//, "", $4); print "threads", $4}' /proc/loadavg >threads
signal_tracer live INT
sleep 1
kill $crowd
set_limit pods/crowd max
wait_for_tracer live
"""
TOOLS = ["runqlat", "bpftrace", "throttlescope"]  # They are loaded in this order.


def measure(kernel: str) -> dict[str, tuple[int, str]]:
    """Returns each tool's longest run, and the name of that program."""
    lookup = "grep ' error_entry$' /proc/kallsyms >symbol"
    symbol = run_icount(Guest(kernel), lookup, SHIFT)["symbol"]
    with tempfile.NamedTemporaryFile("r") as output:
        plugin = f"{BUILD}/libprogram_runs.so,interrupt={symbol.split()[0].decode()}"
        guest = Guest(
            kernel, cpus=64, memory_mib=4096, kernel_arguments="transparent_hugepage=never",
            qemu_arguments=("-plugin", f"{plugin},output={output.name}"),
            programs=(program("runqlat"), *bpftrace_files()),
        )
        files = run_icount(guest, SCRIPT, SHIFT)
        runs = [[int(word) for word in line.split()] for line in output]
    assert int(files["threads"].split()[1]) >= 20_000, files["threads"]

    owners: dict[int, tuple[str, str]] = {}
    for tool in TOOLS:
        for line in files[f"{tool}.programs"].decode().splitlines():
            address, _, name = line.split()[:3]
            owners.setdefault(int(address, 16), (tool, name.split("_", 3)[-1]))
    starts = sorted(owners)
    longest = dict.fromkeys(TOOLS, (0, ""))
    for entry, _, _, instructions in runs:
        tool, name = owners[starts[bisect.bisect_right(starts, entry) - 1]]
        longest[tool] = max(longest[tool], (instructions, name))
    return longest


def main(kernels: list[str]) -> bool:
    print("Instructions of the longest run, with 64 CPUs, 1,000 groups and 20,000 threads.\n")
    print(row("kernel", "throttlescope", "its program", "runqlat", "bpftrace", header=True))
    worst = 0
    with ThreadPoolExecutor(2) as pool:
        for kernel, longest in zip(kernels, pool.map(measure, kernels)):
            worst = max(worst, longest["throttlescope"][0])
            peers = (longest["runqlat"][0], longest["bpftrace"][0])
            print(row(Path(kernel).name, *longest["throttlescope"], *peers), flush=True)
    return worst <= TARGET
