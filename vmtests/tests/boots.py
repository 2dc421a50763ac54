"""How a test asks for a boot, and reads what it left."""

import json
import os
from dataclasses import dataclass

import pytest
from guest.kernels import MODELS
from guest.runner import Guest

US = 1_000
MS = 1_000_000
TICK = 4 * MS
# Counted CPUs take turns, and with two of them busy, one can wait up to a tick for its next.
VCPU_WAIT = TICK


@dataclass(frozen=True)
class Boot:
    name: str
    guest: Guest
    attach: str
    script: str


def boot(kernel, script, attach="fentry", label="", **settings):
    """In the script, $ATTACH is the kind of hook to ask for."""
    guest = Guest(kernel, **settings)
    parts = [kernel, f"v{guest.cgroup}", attach, "parallel" if guest.parallel else "", label]
    return Boot("-".join(filter(None, parts)), guest, attach, f"ATTACH={attach}\n{script}")


def on(boots):
    """Runs a test once for each of these boots, which it gets as its argument `guest`."""
    assert boots, "the test would run on no guest"
    params = [pytest.param(case, id=case.name, marks=marks_for(case.guest)) for case in boots]
    return pytest.mark.parametrize("guest", params, indirect=True)


def marks_for(guest):
    """The default run has only the icount guests of one kernel for each model."""
    return [pytest.mark.full] if guest.parallel or guest.kernel not in MODELS else []


def not_tested(kernel, error):
    if os.environ.get("CI"):
        raise error
    pytest.skip(f"NOT TESTED on {kernel}: {error}")


def length(span):
    return span["end_ns"] - span["start_ns"]


class BootOutput:
    def __init__(self, boot, result):
        self.settings = boot.guest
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
        """What the workload's threads saw."""
        return self.records(f"{name}.json")[0]["threads"]

    def cpu_stat(self, name):
        """The change between NAME.before, or a new group's zeros, and NAME.after."""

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
        assert f"{stem}.after" in self.result.files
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
    """Each has its partner in the other list, at both ends, unless it is shorter than `within`."""
    assert any(length(span) > within for span in seen), "the thread saw nothing"
    for these, those in ((traced, seen), (seen, traced)):
        for span in during(these, window) if window else these:
            partners = [
                other
                for other in those
                if abs(span["start_ns"] - other["start_ns"]) <= within
                and abs(span["end_ns"] - other["end_ns"]) <= within
            ]
            assert len(partners) == 1 or length(span) <= within, (span, during(those, span))


def during(spans, thread):
    """Those that began while the thread was looking, and not as it started or exited."""
    return [span for span in spans if thread["start_ns"] <= span["start_ns"] < thread["end_ns"]]
