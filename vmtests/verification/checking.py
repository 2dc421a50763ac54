"""Defines a behaviour, and checks its measured figure against its bounds."""

import inspect
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .evidence import Kernel

Bounds = tuple[float, float]
# This returns the bounds for a kernel whose tick lasts that many milliseconds.
BoundsByTick = Callable[[float], Bounds]
Measure = Callable[..., float]


@dataclass(frozen=True)
class Behaviour:
    name: str
    claim: str
    unit: str
    bounds: Bounds | BoundsByTick
    # For each kernel model that is known to differ, this holds its bounds and what it does instead.
    differences: Mapping[str, tuple[Bounds, str]]
    measure: Measure

    @property
    def scenarios(self) -> list[str]:
        """Returns the scenarios that `measure` needs, which are the names of its parameters."""
        return list(inspect.signature(self.measure).parameters)


@dataclass(frozen=True)
class Outcome:
    result: str  # "ok", "differs", "failed" or "skipped"
    figure: float | None
    detail: str = ""


BEHAVIOURS: list[Behaviour] = []


def behaviour(
    claim: str,
    unit: str,
    bounds: Bounds | BoundsByTick,
    differences: Mapping[str, tuple[Bounds, str]] = {},
) -> Callable[[Measure], Measure]:
    def add(measure: Measure) -> Measure:
        BEHAVIOURS.append(Behaviour(measure.__name__, claim, unit, bounds, differences, measure))
        return measure

    return add


def evaluate(checked: Behaviour, kernel: Kernel) -> Outcome:
    if not set(checked.scenarios) <= set(kernel.evidence):
        return Outcome("skipped", None, "this kernel lacks cgroup v1")
    try:
        figure = checked.measure(*(kernel.evidence[name] for name in checked.scenarios))
    except NotImplementedError as reason:
        return Outcome("skipped", None, str(reason))
    except (ValueError, IndexError, ZeroDivisionError, statistics.StatisticsError):
        return Outcome("failed", None, "what was to be measured never happened")
    tick_ms = kernel.evidence[checked.scenarios[0]].tick_ms
    usual = checked.bounds(tick_ms) if callable(checked.bounds) else checked.bounds
    (low, high), instead = checked.differences.get(kernel.model, (usual, ""))
    if not low <= figure <= high:
        return Outcome("failed", figure, f"expected {low:g} to {high:g} {checked.unit}")
    return Outcome("differs" if instead else "ok", figure, instead)
