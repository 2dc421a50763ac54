"""Runs real programs under `serve --sizing`, with no limit and under steps of the ladder."""

import re
from dataclasses import dataclass
from pathlib import Path

from .runs import boot, folder_of, name_of, steps
from .scenarios import Scenario, Setting

# The model's constants were fitted to runs with the seed 7.
SEED = 1
# These are the steps from one that stalls the program much to one that stalls it little.
SMALL, LARGE = (300, 500, 750), (500, 750, 1000, 1500)
STEPS = {
    "go-open": LARGE, "go-closed": LARGE, "redis-open": SMALL, "redis-closed": SMALL,
    "jvm-start": LARGE, "nginx-open": SMALL, "nginx-closed": SMALL, "jvm-open": LARGE,
    "jvm-closed": LARGE, "node-open": SMALL, "node-closed": SMALL, "pigz": (1000, 1500, 2000, 3000),
}

# A shadow limit needs time to work off its backlog after a job. A server's run ends with its load.
SERVE_AROUND = r"""
scrape_to() { { echo "@ $(cut -d' ' -f1 /proc/uptime)" && scrape; } >>"$1"; }
with_serve() {
    local file="${2%.range}.scrapes"
    start_tracer serve serve --sizing --cgroup "$CG/app"
    pause 3
    scrape_to "$file"
    "$@"
    pause "$AFTER"
    scrape_to "$file"
    stop_tracers serve
    rm serve.err
}
"""


def split_scrapes(text: str) -> list[tuple[float, str]]:
    """Returns the time and the text of each scrape."""
    parts = re.split(r"^@ (.*)\n", text, flags=re.M)
    return [(float(time), scrape) for time, scrape in zip(parts[1::2], parts[2::2])]


@dataclass(frozen=True)
class SizedRun:
    folder: Path
    name: str

    def scrapes(self) -> list[tuple[float, str]]:
        return split_scrapes((self.folder / f"{self.name}.scrapes").read_text())

    def increase(self, metric: str, labels: str = "") -> float:
        pattern = re.compile(rf"^throttlescope_{metric}{{.*{re.escape(labels)}.*}} (\S+)$", re.M)
        first, last = (float(pattern.findall(text)[0]) for _, text in self.scrapes())
        return last - first

    def shadow_s(self, millicores: int) -> float:
        return self.increase("shadow_stalled_seconds_total", f'limit_cores="{millicores / 1000:g}"')

    @property
    def stalled_s(self) -> float:
        return self.increase("stalled_seconds_total")

    @property
    def length_s(self) -> float:
        """Returns the time of the load, or of the job."""
        job = self.folder / f"{self.name}.time"
        file = job if job.exists() else job.with_suffix(".range")
        start, end = map(float, file.read_text().split())
        return end - start


def sized_runs(scenario: Scenario) -> dict[int | None, SizedRun]:
    """Returns the run under each limit. It boots a guest unless the runs are in the cache."""
    limits = [None, *STEPS[scenario.name]]
    folder = folder_of(scenario) / "sizing"
    if not folder.exists():
        wanted = [(Setting(limit), SEED) for limit in limits]
        after = f"AFTER={3 if scenario.load else 13}"
        files = boot(scenario, [SERVE_AROUND, after, *steps(scenario, wanted, "with_serve")])
        staged = folder.with_name("staged-sizing")
        staged.mkdir(parents=True, exist_ok=True)
        for name, contents in files.items():
            (staged / name).write_bytes(contents)
        staged.rename(folder)
    return {limit: SizedRun(folder, name_of(Setting(limit), SEED)) for limit in limits}


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    taken_at: int | None
    millicores: int
    shadow_s: float
    real_s: float
    run_s: float
    hidden_share: float  # For this share of the first run, serve said that the limit hid demand.

    @property
    def is_accurate(self) -> bool:
        return abs(self.shadow_s - self.real_s) <= max(0.25 * self.real_s, 0.005 * self.run_s)


def cases_of(scenario: Scenario) -> list[Case]:
    """Compares the shadow figures of each run with each other run that has a limit."""
    runs = sized_runs(scenario)
    return [
        Case(
            scenario, taken_at, limit, taken.shadow_s(limit), real.stalled_s, real.length_s,
            taken.increase("hidden_demand_seconds_total") / taken.length_s,
        )
        for taken_at, taken in runs.items()
        for limit, real in runs.items() if limit is not None and limit != taken_at
    ]
