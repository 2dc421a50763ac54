"""Predictions held against the kernel: each run is predicted from another, and really made."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from guest.initramfs import BUILD
from guest.runner import Guest

SECONDS = 20
KERNELS = ["6.1", "7.3"]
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

    def show(self, lever: str) -> str:
        return f"{getattr(self, lever)}{dict(limit='m', threads='').get(lever, 'ms')}"


BASE = Setting()
LEVERS = {
    "limit": replace(BASE, limit=1100),
    "period": replace(BASE, period=40),
    "burst": replace(BASE, burst=40),
    "threads": replace(BASE, threads=1),
}
RUNS = {"base": BASE, **LEVERS}


def _run(workload: str, name: str, setting: Setting) -> str:
    group = f"{workload}-{name}"
    # Each starts at the same place in a period, and counts other CPUs' turns as work.
    return f"""
make_group {group} {setting.limit * setting.period} {setting.period * 1000}
echo {setting.burst * 1000} >$CG/{group}/cpu.max.burst
sleep 0.3
work {group} {WORKLOADS[workload]} --threads {setting.threads} --duration {SECONDS}s \\
    --period {setting.period}ms --align 5ms --gap 10ms >{group}.json
"""


SCRIPT = (
    "start_tracer switches record -o switches.trace --switches\n"
    "start_tracer plain record -o plain.trace\n"
    + "".join(_run(workload, *run) for workload in WORKLOADS for run in RUNS.items())
    + "sleep 1\nstop_tracers switches plain"
)


def guest_for(kernel: str) -> Guest:
    return Guest(kernel, cpus=4, shift=2)


@dataclass(frozen=True)
class Figures:
    throttled_share: float
    stalled_s: float


@dataclass(frozen=True)
class Pair:
    workload: str
    lever: str
    before: str  # the names of two runs
    after: str

    def __str__(self) -> str:
        values = (RUNS[name].show(self.lever) for name in (self.before, self.after))
        return f"{self.workload}, {self.lever} {' to '.join(values)}"


def pairs() -> Iterator[Pair]:
    for workload in WORKLOADS:
        for lever in LEVERS:
            yield Pair(workload, lever, "base", lever)
            yield Pair(workload, lever, lever, "base")


def _ask(trace: bytes, *words: str) -> Any:
    command = [str(BUILD / "throttlescope"), *words, "-", "--json"]
    return json.loads(subprocess.run(command, input=trace, capture_output=True, check=True).stdout)


def _figures(files: dict[str, bytes], trace: str, group: str, *command: str) -> Figures:
    contents = files[f"{trace}.trace"]
    origin = _ask(contents, "report", "--duration", "1ms")["start_ns"]
    start = min(one["start_ns"] for one in json.loads(files[f"{group}.json"])["threads"])
    scope = ["--cgroup", group, "--from", f"{start - origin - 10**6}ns", f"--duration={SECONDS}s"]
    [found] = _ask(contents, *command, *scope)["groups"]
    return Figures(found["throttled_periods"] / found["periods"], found["stalls"]["total_ns"] / 1e9)


def measured(files: dict[str, bytes], pair: Pair) -> Figures:
    return _figures(files, "plain", f"{pair.workload}-{pair.after}", "report")


def predicted(files: dict[str, bytes], pair: Pair, trace: str) -> Figures:
    change = f"--{pair.lever}={RUNS[pair.after].show(pair.lever)}"
    return _figures(files, trace, f"{pair.workload}-{pair.before}", "whatif", change)


def is_close(guess: Figures, truth: Figures) -> bool:
    return abs(guess.throttled_share - truth.throttled_share) <= 0.05 and abs(
        guess.stalled_s - truth.stalled_s
    ) <= max(0.2 * truth.stalled_s, 0.01 * SECONDS)
