"""Compares the time to the first event, and peak memory with 100 groups, with bpftrace."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.runner import Guest

from .icount import bpftrace_files, parse_figures, parse_marks, peak_mib, row, run_icount

TIME_TARGET = 0.5
MEMORY_TARGET = 0.25

# One group stalls every 20 ms, so the first event comes soon. The group uses 5% of the CPU.
SCRIPT = r"""
make_group app 1000 20000
start_work app
first_line() {
    mark $1.marks
    sh -c 'echo $$ >/tmp/pid; exec "$@"' - $2 2>$1.err |
        { read -r _ && mark $1.marks; cat >/dev/null; } &
    until [ "$(wc -l <$1.marks)" = 2 ]; do kill -0 $! || { cat $1.err; exit 1; }; sleep 1; done
}
first_line ours 'throttlescope events'
kill $(cat /tmp/pid)
sleep 1
first_line peer 'bpftrace -q -B none /bin/throttles.bt'
peer=$(cat /tmp/pid)

for group in $(seq 99); do
    make_group $group 2000
    start_work $group --pattern poisson --seed $group --threads 4 --clump 4 --work 1ms --every 2s \
        --duration 1m
done
start_tracer live
sleep 12
memory_of $(cat /tmp/live.pid) >ours.memory
memory_of $peer >peer.memory
"""


def measure(kernel: str) -> list[float]:
    programs = bpftrace_files()
    files = run_icount(Guest(kernel, cpus=2, memory_mib=2048, programs=programs), SCRIPT)
    marks = [parse_marks(files[f"{tool}.marks"]) for tool in ("ours", "peer")]
    return [(end[0] - start[0]) / 1e6 for start, end in marks] + [
        peak_mib(parse_figures(files[f"{tool}.memory"])) for tool in ("ours", "peer")
    ]


def main(kernels: list[str]) -> bool:
    print("Milliseconds at an instruction a nanosecond, and MiB with the BPF maps.\n")
    print(row("kernel", "to the first event", "bpftrace", "peak memory", "bpftrace", header=True))
    worst = 0.0
    with ThreadPoolExecutor(2) as pool:
        for kernel, (ms, peer_ms, mib, peer_mib) in zip(kernels, pool.map(measure, kernels)):
            worst = max(worst, ms / peer_ms / TIME_TARGET, mib / peer_mib / MEMORY_TARGET)
            start, memory = f"{ms:.0f} ({ms / peer_ms:.2f}×)", f"{mib:.1f} ({mib / peer_mib:.2f}×)"
            print(row(Path(kernel).name, start, round(peer_ms), memory, peer_mib), flush=True)
    return worst <= 1
