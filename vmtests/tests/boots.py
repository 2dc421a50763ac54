"""Lets a test ask for a boot, and read the files that the boot left."""

import json
import os
from dataclasses import dataclass

import pytest
from guest.built_kernels import RECIPES
from guest.kernels import MODELS
from guest.runner import Guest

US = 1_000
MS = 1_000_000
TICK = 4 * MS
# QEMU runs the CPUs of an icount guest one at a time. When two CPUs are busy, each can wait up to
# a tick for the other, and its thread sees that wait as a gap.
VCPU_WAIT = TICK

# How long after a tick the refills come in each kernel's icount guests. The default run has one
# early, one middle and one late phase. test_phases.py tries many phases on each kernel.
REFILL_PHASES_US = {"5.10": 1300, "6.1": 0, "6.12": 300, "6.18": 3700, "7.3": 2200}


@dataclass(frozen=True)
class Boot:
    name: str
    guest: Guest
    attach: str
    script: str
    full: bool = False


def boot(kernel, script, attach="fentry", label="", full=False, **settings):
    """Describes a boot. `settings` are fields of Guest, and the script gets `attach` as $ATTACH.

    With `full`, the default run leaves the boot out, whatever its kernel.
    """
    if not settings.get("parallel"):
        phase = os.environ.get("THROTTLESCOPE_REFILL_PHASE_US")
        settings.setdefault(
            "refill_phase_us", int(phase) if phase else REFILL_PHASES_US.get(kernel)
        )
    guest = Guest(kernel, **settings)
    parts = [kernel, f"v{guest.cgroup}", attach, "parallel" if guest.parallel else "", label]
    return Boot("-".join(filter(None, parts)), guest, attach, f"ATTACH={attach}\n{script}", full)


def on(boots):
    """Runs a test once for each boot. The test gets a BootOutput as its argument `guest`."""
    assert boots, "the test would run on no guest"
    params = [pytest.param(case, id=case.name, marks=marks_for(case)) for case in boots]
    return pytest.mark.parametrize("guest", params, indirect=True)


def marks_for(case):
    return marks_for_kernel(case.guest.kernel, case.guest.parallel or case.full)


def marks_for_kernel(kernel, full=False):
    """The default run has only the icount guests of one kernel for each model."""
    if kernel in RECIPES:
        return [pytest.mark.full, pytest.mark.built_kernel]
    return [] if kernel in MODELS and not full else [pytest.mark.full]


def not_tested(kernel, error):
    """Skips a test whose kernel or program could not be fetched. In CI, the test fails."""
    if os.environ.get("CI"):
        raise error
    pytest.skip(f"NOT TESTED on {kernel}: {error}")


def length(span):
    """Returns the length of a span, which is any object with `start_ns` and `end_ns`."""
    return span["end_ns"] - span["start_ns"]


def near(value, within):
    return pytest.approx(value, abs=within)


class BootOutput:
    """A BootOutput reads the files that a boot's script left in /out."""

    def __init__(self, boot, result):
        self.settings = boot.guest
        self.script = boot.script
        self.attach = boot.attach
        self.result = result
        self._parsed = {}

    def text(self, name):
        return self.result.files[name].decode()

    def status(self, name):
        return int(self.text(f"{name}.status"))

    def records(self, name):
        if name not in self._parsed:
            self._parsed[name] = [json.loads(line) for line in self.text(name).splitlines()]
        return self._parsed[name]

    def summary(self, tracer="live"):
        last = self.records(f"{tracer}.out")[-1]
        assert last["type"] == "summary"
        return last

    def intervals(self, tracer="live"):
        return self.records(f"{tracer}.out")[:-1]

    def paths(self, tracer):
        return {group["path"] for group in self.summary(tracer)["groups"]}

    def group(self, name, tracer="live"):
        [group] = [group for group in self.summary(tracer)["groups"] if group["path"] == f"/{name}"]
        return group

    def events(self, name, kind, tracer="events"):
        return [
            event
            for event in self.records(f"{tracer}.out")
            if event["type"] == kind and event["path"] == f"/{name}"
        ]

    def threads(self, name):
        """Returns the threads in the workload's report NAME.json."""
        return self.records(f"{name}.json")[0]["threads"]

    def cpu_stat(self, name):
        """Returns the change from NAME.before to NAME.after. A new group needs no NAME.before."""

        def read(file):
            words = self.result.files.get(file, b"").decode().split()
            counters = dict(zip(words[::2], map(int, words[1::2])))
            return {
                "periods": counters.get("nr_periods", 0),
                "throttled_periods": counters.get("nr_throttled", 0),
                "throttled_ns": counters.get(
                    "throttled_time", counters.get("throttled_usec", 0) * US
                ),
                "usage_ns": counters.get("usage_ns", counters.get("usage_usec", 0) * US),
            }

        stem = name.replace("/", "_")
        assert "nr_periods" in self.text(f"{stem}.after")
        before, after = read(f"{stem}.before"), read(f"{stem}.after")
        return {key: after[key] - before[key] for key in after}

    def assert_equals_cpu_stat(self, name, tracer="live", must_throttle=True):
        group, kernel = self.group(name, tracer), self.cpu_stat(name)
        assert kernel["throttled_periods"] > 0 or not must_throttle, "the scenario did not throttle"
        assert group["periods"] == kernel["periods"]
        assert group["throttled_periods"] == kernel["throttled_periods"]
        # v2 prints whole microseconds, and v1 nanoseconds.
        rounding = US - 1 if self.settings.cgroup == 2 else 0
        assert abs(group["throttles"]["kernel_ns"] - kernel["throttled_ns"]) <= rounding


def assert_same_spans(traced, seen, within=MS, window=None):
    """Asserts that each span has one match in the other list, whose two ends are within `within`.

    A span no longer than `within` needs no match. With `window`, only spans that start in it count.
    """
    for spans, others in ((traced, seen), (seen, traced)):
        checked = during(spans, window) if window else spans
        assert any(length(span) > within for span in checked), "there is no span to compare"
        for span in checked:
            matches = [
                other
                for other in others
                if abs(span["start_ns"] - other["start_ns"]) <= within
                and abs(span["end_ns"] - other["end_ns"]) <= within
            ]
            assert len(matches) == 1 or length(span) <= within, (span, during(others, span))


def during(spans, window):
    """Returns the spans that start in the window.

    With a thread as the window, this leaves out the stalls in the thread's start and exit, which
    the thread cannot see.
    """
    return [span for span in spans if window["start_ns"] <= span["start_ns"] < window["end_ns"]]
