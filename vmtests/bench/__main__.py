"""Compares throttlescope's cost with other tools. Fails if a figure misses its target."""

import argparse
import sys
from collections.abc import Callable

from accuracy.scenarios import SCENARIOS
from guest.debian import Unavailable
from guest.built_kernels import CLANG
from guest.kernels import MATRIX
from guest.runner import BrokenGuest

from . import (
    fleet, limits, longest_run, node, page, peers, predict, reader, request_log, requests, serve,
    shadows, sizing_cost, stacks, start, starved, switch, symbols, trace,
)
from .icount import KERNELS


def main() -> int:
    benchmarks: dict[str, Callable[[], bool]] = {
        "switch": lambda: switch.main(options.kernel or [*MATRIX, CLANG]),
        "switch-in-stall": lambda: switch.in_stall(options.kernel or KERNELS),
        "switch-growth": switch.growth,
        "requests": lambda: requests.main(options.kernel or ["6.12"]),
        "stacks": lambda: stacks.cost(options.kernel or KERNELS),
        "stacks-size": stacks.trace_size,
        "symbols": symbols.main,
        "node": lambda: node.main(options.kernel or KERNELS),
        "node-width": lambda: node.width(options.kernel or ["6.12"]),
        "node-growth": node.growth,
        "reader": reader.main,
        "longest-run": lambda: longest_run.main(options.kernel or KERNELS),
        "starved": lambda: starved.main(options.kernel or KERNELS),
        "start": lambda: start.main(options.kernel or KERNELS),
        "trace": trace.main,
        "request-log": request_log.main,
        "limits": limits.main,
        "predictions": lambda: predict.accuracy(options.scenario or []),
        "shadows": lambda: shadows.main(options.scenario or []),
        "peers-simulated": peers.on_simulated,
        "peers-real": lambda: peers.on_real(options.scenario or []),
        "sizing-cost": lambda: sizing_cost.main(options.kernel or KERNELS),
        "fleet": fleet.main,
        "whatif": predict.speed,
        "page": page.main,
        "serve": serve.main,
    }
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)} (all)"
    )
    parser.add_argument(
        "--kernel", action="append", help="an image or a series; can be repeated (all)"
    )
    parser.add_argument(
        "--scenario", action="append", choices=[one.name for one in SCENARIOS],
        help="a scenario of predictions, shadows and peers-real; can be repeated (all)",
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(benchmarks):
        parser.error(f"there is no benchmark {unknown.pop()}")
    failed = []
    for name in options.names or benchmarks:
        if not benchmarks[name]():
            failed.append(name)
        print()
    if failed:
        print(f"These benchmarks missed their targets: {', '.join(failed)}")
    return 1 if failed else 0


try:
    sys.exit(main())
except (Unavailable, BrokenGuest) as error:
    sys.exit(f"scripts/bench: {error}")
