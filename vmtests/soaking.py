"""Injects random faults for a while, and then compares every group with its cpu.stat."""

import argparse
import json
import random
import sys
from collections import Counter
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

FUNCTIONS = (Path(__file__).parent / "soak_faults.sh").read_text()


def weighted_faults(rng: random.Random) -> dict[str, float]:
    """Returns one fault of each kind, with random arguments, and how likely each should be."""
    group, leaf, other = rng.choice(GROUPS), rng.choice(LEAVES), rng.choice(LEAVES)
    seconds = f"{rng.uniform(0.01, 0.3):.2f}"
    work = f"{rng.choice(PATTERNS)} --threads {rng.randint(1, 5)} --seed {rng.randrange(999)}"
    cpu = rng.randint(2, CPUS - 1)
    policy = rng.choice(["--other", "--batch", "--idle"])
    return {
        f"start_workload {leaf} {work} --duration {rng.randint(1, 4)}s": 8,
        f"set_limit {group} {rng.choice(LIMITS)}": 8,
        f"sleep {seconds}": 16,
        f"move_process {leaf} {other}": 4,
        f"kill_process {leaf}": 2,
        f"change_policy {leaf} {policy}": 2,
        f"freeze_group {leaf} {seconds}": 2,
        f"unplug_cpu {cpu} {seconds}": 1,
        f"rewrite_limit {leaf}": 1,
        f"shorten_period {seconds}": 1,
        f"fork_many {leaf}": 1,
        f"make_brief_group {seconds}": 1,
        "recreate_group": 0.2,
        f"stop_tracer {rng.choice([1, 1, 10])}": 0.3,
        "close_pipe": 0.1,
        f"step_clock {rng.randint(-5000, 5000)}": 0.3,
    }


KINDS = [fault.split()[0] for fault in weighted_faults(random.Random(0))]


def random_fault(rng: random.Random) -> str:
    faults = weighted_faults(rng)
    return rng.choices(list(faults), list(faults.values()))[0]


def each_kind_once(rng: random.Random) -> list[str]:
    """Returns faults that cover every kind, which a short random run would not do."""
    faults = []
    for fault in weighted_faults(rng):
        kind, *arguments = fault.split()
        if kind in ("move_process", "kill_process", "change_policy"):
            faults.append(f"start_workload {arguments[0]} --duration 1h")
        faults.append(fault)
    return faults


def script(seed: int, seconds: float) -> str:
    rng = random.Random(seed)
    groups = " ".join(GROUPS)
    kill_all = f"for group in {' '.join(LEAVES)}; do kill_all_in $group; done"
    lines = [FUNCTIONS, "start_tracer soak report --json --ring-size 64M"]
    lines += [f"make_group {group} {rng.choice(LIMITS[1:5])}" for group in GROUPS]
    lines += [f"inject {fault}" for fault in each_kind_once(random.Random(seed))]
    lines += [kill_all, "clock() { read -r now _ </proc/uptime; now=${now%.*}; }", "clock"]
    lines += [f"end=$((now + {seconds:.0f}))"]
    # There are more faults than there is time for, so a seed gives the same faults on any host.
    for _ in range(round(seconds * 3)):
        faults = (f"inject {random_fault(rng)}" for _ in range(10))
        lines += ["if [ $now -lt $end ]; then", *faults, "clock", "fi"]
    lines += [kill_all, f"wait_for_timers_to_stop {groups}", "stop_tracers soak"]
    return "\n".join([*lines, f"for group in {groups}; do save_counters_by_id $group; done"])


def guest_for(kernel: str, seconds: float) -> Guest:
    programs = (Path("/usr/bin/chrt"),)
    return Guest(
        kernel, CPUS, parallel=True, memory_mib=1024, programs=programs, timeout_s=seconds + 900
    )


def injection_problems(log: str) -> list[str]:
    """Returns a sentence for each fault that failed, and for each kind that was never injected."""
    entries = [line.split(" ", 1) for line in log.splitlines()]
    injected = Counter(kind for kind, outcome in entries if outcome == "injected")
    return [
        *(f"{kind} {outcome}" for kind, outcome in entries if outcome.startswith("failed")),
        *(f"{kind} was never injected" for kind in KINDS if not injected[kind]),
    ]


def find_problems(result: Result) -> tuple[int, list[str]]:
    """Returns how many periods were compared with cpu.stat, and a sentence for each problem."""
    if result.status != 0 or result.files["soak.status"].strip() != b"0":
        return 0, [f"the script or the tracer failed: {result.output[-2000:]}"]
    summary = json.loads(result.files["soak.out"])
    problems = injection_problems(result.files["faults.log"].decode())
    if not summary["complete"]:
        problems.append(f"the trace is incomplete: the tracer lost {summary['lost']}")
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
            problems.append(
                f"{group['path']} has (periods, throttled periods, throttled microseconds) of"
                f" {traced} in the trace, but {expected} in cpu.stat"
            )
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
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="(random)")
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
