"""Applies the recommended limits of a scenario, and checks whether they meet the default goal."""

from dataclasses import dataclass

from .changes import measured
from .runs import SOURCES, find, record
from .scenarios import SECONDS, SEEDS, Scenario, Setting

GOAL = 0.001
MAX_EXCESS = 1.3


@dataclass(frozen=True)
class Applied:
    scenario: Scenario
    source: str
    millicores: int | None  # None means that the limit was removed.
    stalled_shares: list[float]  # There is one for each seed.
    # It says whether a limit MAX_EXCESS times smaller meets the goal with every seed too.
    is_excessive: bool | None

    @property
    def meets_goal(self) -> list[bool]:
        return [share < GOAL for share in self.stalled_shares]


def _stalled_shares(scenario: Scenario, millicores: int | None) -> list[float]:
    if millicores is None:
        return [0 for _ in SEEDS]
    runs = [measured(find(scenario, Setting(millicores), seed)) for seed in SEEDS]
    return [run["stalled"] / run.get("finish", SECONDS * 1e9) for run in runs]


def _recommended(scenario: Scenario, source: str, seed: int) -> int | None:
    [summary] = find(scenario, scenario.base, seed).query(source, "report")
    millicores: int | None = summary["groups"][0]["recommendation"]["limit_millicores"]
    return millicores


def apply_recommendations(scenario: Scenario) -> list[Applied]:
    """Each source of requests gets the trace of another seed. Each limit runs with every seed."""
    sources = SOURCES if scenario.load else ("none",)
    limits = {source: _recommended(scenario, source, seed) for source, seed in zip(sources, SEEDS)}
    record(scenario, [Setting(limit) for limit in limits.values() if limit])

    def is_excessive(limit: int | None) -> bool:
        smaller = int((limit or 4000) / MAX_EXCESS)
        # One run less is needed if a limit that is no smaller has already missed the goal.
        plain = [one.millicores for one in scenario.settings if one == Setting(one.millicores)]
        for other in sorted(filter(None, [*plain, *limits.values(), *tried])):
            if other >= smaller and max(_stalled_shares(scenario, other)) >= GOAL:
                return False
        record(scenario, [Setting(smaller)])
        tried.append(smaller)
        return max(_stalled_shares(scenario, smaller)) < GOAL

    tried: list[int] = []
    largest_first = sorted(limits.items(), key=lambda one: -(one[1] or 4000))
    return [
        Applied(
            scenario, source, limit, _stalled_shares(scenario, limit),
            is_excessive(limit) if source != "none" else None,
        )
        for source, limit in largest_first
    ]
