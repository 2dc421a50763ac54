"""Measures the total cost of the probes and the tracer's process on a busy node.

All CPUs of an icount guest share one stream of instructions, and one thread always spins, so the
guest is never idle. The tracer's cost is therefore the instructions that the workloads lose.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from guest.runner import Guest

from .icount import bpftrace_files, parse_marks, program, row, run_icount

# These are shares of the node. Direct reads need Linux 6.2, so older kernels have a higher target.
TARGETS = {"report": 0.0015, "serve": 0.0008}
TARGETS_WITHOUT_DIRECT_READS = {"report": 0.003}
WIDTH_TARGET = 1.2
SECONDS = 10  # Each of the tracer's periodic tasks runs at least once in this time.


@dataclass(frozen=True)
class Node:
    kernel: str = "6.12"
    cpus: int = 16
    groups: int = 50
    depth: int = 1
    idle: int = 0  # more groups, with a limit and no work
    sized_for: int | None = None  # The work is that of a node with this many CPUs.


def load(node: Node) -> str:
    """The groups want 60% of the CPUs, in batches of requests that exceed their limits."""
    millicores = 600 * (node.sized_for or node.cpus) / node.groups
    quota_us = max(1000, round(millicores * 150))
    above = ["/".join("abcd"[: level + 1]) for level in range(node.depth - 1)]
    prefix = f"{above[-1]}/" if above else ""
    return f"""
for group in {' '.join(above)}; do make_group $group; done
for group in $(seq {node.idle}); do mkdir $CG/idle$group; echo 50000 >$CG/idle$group/cpu.max; done
for group in $(seq {node.groups}); do
    make_group {prefix}$group {quota_us}
    start_work {prefix}$group --pattern poisson --seed $group --threads 4 --clump 8 --gap 5ms \\
        --work {quota_us // 4}us --every {round(2000 * quota_us / millicores)}us --duration 10m \\
        --tally /tmp/tally
done
"""


# These commands start each tool. The metrics are fetched once during the measurement.
TOOLS = {
    "report": "start_tracer report report --json",
    "serve": "start_tracer serve serve\n{ sleep 9; scrape metrics; } &",
    "runqlat": "runqlat >/dev/null & echo $! >/tmp/runqlat.pid",
    "bpftrace": "bpftrace /bin/throttles.bt >histograms & echo $! >/tmp/bpftrace.pid\n"
    "until grep -q first histograms; do sleep 1; done",
}


def script(node: Node, tools: list[str]) -> str:
    # `report` comes last. Its recommendations would take a minute on CPUs that are all busy.
    windows = [
        f"{TOOLS[tool]}\nwindow {tool} {SECONDS} 4\n"
        f"{'kill_work' if tool == 'report' else ''}\nstop_tracers {tool}\n"
        for tool in sorted(tools, key=lambda tool: tool == "report")
    ]
    return f"""
start_work . --tally /tmp/tally
window() {{ sleep $3; mark $1; sleep $2; mark $1; }}
window alone 1 1
{load(node)}
window nothing {SECONDS} 2
{''.join(windows)}
"""


@dataclass(frozen=True)
class Cost:
    instructions: dict[str, float]  # each tool's, in a second
    busy: float  # the groups' use, as a share of the node
    stalls: float  # stalls a second


def measure(node: Node, tools: list[str]) -> Cost:
    programs = (program("runqlat"), *bpftrace_files())
    guest = Guest(node.kernel, cpus=node.cpus, memory_mib=2048, programs=programs)
    files = run_icount(guest, script(node, tools))

    def loop_rate(window: str) -> float:
        (start, before), (end, after) = parse_marks(files[window])
        return (after - before) / (end - start)

    summary = json.loads(files["report.out"])
    assert summary["complete"], summary["lost"]
    duration, groups = summary["duration_ns"], summary["groups"]
    scale = 1e9 / loop_rate("alone")
    return Cost(
        {tool: (loop_rate("nothing") - loop_rate(tool)) * scale for tool in tools},
        sum(group["usage_ns"] for group in groups) / duration / node.cpus,
        sum(group["stalls"]["count"] for group in groups) / duration * 1e9,
    )


def table(nodes: list[Node], tools: list[str]) -> list[Cost]:
    print("Millions of instructions a second, and their share of CPUs that each run 1,000.\n")
    titles = ("kernel", "CPUs", "groups", "idle ones", "depth", "their use", "stalls a second")
    print(row(*titles, *tools, header=True))
    costs = []
    with ThreadPoolExecutor(2) as pool:
        for node, cost in zip(nodes, pool.map(lambda node: measure(node, tools), nodes)):
            costs.append(cost)
            cells = [
                f"{value / 1e6:.1f} ({value / node.cpus / 1e9:.3%})"
                for value in cost.instructions.values()
            ]
            shape = (Path(node.kernel).name, node.cpus, node.groups, node.idle, node.depth)
            print(row(*shape, f"{cost.busy:.0%}", round(cost.stalls), *cells), flush=True)
    return costs


def main(kernels: list[str]) -> bool:
    nodes = [Node(kernel) for kernel in kernels]
    return all([
        cost.instructions[tool] / node.cpus / 1e9 <= target
        for node, cost in zip(nodes, table(nodes, list(TOOLS)))
        for tool, target in (
            TARGETS_WITHOUT_DIRECT_READS if node.kernel in ("5.10", "6.1") else TARGETS
        ).items()
    ])


def width(kernels: list[str]) -> bool:
    """Gives the same work to nodes with more and more CPUs."""
    worst = 0.0
    for kernel in kernels:
        nodes = [Node(kernel, cpus, sized_for=4) for cpus in (4, 32, 64)]
        costs = table(nodes, ["report", "runqlat"])
        narrow, *wide = (cost.instructions["report"] for cost in costs)
        ratios = " and ".join(f"{cost / narrow:.2f}" for cost in wide)
        print(f"\nOn 32 and 64 CPUs, `report` costs {ratios} times as much as on 4.\n")
        worst = max(worst, max(wide) / narrow)
    return worst <= WIDTH_TARGET


def growth() -> bool:
    # A thousand groups that all stall would use nearly all the instructions that the guest has.
    nodes = [Node(groups=10), Node(groups=100), Node(groups=100, idle=900)]
    table([*nodes, Node(groups=10, cpus=2), Node(groups=100, depth=5)], ["report", "runqlat"])
    return True
