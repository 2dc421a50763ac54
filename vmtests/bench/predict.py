"""Measures how well predictions hold on real programs, and what they cost."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from accuracy import tables
from accuracy.changes import Change, compare
from accuracy.recommendations import Applied, apply_recommendations
from accuracy.runs import SOURCES, record
from accuracy.scenarios import SCENARIOS, Scenario

from .timing import THROTTLESCOPE, cost_of

BUSY_HOUR = "--limit 3 --rate 1000 --work 2ms --clump 20 --arrivals poisson --duration 1h"


def _check(scenario: Scenario) -> tuple[list[Change], list[Applied]]:
    print(f"Running {scenario.name}", file=sys.stderr)
    record(scenario, scenario.settings)
    sources = SOURCES if scenario.load else ("none",)
    changes = [compare(scenario, source, *pair) for source in sources for pair in scenario.changes]
    return changes, apply_recommendations(scenario)


def accuracy(names: list[str]) -> bool:
    scenarios = [one for one in SCENARIOS if not names or one.name in names]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(_check, scenarios))
    changes = [change for found, _ in results for change in found]
    applied = [one for _, found in results for one in found]
    tables.print_changes(changes)
    for title, kinds in (("Used to write the model", [False]), ("Held out", [True]),
                         ("All", [False, True])):
        if chosen := [change for change in changes if change.scenario.held_out in kinds]:
            tables.print_accuracy(f"{title}:", chosen)
    tables.print_recommendations(applied)
    missed = tables.missed_targets(changes, applied)
    for target in missed:
        print(f"Missed: {target}")
    return not missed


def speed() -> bool:
    print(f"Seconds on one host core, for the trace of: simulate {BUSY_HOUR}\n")
    print(f"{'trace':<10}{'report':>8}{'replay':>8}{'each setting':>14}{'peak MiB':>10}")
    slowest = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for name, option in (("plain", ""), ("switches", "--switches")):
            trace = Path(scratch) / name
            simulate = ["simulate", *BUSY_HOUR.split(), *option.split(), "--save", str(trace)]
            subprocess.run([str(THROTTLESCOPE), *simulate], check=True, capture_output=True)
            report = cost_of(THROTTLESCOPE, "report", trace, runs=1)
            replay = cost_of(THROTTLESCOPE, "whatif", trace, runs=1)
            three = cost_of(THROTTLESCOPE, "whatif", trace, "--limit", "2500m,3500m,4", runs=1)
            each = (three.seconds - replay.seconds) / 3
            slowest = max(slowest, each)
            print(
                f"{name:<10}{report.seconds:>8.1f}{replay.seconds:>8.1f}"
                f"{each:>14.1f}{three.peak_mib:>10.0f}"
            )
    return slowest < 5
