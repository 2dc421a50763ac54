"""Compares the limits of `rightsize` with those of other tools. Each tool sees the first half of a
workload's time, and its limit is judged on the second half."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from accuracy.runs import find, record
from accuracy.scenarios import SCENARIOS, Scenario, Setting
from accuracy.shadows import sized_runs, split_scrapes
from fleet.containers import START
from fleet.peers import PEERS
from fleet.server import running, series_in
from guest.initramfs import BUILD

from .icount import row
from .timing import THROTTLESCOPE

OURS = "rightsize"
GOAL = 0.001
TARGET_SHARE, TARGET_CORES = 0.95, 1.25
# The margin of rightsize was chosen with other numbers than these.
SIMULATED = range(1000, 1120)
SECOND_SEED = 2


@dataclass(frozen=True)
class Result:
    kind: str
    todays_limit: int | None
    limits: dict[str, int]  # These are millicores, by tool.
    stalled: dict[str, float]
    best: int


def limits_from(scrapes: list[tuple[float, str]], load_s: float | None = None) -> dict[str, int]:
    """Returns each tool's limit. Ours is read from a real Prometheus. If the load lasted only
    `load_s`, the idle time around it does not lower the usage that the other tools see."""
    series = series_in((START + time, text) for time, text in scrapes)
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as server:
        server.write(series)
        answer = subprocess.check_output([
            THROTTLESCOPE, "rightsize", "--prometheus", server.url, "--add-limits", "--json",
            "--min-data=1s", f"--window={scrapes[-1][0] - scrapes[0][0] + 2:.0f}s",
            f"--to={START + scrapes[-1][0] + 1:.0f}",
        ])
    [used] = [one for one in series if one.labels["__name__"].endswith("cpu_usage_seconds_total")]
    usage = list(zip(used.times, used.values))
    if load_s:
        usage = [(0, usage[0][1]), (load_s, usage[-1][1])]
    ours = json.loads(answer)["recommendation"]["limit_millicores"]
    return {OURS: ours} | {name: limit_for(usage) for name, limit_for in PEERS.items()}


def simulated(number: int) -> Result:
    program = [str(BUILD / "simulated_workload"), str(number)]
    text = subprocess.check_output([*program, "scrapes"], text=True)
    [(kind, limit)] = re.findall(r"\A# (.*), (\d+)", text)
    limits = limits_from(split_scrapes(text))
    *shares, best = subprocess.check_output([*program, "judge", *map(str, limits.values())]).split()
    return Result(
        kind, int(limit) or None, limits, dict(zip(limits, map(float, shares))), int(best)
    )


def real(scenario: Scenario) -> list[Result]:
    """The first half has no limit, or one that hurts. The second is a run with other requests."""
    runs = sized_runs(scenario)
    lowest = min(limit for limit in runs if limit)
    found = {
        today: limits_from(runs[today].scrapes(), runs[today].length_s if scenario.load else None)
        for today in (None, lowest)
    }

    def stalled(millicores: int) -> float:
        record(scenario, [Setting(millicores)], (SECOND_SEED,))
        [report] = find(scenario, Setting(millicores), SECOND_SEED).query("none", "report")
        return float(max((group["stalled_share"] for group in report["groups"]), default=0))

    tried = sorted({limit for limits in found.values() for limit in limits.values()})
    record(scenario, [Setting(limit) for limit in tried], (SECOND_SEED,))
    shares = {limit: stalled(limit) for limit in tried}
    meets = min((limit for limit in tried if shares[limit] < GOAL), default=4400)
    misses = max((limit for limit in tried if limit < meets), default=10)
    while meets > 1.05 * misses:
        middle = round((meets * misses) ** 0.5)
        meets, misses = (middle, misses) if stalled(middle) < GOAL else (meets, middle)
    return [
        Result(scenario.name, today, limits, {tool: shares[limits[tool]] for tool in limits}, meets)
        for today, limits in found.items()
    ]


def figures(results: list[Result], tool: str) -> tuple[float, float]:
    """Returns the share that meet the goal, and the cores as a multiple of the best."""
    met = sum(one.stalled[tool] < GOAL for one in results) / len(results)
    return met, sum(one.limits[tool] for one in results) / sum(one.best for one in results)


def show(title: str, results: list[Result]) -> bool:
    print(f"\n{title}. The best limits in hindsight add up to "
          f"{sum(one.best for one in results) / 1000:.1f} cores.\n")
    print(
        row("tool", "meet the goal", "cores", "times the best", "median time stalled", header=True)
    )
    for tool in results[0].limits:
        met, cores = figures(results, tool)
        median = sorted(one.stalled[tool] for one in results)[len(results) // 2]
        print(
            row(
                tool,
                f"{round(met * len(results))} of {len(results)} ({met:.0%})",
                f"{sum(one.limits[tool] for one in results) / 1000:.1f}",
                f"{cores:.2f}",
                f"{median:.2%}",
            )
        )
    parts: dict[str, Callable[[Result], bool]] = {
        "had no limit": lambda one: one.todays_limit is None,
        "had too low a limit": lambda one: 0 < (one.todays_limit or 0) < one.best,
        "had enough": lambda one: (one.todays_limit or 0) >= one.best,
    }
    print(
        "\n" + row("rightsize, for the workloads", "meet the goal", "times the best", header=True)
    )
    groups = {name: list(filter(test, results)) for name, test in parts.items()}
    groups |= {one.kind: [other for other in results if other.kind == one.kind] for one in results}
    for name, group in groups.items():
        if group:
            met, cores = figures(group, OURS)
            print(
                row(name, f"{round(met * len(group))} of {len(group)}", f"{cores:.2f}"), flush=True
            )
    met, cores = figures(results, OURS)
    return met >= TARGET_SHARE and cores <= TARGET_CORES


def on_simulated() -> bool:
    with ThreadPoolExecutor(2) as pool:
        return show("Simulated workloads", list(pool.map(simulated, SIMULATED)))


def on_real(names: list[str]) -> bool:
    scenarios = [one for one in SCENARIOS if not names or one.name in names]
    with ThreadPoolExecutor(2) as pool:
        return show("Real programs", [one for pair in pool.map(real, scenarios) for one in pair])
