"""Runs the scenarios on a kernel, and collects the events and thread reports of each."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from guest.runner import BrokenGuest, Guest, Result, run

MS = 1_000_000
Event = dict[str, Any]


@dataclass(frozen=True)
class Scenario:
    """A Scenario holds a group's limit, and a line of shell that runs work in that group, $G."""

    quota_ms: float | None
    script: str
    period_ms: float = 100
    cgroup: int = 2


@dataclass
class Evidence:
    """Evidence holds what the tracer and the threads recorded in one scenario."""

    events: list[Event]
    threads: list[Event]
    tick_ms: float
    slice_ms: float

    def of(self, kind: str, /, **values: Any) -> list[Event]:
        """Returns the matching events from while the threads ran, except truncated ones."""
        start = min((thread["start_ns"] for thread in self.threads), default=0)
        end = max((thread["end_ns"] for thread in self.threads), default=2**63)
        return [
            event
            for event in self.events
            if event["type"] == kind
            and values.items() <= event.items()
            and not event.get("cut")
            and start <= event.get("start_ns", event.get("time_ns"))
            and event.get("end_ns", event.get("time_ns")) <= end
        ]


@dataclass
class Kernel:
    name: str
    release: str = ""
    model: str = ""
    evidence: dict[str, Evidence] = field(default_factory=dict, repr=False)
    results: list[Result] = field(default_factory=list, repr=False)  # one for each boot


def length_ms(span: Event) -> float:
    return float(span["end_ns"] - span["start_ns"]) / MS


def _script(scenarios: Mapping[str, Scenario]) -> str:
    # The tracer is stopped during the scenarios, so that their CPUs do not wait for its CPU.
    lines = [
        "taskset -p 1 $$ >/dev/null",
        "throttlescope doctor --json >doctor || { throttlescope doctor; exit 1; }",
        "start_tracer events events --json --ring-size 16M --cgroup '/verify*'",
        "signal_tracer events STOP",
    ]
    for name, scenario in scenarios.items():
        quota = "max" if scenario.quota_ms is None else round(scenario.quota_ms * 1000)
        lines += [
            f"G=verify/{name}",
            f"make_group $G {quota} {round(scenario.period_ms * 1000)}",
            f"{{ {scenario.script}; }} >{name}.json",
        ]
    lines += ["sleep 0.3", "signal_tracer events CONT", "stop_tracers events"]
    return "make_group verify\n" + "\n".join(lines)


def run_scenarios(guest: Guest, scenarios: Mapping[str, Scenario]) -> Kernel:
    kernel = Kernel(guest.kernel)
    for version in sorted({scenario.cgroup for scenario in scenarios.values()}, reverse=True):
        chosen = {
            name: scenario for name, scenario in scenarios.items() if scenario.cgroup == version
        }
        # A kernel may be built without cgroup v1, which then leaves only that part unchecked.
        guard = "[ -e $CG/cpu.cfs_quota_us ] || exit 0\n" if version == 1 else ""
        result = run(replace(guest, cgroup=version), guard + _script(chosen))
        kernel.results.append(result)
        if result.status != 0:
            kept = result.keep(guest.kernel)
            raise BrokenGuest(f"the scenarios failed on {guest.kernel}:\n{result.output}\n{kept}")
        if "doctor" not in result.files:
            continue
        host = json.loads(result.files["doctor"])
        kernel.release, kernel.model = host["kernel"], host["model"]
        events = [json.loads(line) for line in result.files["events.out"].splitlines()]
        if losses := [event for event in events if event["type"] == "loss"]:
            kept = result.keep(guest.kernel)
            raise BrokenGuest(f"the tracer lost events on {guest.kernel}: {losses[0]}\n{kept}")
        for name in chosen:
            reports = [json.loads(line) for line in result.files[f"{name}.json"].splitlines()]
            kernel.evidence[name] = Evidence(
                [event for event in events if event["path"] == f"/verify/{name}"],
                [thread for report in reports for thread in report["threads"]],
                host["tick_ns"] / MS,
                host["slice_ns"] / MS,
            )
    return kernel
