"""Mixes faults at random for a while, and then holds every group against its cpu.stat."""

import argparse
import json
import random
import sys
from pathlib import Path

from guest.cli import BROKEN_GUEST
from guest.debian import Unavailable
from guest.runner import BrokenGuest, Guest, Result, run

CPUS = 4
LEAVES = ["a", "b", "c", "pod/x", "pod/y", "/".join(["deep"] * 10)]
GROUPS = ["a", "b", "c", "pod", "pod/x", "pod/y", *("/".join(["deep"] * n) for n in range(1, 11))]
PATTERNS = [
    "--pattern spin",
    "--pattern sleepy --work 300us --every 3ms",
    "--pattern poisson --work 8ms --clump 4 --every 150ms",
]
LIMITS = ["max", "5000", "20000", "60000", "150000", "1000 5000", "5000 10000", "100000 1000000"]

# A fault may come to nothing, as when its process has just exited. Counters are saved under the
# group's id, since paths are used again.
PREAMBLE = """
any_process() { shuf -n 1 $CG/$1/cgroup.procs; }
empty() {
    while [ -n "$(cat $CG/$1/cgroup.procs)" ]; do
        kill -9 $(cat $CG/$1/cgroup.procs) || true
        sleep 0.05
    done
}
save() { cpu_stat $1 >$(stat -c %i $CG/$1).stat; }
# A period is at most a second, and the timer stops after two idle ones.
settle() { sleep 3; wait_until_idle "$@"; }
start_tracer soak report --json --ring-size 64M
"""


def fault(rng: random.Random) -> str:
    group, leaf, other = rng.choice(GROUPS), rng.choice(LEAVES), rng.choice(LEAVES)
    pause = f"sleep {rng.uniform(0.01, 0.3):.2f}"
    work = f"{rng.choice(PATTERNS)} --threads {rng.randint(1, 5)} --seed {rng.randrange(999)}"
    online = f"/sys/devices/system/cpu/cpu{rng.randint(2, CPUS - 1)}/online"
    policy = rng.choice(["--other", "--batch", "--idle"])
    weighted = {
        f"start_work {leaf} {work} --duration {rng.randint(1, 4)}s": 8,
        f"set_limit {group} {rng.choice(LIMITS)}": 8,
        pause: 16,
        f"any_process {leaf} >$CG/{other}/cgroup.procs": 4,
        f"kill -9 $(any_process {leaf})": 2,
        f"pid=$(any_process {leaf}); /bin/chrt -f -p 1 $pid; sleep 0.02;"
        f" /bin/chrt {policy} -p 0 $pid": 2,
        f"echo 1 >$CG/{leaf}/cgroup.freeze; {pause}; echo 0 >$CG/{leaf}/cgroup.freeze": 2,
        f"echo 0 >{online}; {pause}; echo 1 >{online}": 1,
        f"work . --pattern sleepy --work 1us --every 9ms --duration 300ms"
        f" --rewrite $CG/{leaf}/cpu.max >/dev/null": 1,
        f"set_limit c 1000 1000; {pause}; set_limit c 20000": 1,
        f"(echo 0 >$CG/{leaf}/cgroup.procs; for n in $(seq 30); do (:) & done; wait) &\n:": 1,
        f"make_group brief 5000; start_work brief --threads 3; {pause}; empty brief;"
        " rmdir $CG/brief": 1,
        "empty a; settle a; save a; rmdir $CG/a; make_group a 20000": 0.2,
        f"signal_tracer soak STOP; sleep {rng.choice([1, 1, 10])}; signal_tracer soak CONT": 0.3,
        "throttlescope events --json --duration 2s | head -c 1 >/dev/null": 0.1,
        f"date -s @$(($(date +%s) + {rng.randint(-5000, 5000)})) >/dev/null": 0.3,
    }
    return rng.choices(list(weighted), list(weighted.values()))[0]


def script(seed: int, seconds: float) -> str:
    rng = random.Random(seed)
    everything = " ".join(GROUPS)
    lines = [PREAMBLE, *(f"make_group {group} {rng.choice(LIMITS[1:5])}" for group in GROUPS)]
    # More than there is time for, so that a seed means the same faults on any host.
    lines += ["clock() { read -r now _ </proc/uptime; now=${now%.*}; }", "clock"]
    lines += [f"end=$((now + {seconds:.0f}))"]
    for _ in range(round(seconds * 3)):
        faults = (f"{{ {fault(rng)}; }} 2>/dev/null || true" for _ in range(10))
        lines += ["if [ $now -lt $end ]; then", *faults, "clock", "fi"]
    lines += [f"for group in {' '.join(LEAVES)}; do empty $group 2>/dev/null; done"]
    lines += [f"settle {everything}", "stop_tracers soak"]
    return "\n".join([*lines, f"for group in {everything}; do save $group; done"])


def guest_for(kernel: str, seconds: float) -> Guest:
    programs = (Path("/usr/bin/chrt"),)
    return Guest(
        kernel, CPUS, parallel=True, memory_mib=1024, programs=programs, timeout_s=seconds + 900
    )


def find_problems(result: Result) -> tuple[int, list[str]]:
    """How many periods were held against the kernel's, and all that was wrong."""
    if result.status != 0 or result.files["soak.status"].strip() != b"0":
        return 0, [f"the script or the tracer failed: {result.output[-2000:]}"]
    summary = json.loads(result.files["soak.out"])
    problems = [] if summary["complete"] else [f"it lost {summary['lost']}"]
    groups = {group["id"]: group for group in summary["groups"]}
    periods = 0
    for name, contents in result.files.items():
        if not name.endswith(".stat"):
            continue
        words = contents.decode().split()
        kernel = dict(zip(words[::2], map(int, words[1::2])))
        group = groups[int(name.removesuffix(".stat"))]
        periods += group["periods"]
        kernel_us = group["throttles"]["kernel_ns"] // 1000
        traced = (group["periods"], group["throttled_periods"], kernel_us)
        expected = (kernel["nr_periods"], kernel["nr_throttled"], kernel["throttled_usec"])
        if traced != expected:
            problems.append(f"{group['path']} has {traced}, and its cpu.stat {expected}")
        if group["stalls"]["total_ns"] > summary["duration_ns"]:
            problems.append(f"{group['path']} stalled for longer than the trace")
        end = summary["start_ns"] + summary["duration_ns"]
        if any(stall["end_ns"] == end for stall in group["worst_stalls"]):
            problems.append(f"{group['path']} has a stall that never ended")
    return periods, problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="vmtests/soak", description=__doc__)
    parser.add_argument("--kernel", default="6.12", help="an image or a series (%(default)s)")
    parser.add_argument("--minutes", type=float, default=20, help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="(any)")
    options = parser.parse_args()
    print(f"Soaking {options.kernel} for {options.minutes:g} min, with seed {options.seed}.")
    seconds = options.minutes * 60
    try:
        result = run(guest_for(options.kernel, seconds), script(options.seed, seconds))
    except (Unavailable, BrokenGuest) as error:
        print(f"vmtests/soak: {error}", file=sys.stderr)
        return BROKEN_GUEST
    periods, problems = find_problems(result)
    print("\n".join(problems) or f"All groups equal cpu.stat, over {periods:,} periods.")
    if problems:
        print(result.keep(f"{options.kernel}-soak"), file=sys.stderr)
    return 1 if problems else 0
