"""Times a whole trace of one second, beside 16 threads that share a limit of 10 millicores."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.runner import Guest

from .icount import bpftrace_files, parse_marks, row, run_icount

TARGET_S = 8

SCRIPT = r"""
make_group app 50000
make_group starved
start_work starved --threads 16
sleep 0.1
set_limit starved 1000
sleep 2
mark default
throttlescope report --cgroup app --duration 1s >/dev/null 2>default.err
mark default
mark bpftrace
bpftrace -c '/bin/sleep 1' /bin/throttles.bt >/dev/null
mark bpftrace
mark fentry
throttlescope report --cgroup app --duration 1s --attach fentry >/dev/null 2>fentry.err
mark fentry
set_limit starved max
"""
CASES = {"default": "throttlescope", "fentry": "with --attach fentry", "bpftrace": "bpftrace"}


def measure(kernel: str) -> dict[str, float]:
    programs = bpftrace_files()
    files = run_icount(Guest(kernel, cpus=4, memory_mib=2048, programs=programs), SCRIPT)
    marks = {case: parse_marks(files[case]) for case in CASES}
    return {case: (end[0] - start[0]) / 1e9 for case, (start, end) in marks.items()}


def main(kernels: list[str]) -> bool:
    print("Seconds from the start to the exit, for a trace of 1 s beside 16 starved threads.\n")
    print(row("kernel", *CASES.values(), header=True))
    worst = 0.0
    with ThreadPoolExecutor(2) as pool:
        for kernel, seconds in zip(kernels, pool.map(measure, kernels)):
            worst = max(worst, seconds["default"])
            print(row(Path(kernel).name, *seconds.values()), flush=True)
    return worst < TARGET_S
