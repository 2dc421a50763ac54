"""Each check of vmtests/verify must pass on a real kernel, and fail on mutated evidence."""

import copy
import json
from xml.etree import ElementTree

import pytest
from boots import MS, marks_for_kernel
from guest.built_kernels import RECIPES
from verification import tables
from verification.checking import BEHAVIOURS, evaluate


def change(scenario, kind, field, how, /, **values):
    def mutate(evidence):
        for event in evidence[scenario].of(kind, **values):
            event[field] = how(event[field])

    return mutate


def by_tick(mutation):
    """Scales a mutation as the bounds are scaled. `mutation` gets 1 for a tick of up to 4 ms."""
    return lambda evidence: mutation(max(1, evidence["spinner"].tick_ms / 4))(evidence)


def change_threads(scenario, how):
    return lambda evidence: [how(thread) for thread in evidence[scenario].threads]


def resume_late(scenario, by_ns):
    def delay(thread):
        for gap in thread["gaps"]:
            gap["end_ns"] += by_ns

    return change_threads(scenario, delay)


def take_a_slice_at_each_wake_up(evidence):
    rare_waker = evidence["rare_waker"]
    rare_waker.events += rare_waker.of("grant", kind="slice")[:1] * len(
        rare_waker.threads[0]["requests"]
    )


def release_a_period_late(scenario):
    def mutate(evidence):
        for event in evidence[scenario].events:
            if event["type"] == "throttle":
                event["end_ns"] += 100 * MS

    return mutate


def swap(one, other):
    return lambda evidence: evidence.update({one: evidence[other], other: evidence[one]})


MUTATIONS = {
    "average": by_tick(
        lambda scale: change("spinner", "period", "used_ns", lambda used: used * (1 + 0.03 * scale))
    ),
    "overshoot": by_tick(
        lambda scale: change("spinner", "period", "used_ns", lambda used: used + 5 * MS * scale)
    ),
    "refill_spacing": change("spinner", "period", "start_ns", lambda start: start + MS),
    "resumption": resume_late("spinner", 2 * MS),
    "slice_size": change("sleeper", "grant", "balance_ns", lambda _: 4 * MS, kind="slice"),
    "returns": change("sleeper", "grant", "balance_ns", lambda _: 0, kind="return"),
    "no_expiry": take_a_slice_at_each_wake_up,
    "burst": change("bursting", "period", "budget_ns", lambda budget: budget + 20 * MS),
    "nesting": change("parent", "period", "used_ns", lambda used: used * 2),
    "versions": swap("spinner_v1", "short_period"),
    "contended_weights": by_tick(lambda scale: resume_late("contended", 2 * MS * scale)),
    "idle_weight": change_threads(
        "uncontended", lambda thread: thread.update(cpu_ns=thread["cpu_ns"] / 2)
    ),
    "weights_and_stalls": swap("lightest", "one_cpu"),
    "more_cpus": swap("heaviest", "one_cpu"),
    "shorter_stalls": swap("short_period", "spinner_v1"),
    "more_stalls": swap("short_period", "spinner_v1"),
    "release_on_write": release_a_period_late("rewritten"),
    "stopped_in_kernel": by_tick(
        lambda scale: change("in_kernel", "period", "used_ns", lambda _: (16 + 4 * scale) * MS)
    ),
    "release_on_refill": release_a_period_late("in_debt"),
}


KERNELS = ["6.12", "7.3", "7.3-rt", *RECIPES]
pytestmark = pytest.mark.parametrize(
    "measured_kernel",
    [pytest.param(kernel, marks=marks_for_kernel(kernel)) for kernel in KERNELS],
    indirect=True,
)


@pytest.mark.parametrize("checked", BEHAVIOURS, ids=lambda behaviour: behaviour.name)
def test_a_check_passes_on_real_evidence_and_fails_on_mutated_evidence(measured_kernel, checked):
    differs = checked.name == "stopped_in_kernel" and measured_kernel.model == "unified"
    outcome = evaluate(checked, measured_kernel)
    assert outcome.result == ("differs" if differs else "ok"), outcome
    mutated = copy.deepcopy(measured_kernel)
    MUTATIONS[checked.name](mutated.evidence)
    outcome = evaluate(checked, mutated)
    # A failure with no figure would only show that the mutation broke the measurement.
    assert outcome.result == "failed" and outcome.figure is not None, outcome


def test_every_format_has_each_figure_and_the_failure(measured_kernel):
    mutated = copy.deepcopy(measured_kernel)
    MUTATIONS["burst"](mutated.evidence)
    outcomes = [(behaviour, [evaluate(behaviour, mutated)]) for behaviour in BEHAVIOURS]
    assert "1.33 FAILED" in tables.as_text([mutated], outcomes)
    figures = json.loads(tables.as_json([mutated], outcomes))["behaviours"]
    assert [entry["name"] for entry in figures if entry["result"] == "failed"] == ["burst"]
    [suite] = ElementTree.fromstring(tables.as_junit([mutated], outcomes))
    assert (len(suite), len(suite.findall("*/failure"))) == (len(BEHAVIOURS), 1)
