"""Measures the total cost of the probes and the tracer's process on a busy node.

All CPUs of an icount guest share one stream of instructions, and one thread always spins, so the
guest is never idle. The tracer's cost is therefore the instructions that the workloads lose.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from guest.runner import Guest

from .icount import parse_marks, program, row, run_icount

TARGET = 0.005
SECONDS = 10  # Each of the tracer's periodic tasks runs at least once in this time.


@dataclass(frozen=True)
class Node:
    kernel: str = "6.12"
    cpus: int = 16
    groups: int = 50
    depth: int = 1
    idle: int = 0  # more groups, with a limit and no work


def load(node: Node) -> str:
    """The groups want 60% of the CPUs, in batches of requests that exceed their limits."""
    millicores = 600 * node.cpus / node.groups
    quota_us = max(1000, round(millicores * 150))
    above = ["/".join("abcd"[: level + 1]) for level in range(node.depth - 1)]
    prefix = f"{above[-1]}/" if above else ""
    return f"""
for group in {' '.join(above)}; do make_group $group; done
for group in $(seq {node.idle}); do mkdir $CG/idle$group; echo 50000 >$CG/idle$group/cpu.max; done
for group in $(seq {node.groups}); do
    make_group {prefix}$group {quota_us}
    start_work {prefix}$group --pattern poisson --seed $group --threads 4 --clump 8 --gap 5ms \\
        --work {quota_us // 4}us --every {round(2000 * quota_us / millicores)}us --duration 3m \\
        --tally /tmp/tally
done
"""


def script(node: Node) -> str:
    return f"""
start_work . --tally /tmp/tally
window() {{ sleep $3; mark $1; sleep $2; mark $1; }}
window alone 1 1
{load(node)}
window nothing {SECONDS} 2
start_tracer live report --json
window ours {SECONDS} 4
stop_tracers live
runqlat >/dev/null &
window peer {SECONDS} 3
"""


@dataclass(frozen=True)
class Cost:
    ours: float  # instructions a second
    peer: float
    busy: float  # the groups' use, as a share of the node
    stalls: float  # stalls a second


def measure(node: Node) -> Cost:
    guest = Guest(node.kernel, cpus=node.cpus, memory_mib=2048, programs=(program("runqlat"),))
    files = run_icount(guest, script(node))

    def loop_rate(window: str) -> float:
        (start, before), (end, after) = parse_marks(files[window])
        return (after - before) / (end - start)

    summary = json.loads(files["live.out"])
    assert summary["complete"], summary["lost"]
    duration, groups = summary["duration_ns"], summary["groups"]
    ours, peer = (
        (loop_rate("nothing") - loop_rate(name)) / loop_rate("alone") * 1e9
        for name in ("ours", "peer")
    )
    return Cost(
        ours,
        peer,
        sum(group["usage_ns"] for group in groups) / duration / node.cpus,
        sum(group["stalls"]["count"] for group in groups) / duration * 1e9,
    )


def table(nodes: list[Node]) -> list[float]:
    print("Millions of instructions a second, and their share of CPUs that each run 1,000.\n")
    titles = ("kernel", "CPUs", "groups", "idle ones", "depth", "their use", "stalls a second")
    print(row(*titles, "throttlescope", "runqlat", header=True))
    shares = []
    with ThreadPoolExecutor(2) as pool:
        for node, cost in zip(nodes, pool.map(measure, nodes)):
            shares.append(cost.ours / node.cpus / 1e9)
            cells = [
                f"{value / 1e6:.0f} ({value / node.cpus / 1e9:.2%})"
                for value in (cost.ours, cost.peer)
            ]
            shape = (Path(node.kernel).name, node.cpus, node.groups, node.idle, node.depth)
            print(row(*shape, f"{cost.busy:.0%}", round(cost.stalls), *cells), flush=True)
    return shares


def main(kernels: list[str]) -> bool:
    return max(table([Node(kernel) for kernel in kernels])) <= TARGET


def growth() -> bool:
    # A thousand groups that all stall would use nearly all the instructions that the guest has.
    nodes = [Node(groups=10), Node(groups=100), Node(groups=100, idle=900)]
    table([*nodes, Node(groups=10, cpus=2), Node(groups=100, depth=5)])
    return True
