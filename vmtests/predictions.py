"""Compares predictions with the runs of our own workload in tests/traces/levers.trace.

Each run is predicted from another, and also measured. SCRIPT and guest_for() record such a trace.
"""

import json
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from guest.initramfs import BUILD
from guest.runner import Guest

SECONDS = 20
WORKLOADS = {
    "even": "--pattern even --clump 4 --work 35ms --every 430ms",
    "poisson": "--pattern poisson --clump 4 --work 25ms --every 300ms",
}


@dataclass(frozen=True)
class Setting:
    limit: int = 800
    period: int = 100
    burst: int = 0
    threads: int = 4

    def show(self, parameter: str) -> str:
        return f"{getattr(self, parameter)}{dict(limit='m', threads='').get(parameter, 'ms')}"


BASE = Setting()
CHANGES = {
    "limit": replace(BASE, limit=1100),
    "period": replace(BASE, period=40),
    "burst": replace(BASE, burst=40),
    "threads": replace(BASE, threads=1),
}
RUNS = {"base": BASE, **CHANGES}


def _run(workload: str, name: str, setting: Setting) -> str:
    group = f"{workload}-{name}"
    # Each run starts at the same point in a period, and counts waits for other vCPUs as work.
    return f"""
make_group {group} {setting.limit * setting.period} {setting.period * 1000}
echo {setting.burst * 1000} >$CG/{group}/cpu.max.burst
sleep 0.3
work {group} {WORKLOADS[workload]} --threads {setting.threads} --duration {SECONDS}s \\
    --period {setting.period}ms --align 5ms --gap 2ms --cpus 0,1,2,3 >{group}.json
"""


# With icount, QEMU runs each CPU until the next timer. A timer every 1 ms keeps the waits short.
SCRIPT = (
    "start_work . --pattern sleepy --work 1us --every 1ms --cpus 4\n"
    "start_tracer switches record -o switches.trace --switches\n"
    "start_tracer plain record -o plain.trace\n"
    + "".join(_run(workload, *run) for workload in WORKLOADS for run in RUNS.items())
    + "sleep 1\nstop_tracers switches plain"
)


def guest_for(kernel: str) -> Guest:
    return Guest(kernel, cpus=5, shift=2)


@dataclass(frozen=True)
class Figures:
    throttled_share: float
    stalled_s: float


@dataclass(frozen=True)
class Pair:
    workload: str
    parameter: str
    before: str  # the names of two runs
    after: str

    def __str__(self) -> str:
        values = (RUNS[name].show(self.parameter) for name in (self.before, self.after))
        return f"{self.workload}, {self.parameter} {' to '.join(values)}"


def pairs(workloads: Iterable[str] = WORKLOADS) -> Iterator[Pair]:
    for workload in workloads:
        for parameter in CHANGES:
            yield Pair(workload, parameter, "base", parameter)
            yield Pair(workload, parameter, parameter, "base")


@dataclass(frozen=True)
class Recording:
    trace: bytes
    starts: dict[str, int]  # when each run started

    def _query(self, *words: str) -> Any:
        command = [str(BUILD / "throttlescope"), *words, "-", "--json"]
        done = subprocess.run(command, input=self.trace, capture_output=True, check=True)
        return json.loads(done.stdout)

    def _figures(self, group: str, *command: str) -> Figures:
        offset = self.starts[group] - self._query("report", "--duration", "1ms")["start_ns"]
        scope = ["--cgroup", group, "--from", f"{offset - 10**6}ns", "--duration", f"{SECONDS}s"]
        [found] = self._query(*command, *scope)["groups"]
        share = found["throttled_periods"] / found["periods"]
        return Figures(share, found["stalls"]["total_ns"] / 1e9)

    def measured(self, pair: Pair) -> Figures:
        return self._figures(f"{pair.workload}-{pair.after}", "report")

    def predicted(self, pair: Pair) -> Figures:
        change = f"--{pair.parameter}={RUNS[pair.after].show(pair.parameter)}"
        return self._figures(f"{pair.workload}-{pair.before}", "whatif", change)


def is_close(predicted: Figures, measured: Figures) -> bool:
    return abs(predicted.throttled_share - measured.throttled_share) <= 0.05 and abs(
        predicted.stalled_s - measured.stalled_s
    ) <= max(0.2 * measured.stalled_s, 0.01 * SECONDS)
