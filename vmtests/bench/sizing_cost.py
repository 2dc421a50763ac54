"""Measures what --sizing adds to the cost of `serve`, on the busy node of node.py."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.runner import Guest

from .icount import parse_marks, row, run_icount
from .node import SECONDS, Node, load

TARGET = 1.5
# These groups have the same work, but they are containers with no limit.
WITHOUT_LIMITS = """
make_group docker
echo +cpu >$CG/docker/cgroup.subtree_control
make_group() { mkdir $CG/docker/$(printf %064d $1); }
start_work() {
    local group=docker/$(printf %064d $1)
    shift
    workload --cgroup $CG/$group "$@" >/dev/null &
}
"""


def measure(node: Node, has_limits: bool) -> tuple[float, float, float]:
    """Returns the instructions a second without and with --sizing, and the switches a second."""
    windows = "".join(
        f"start_tracer {name} serve {option}\n{{ sleep 9; scrape {name}.metrics; }} &\n"
        f"window {name} {SECONDS} 4\nstop_tracers {name}\n"
        for name, option in (("plain", ""), ("sizing", "--sizing"))
    )
    files = run_icount(Guest(node.kernel, cpus=node.cpus, memory_mib=2048), f"""
start_work . --tally /tmp/tally
switches() {{ awk '/^ctxt/ {{ print $2 }}' /proc/stat >>$1.switches; }}
window() {{ sleep $3; switches $1; mark $1; sleep $2; mark $1; switches $1; }}
window alone 1 1
{'' if has_limits else WITHOUT_LIMITS}
{load(node)}
window nothing {SECONDS} 2
{windows}
""")
    assert files["sizing.metrics"].count(b"\nthrottlescope_sizing_info{") == node.groups
    assert b'lost_total{what="events"} 0\n' in files["sizing.metrics"]

    def loop_rate(window: str) -> float:
        (start, before), (end, after) = parse_marks(files[window])
        return (after - before) / (end - start)

    plain, sizing = (
        (loop_rate("nothing") - loop_rate(name)) * 1e9 / loop_rate("alone")
        for name in ("plain", "sizing")
    )
    first, last = map(int, files["sizing.switches"].split())
    return plain, sizing, (last - first) / SECONDS


def main(kernels: list[str]) -> bool:
    print("Millions of instructions a second, for 50 groups on 16 CPUs.\n")
    print(row("kernel", "limits", "switches a second", "serve", "serve --sizing", "times as much",
              "added for each group", header=True))
    cases = [*((Node(kernel), True) for kernel in kernels), (Node(), False)]
    worst = 0.0
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda case: measure(*case), cases)
        for (node, has_limits), (plain, sizing, switches) in zip(cases, results):
            worst = max(worst, sizing / plain if has_limits else 0)
            print(row(
                Path(node.kernel).name, "yes" if has_limits else "none", round(switches),
                f"{plain / 1e6:.1f}", f"{sizing / 1e6:.1f}",
                f"{sizing / plain:.2f}" if has_limits else "",
                f"{(sizing - plain) / node.groups / 1e6:.2f}",
            ), flush=True)
    return worst <= TARGET
