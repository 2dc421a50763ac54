"""Makes up the metrics of `serve --sizing` for containers whose stalls follow from arithmetic."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .server import Series, Server

HOUR = 3600
LADDER = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32)
# The made-up hours count from 2026-01-05 00:00 UTC.
START = 1_767_571_200


@dataclass(frozen=True)
class Load:
    """The time stalled falls in a straight line, from `worst` with no quota to 0 at the peak."""

    usage: float
    peak: float
    worst: float = 0.5
    hidden: float = 0
    measured: float | None = None  # If this is set, the real stalls differ from the shadow's.
    short_stalls: bool = False

    def stalled_at(self, cores: float | None) -> float:
        return 0 if cores is None else self.worst * max(0, 1 - cores / self.peak)


@dataclass
class Container:
    name: str  # This has the form NAMESPACE/POD/CONTAINER.
    workload: str
    load: Callable[[int], Load | None]  # It gets the hour, and returns None if nothing runs.
    limit: Callable[[int], float | None]
    request: float | None = None
    labels: dict[str, str] = field(default_factory=dict)  # Every series gets these.
    settings: dict[str, str] = field(default_factory=dict)  # Only the settings' series gets these.
    startup: tuple[float, float] | None = None  # These are the CPU seconds and the cores.
    resets_in: tuple[int, ...] = ()  # The counters start again in the middle of these hours.
    _totals: dict[tuple[str, str], float] = field(default_factory=dict)

    def _names(self) -> dict[str, str]:
        namespace, pod, container = self.name.split("/")
        return {
            "job": "throttlescope", "instance": "node-1", "group": self.name, "pod": pod,
            "namespace": namespace, "workload": self.workload, "container": container,
            **self.labels,
        }

    def _rates(self, load: Load, limit: float | None) -> Iterator[tuple[str, str, str, float]]:
        """Yields each counter's name, its own label and that label's value, and its rate."""
        stalled = load.stalled_at(limit) if load.measured is None else load.measured
        for step in LADDER:
            yield "shadow_stalled_seconds_total", "limit_cores", f"{step:g}", load.stalled_at(step)
        for bound in ("0.25", "1", "4", "+Inf"):
            yield "period_demand_cores_bucket", "le", bound, 10 * (load.usage <= float(bound))
        yield "period_demand_cores_count", "", "", 10
        yield "period_demand_cores_sum", "", "", 10 * load.usage
        yield "hidden_demand_seconds_total", "", "", load.hidden
        yield "sizing_stalled_seconds_total", "limit_cores", (
            f"{limit:g}" if limit else "none"
        ), stalled
        if limit:
            stalls = stalled / (0.005 if load.short_stalls else 0.05)
            yield "stall_duration_seconds_bucket", "le", "0.01", stalls * load.short_stalls
            yield "stall_duration_seconds_count", "", "", stalls
            yield "stall_duration_seconds_sum", "", "", stalled
            yield "cfs_periods_total", "", "", 10

    def series(self, hour: int, interval_s: int) -> Iterator[Series]:
        load, limit = self.load(hour), self.limit(hour)
        if load is None:
            return
        offsets = range(interval_s, HOUR + 1, interval_s)
        times = tuple(START + hour * HOUR + offset for offset in offsets)
        names = self._names()
        workload_id = "/".join(names[key] for key in ("namespace", "workload", "container"))

        def one(metric: str, more: dict[str, str], values: list[float]) -> Series:
            is_sizing = not metric.startswith(("stall_", "cfs_"))
            labels = {"__name__": f"throttlescope_{metric}", **more, **names}
            return Series(
                ({"workload_id": workload_id} if is_sizing else {}) | labels, times, values
            )

        for metric, key, value, rate in self._rates(load, limit):
            total = self._totals.get((metric, value), 0)
            values = [total + rate * offset for offset in offsets]
            if hour in self.resets_in:
                middle = len(values) // 2
                values[middle:] = [later - values[middle - 1] for later in values[middle:]]
            self._totals[metric, value] = values[-1]
            yield one(metric, {key: value} if key else {}, values)
        yield one("peak_demand_cores", {}, [load.peak] * len(times))
        for metric, amount in zip(("startup_cpu_seconds", "startup_cores"), self.startup or ()):
            yield one(metric, {}, [amount] * len(times))
        settings = {"limit_cores": f"{limit:g}" if limit else "none", "qos": "Burstable"}
        if self.request is not None:
            settings |= {f"{end}_request_cores": f"{self.request:g}" for end in ("min", "max")}
        yield one("sizing_info", settings | self.settings, [1] * len(times))


def load_hours(
    server: Server, containers: list[Container], hours: range, interval_s: int = 60,
    has_rules: Callable[[int], bool] = lambda hour: False,
) -> None:
    for hour in hours:
        server.write(series for one in containers for series in one.series(hour, interval_s))
        if has_rules(hour):
            server.evaluate_rules(START + hour * HOUR, START + (hour + 1) * HOUR)
