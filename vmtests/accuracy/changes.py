"""Predicts each change of a scenario from one run, and compares that with the runs after it."""

import functools
from dataclasses import dataclass
from statistics import mean
from typing import Any

from .runs import Run, find
from .scenarios import SECONDS, SEEDS, Scenario, Setting

# An error below the default goal, which is 0.1% of the time, changes no decision.
NEGLIGIBLE_STALL_NS = 0.001 * SECONDS * 1e9


@functools.cache
def measured(run: Run) -> dict[str, float]:
    """Returns the time stalled, and the client's own p99 or the time that the program took."""
    [group] = run.query("none", "live", "--interval", "1h")[-1]["groups"]
    figures = {"stalled": group["stalls"]["total_ns"]}
    if run.has_client:
        return figures | {"p99": run.latency_p99_ns}
    return figures | {"finish": run.time_to_finish_ns}


def _options(before: Setting, after: Setting, scenario: Scenario) -> list[str]:
    options = []
    if after.millicores != before.millicores:
        options += ["--limit", f"{after.millicores}m"]
    if after.period_ms != before.period_ms:
        options += ["--period", f"{after.period_ms}ms"]
    if after.burst_ms != before.burst_ms:
        options += ["--burst", f"{after.burst_ms}ms"]
    if after.threads != before.threads:
        options += ["--threads", str(after.threads or scenario.threads)]
    return options


@dataclass(frozen=True)
class Comparison:
    """One figure of one change. Each list has an entry for each seed."""

    figure: str
    before: list[float]
    real: list[float]
    predicted: list[float]
    ranges: list[tuple[float, float]]

    @property
    def is_accurate(self) -> bool:
        real, predicted = mean(self.real), mean(self.predicted)
        if self.figure == "stalled":
            return abs(predicted - real) <= max(0.25 * real, NEGLIGIBLE_STALL_NS)
        if self.figure == "p99":
            return real / 1.5 <= predicted <= real * 1.5
        return abs(predicted - real) <= 0.15 * real

    @property
    def directions(self) -> list[bool]:
        """Says for each seed whether the direction is right, if the change exceeds the spread."""
        change = mean(self.real) - mean(self.before)
        if abs(change) <= max(max(runs) - min(runs) for runs in (self.before, self.real)):
            return []
        return [(guess - start) * change > 0 for guess, start in zip(self.predicted, self.before)]

    @property
    def in_range(self) -> list[bool]:
        """Checks each range against the run with the same seed, and so with the same requests."""
        return [low <= real <= high for (low, high), real in zip(self.ranges, self.real)]

    @property
    def others_in_range(self) -> list[bool]:
        """Checks each range against the runs with the other seeds, whose requests it never saw."""
        return [
            low <= real <= high
            for own, (low, high) in enumerate(self.ranges)
            for seed, real in enumerate(self.real) if seed != own
        ]

    @property
    def widths(self) -> list[float]:
        """Returns how many times its low end each range's high end is."""
        floor = NEGLIGIBLE_STALL_NS if self.figure == "stalled" else 1
        return [max(high, floor) / max(low, floor) for low, high in self.ranges]


@dataclass(frozen=True)
class Change:
    scenario: Scenario
    source: str
    before: Setting
    after: Setting
    comparisons: list[Comparison]
    close_replays: list[bool]


def _predicted(line: Any, figure: str) -> tuple[float, tuple[float, float]]:
    group = line["groups"][0]
    value, key = {
        "stalled": (group["stalls"]["total_ns"], "stalled_ns"),
        "p99": (group.get("latency", {}).get("p99_ns"), "latency_p99_ns"),
        "finish": (line["time_to_finish_ns"], "time_to_finish_ns"),
    }[figure]
    low, high = line["range"][key] or (0, 0)
    return value or 0, (low, high)


def compare(scenario: Scenario, source: str, before: Setting, after: Setting) -> Change:
    starts = [find(scenario, before, seed) for seed in SEEDS]
    ends = [measured(find(scenario, after, seed)) for seed in SEEDS]
    options = _options(before, after, scenario)
    lines = [run.query(source, "whatif", *options)[0] for run in starts]
    comparisons = []
    for figure in ends[0]:
        values, ranges = zip(*(_predicted(line, figure) for line in lines))
        earlier = [measured(run)[figure] for run in starts]
        real = [figures[figure] for figures in ends]
        comparisons.append(Comparison(figure, earlier, real, list(values), list(ranges)))
    close = [line["check"]["close"] for line in lines]
    return Change(scenario, source, before, after, comparisons, close)
