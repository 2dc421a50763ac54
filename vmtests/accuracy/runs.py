"""Runs a scenario under a list of settings in a guest, and keeps the results in the cache."""

import csv
import json
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guest import programs
from guest.cache import cache_root, digest
from guest.initramfs import BUILD
from guest.runner import BrokenGuest, Guest, run

from .scenarios import SECONDS, SEEDS, Scenario, Setting

# These are the ways in which a prediction can know about the requests.
SOURCES = ("sockets", "log", "none")
IDLE_AFTER_START_S = 10


@dataclass(frozen=True)
class Run:
    """One setting's part of a boot's traces."""

    folder: Path
    name: str

    def _seconds(self, ending: str) -> tuple[float, float]:
        start, end = map(float, (self.folder / f"{self.name}.{ending}").read_text().split())
        return start, end

    def query(self, source: str, *words: str) -> list[Any]:
        """Runs a command of throttlescope on this run, and returns its lines of JSON."""
        trace = self.folder / ("requests.trace" if source == "sockets" else "plain.trace")
        first = int((self.folder / f"{trace.stem}.start").read_text()) / 1e9
        start, end = self._seconds("range")
        options = ["--from", f"{start - first:.3f}s", "--to", f"{end - first:.3f}s", "--json"]
        if source == "log":
            options += ["--request-log", str(self.folder / f"{self.name}.csv")]
        return _throttlescope(*words, str(trace), *options)

    @property
    def has_client(self) -> bool:
        return (self.folder / f"{self.name}.csv").exists()

    @property
    def latency_p99_ns(self) -> float:
        with (self.folder / f"{self.name}.csv").open() as log:
            latencies = sorted(int(row["latency_us"]) for row in csv.DictReader(log))
        return 1000 * latencies[math.ceil(0.99 * len(latencies)) - 1]

    @property
    def time_to_finish_ns(self) -> float:
        start, end = self._seconds("time")
        return (end - start) * 1e9


def _throttlescope(*words: str) -> list[Any]:
    done = subprocess.run([BUILD / "throttlescope", *words], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"throttlescope {' '.join(words)} failed: {done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def name_of(setting: Setting, seed: int) -> str:
    return f"{setting} seed {seed}".replace(",", "").replace(" ", "-")


def steps(scenario: Scenario, wanted: list[tuple[Setting, int]], wrapper: str = "") -> list[str]:
    """Returns the lines that do the runs. `wrapper` is a function that gets each run's command."""
    lines = []
    running = ""
    for number, (setting, seed) in enumerate(wanted):
        name = name_of(setting, seed)
        program = f"{scenario.program} {setting.threads or scenario.threads or ''}"
        quota = setting.millicores * setting.period_ms if setting.millicores else "max"
        if scenario.load and program != running:
            lines += ["stop_program", "apply max 100000 0", running := program]
            lines.append(f"load_client --seconds {scenario.warm_up_s} {scenario.load} >/dev/null")
        lines.append(f"apply {quota} {setting.period_ms * 1000} {setting.burst_ms * 1000}")
        # Each run starts at another point in a period.
        lines.append(f"pause 2.{number * 37 % 100:03}")
        if scenario.load:
            load = f"load_client --seed {seed} --seconds {SECONDS} {scenario.load} >{name}.csv"
            lines += [f"measure() {{ {load}; }}"]
        else:
            idle = IDLE_AFTER_START_S if scenario.program.startswith("start") else 0.5
            lines += [f"measure() {{ pause 0.2; timed {name}.time {program}; pause {idle}; }}"]
        lines += [f"{wrapper} timed {name}.range measure", "pause 2"]
        lines += [] if scenario.load else ["stop_program"]
    return lines


def boot(scenario: Scenario, lines: list[str]) -> dict[str, bytes]:
    """Runs the lines in a guest that has the scenario's programs, and returns its files."""
    # In both kinds of guest, a CPU runs about 100 million instructions a second.
    cpus, shift = (8, 0) if scenario.is_parallel else (3, 3)
    guest = Guest(
        scenario.kernel, cpus=cpus, shift=shift, memory_mib=1024, timeout_s=7200,
        kernel_arguments="initcall_blacklist=cmos_init",  # for busy_cpus
        programs=(BUILD / "busy_cpus", BUILD / "load_client"),
        folders=(programs.scripts, *scenario.folders),
    )
    start = [". /etc/programs/functions.sh", "use_four_cpus" if scenario.is_parallel else ""]
    result = run(guest, "\n".join([*start, *lines]))
    if result.status != 0:
        raise BrokenGuest(f"{scenario.name} failed:\n{result.output}\n{result.keep(scenario.name)}")
    return result.files


def folder_of(scenario: Scenario) -> Path:
    """Returns the folder of a scenario's boots. It changes if anything that a run needs does."""
    recipe = [scenario.kernel, scenario.program, str(scenario.threads), scenario.load]
    recipe += [str(scenario.warm_up_s), str(SECONDS)]
    return cache_root() / "real-programs" / f"{scenario.name}-{digest(recipe)}"


def _recorded(scenario: Scenario, name: str) -> list[Path]:
    return sorted(folder_of(scenario).glob(f"boot-*/{name}.range"))


def find(scenario: Scenario, setting: Setting, seed: int) -> Run:
    return Run(_recorded(scenario, name_of(setting, seed))[0].parent, name_of(setting, seed))


def record(scenario: Scenario, settings: list[Setting], seeds: tuple[int, ...] = SEEDS) -> None:
    """Boots a guest that runs each setting with each seed, unless that run is in the cache."""
    wanted = [(setting, seed) for seed in seeds for setting in dict.fromkeys(settings)]
    missing = [one for one in wanted if not _recorded(scenario, name_of(*one))]
    if not missing:
        return
    missing.sort(key=lambda one: one[0].threads is not None)
    lines = ["start_tracer plain record -o plain.trace"]
    if scenario.load:
        lines.append("start_tracer requests record -o requests.trace --requests")
    lines += [
        *steps(scenario, missing),
        f"stop_tracers plain {'requests' if scenario.load else ''}",
    ]
    files = boot(scenario, lines)
    name = digest(map(str, missing))
    staged = folder_of(scenario) / f"staged-{name}"
    staged.mkdir(parents=True, exist_ok=True)
    for file, contents in files.items():
        (staged / file).write_bytes(contents)
    for trace in staged.glob("*.trace"):
        [first] = _throttlescope("report", str(trace), "--duration", "1ms", "--json")
        trace.with_suffix(".start").write_text(str(first["start_ns"]))
    staged.rename(staged.with_name(f"boot-{name}"))
