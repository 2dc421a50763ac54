"""Compares the tracer with the kernel's own counters, the workload's own clock, and arithmetic."""

import os
import re

import pytest
from boots import MS, VCPU_WAIT, US, assert_same_spans, boot, during, length, on
from guest.built_kernels import CLANG
from guest.kernels import MATRIX, MODELS

CPUS = 4

# In an icount guest, a thread sees a gap whenever another CPU is busy. Where gaps are compared, the
# tracers are therefore stopped, and their records wait in the ring buffer.
SCRIPT = """
taskset -p 1 $$ >/dev/null
make_group spinner 33000
make_group three 150000
make_group eight 10000
make_group sleepy 20000
make_group pinned 10000
make_group in_debt 1000 10300
make_group woken 20000
make_group split 60000
make_group parent 50000
make_group parent/one
make_group parent/two
make_group both 50000
make_group both/tight 20000
make_group both/loose 40000
groups="spinner three eight pinned sleepy in_debt woken split parent both both/tight both/loose"
# This run makes the spinner's counters start above 0.
work spinner --duration 150ms >/dev/null
wait_until_idle $groups
save_counters before $groups

start_tracer live --attach $ATTACH --json --interval 250ms
start_tracer events events --attach $ATTACH --json

anywhere three --threads 3 --duration 500ms $ALIGN >three.json
anywhere eight --threads 8 --duration 1s $ALIGN >eight.json
anywhere pinned --threads 8 --cpus 0,1,2,3 --duration 1s $ALIGN >pinned.json
anywhere sleepy --threads 5 --pattern sleepy --work 700us --every 1ms --duration 1s $ALIGN \\
    >sleepy.json
for tracer in live events; do signal_tracer $tracer STOP; done
work spinner --cpus 3 --duration 1s >spinner.json
work in_debt --cpus 3 --duration 500ms >in_debt.json
work woken --cpus 3 --pattern even --work 21ms --every 70ms --duration 2s >woken.json
work split --threads 2 --cpus 2,3 --duration 1s $ALIGN >split.json
work parent/one --cpus 2 --duration 1s $ALIGN >one.json &
work parent/two --cpus 3 --duration 1s $ALIGN >two.json
wait $!
work both/tight --cpus 2 --duration 1s >tight.json &
work both/loose --cpus 3 --duration 1s >loose.json
wait $!
for tracer in live events; do signal_tracer $tracer CONT; done

wait_until_idle $groups
stop_tracers live events
save_counters after $groups
"""

# A slice or a return that races with a refill on another CPU can be counted in the wrong period
# (see docs/measuring.md). Threads that start just after a refill are throttled at each later one,
# so they do not race with it.
MOVING_ITSELF = """
ALIGN="--align 5ms"
anywhere() { taskset -c 0-3 workload --cgroup "$CG/$@"; }
"""
# cpu.stat gives a running thread's time since its last tick to the cgroup that it moves into, and
# the quota does not. On the host's clock that time has no bound, so the thread is moved asleep.
MOVED_ASLEEP = """
anywhere() (
    group=$1
    shift
    sh -c 'kill -STOP $$; exec taskset -c 0-3 workload "$@"' - "$@" &
    until grep -q '(stopped)' /proc/$!/status; do sleep 0.01; done
    echo $! >"$CG/$group/cgroup.procs"
    kill -CONT $!
    wait $!
)
work() { anywhere "$@"; }
"""


def icount(kernel, attach="fentry", **settings):
    return boot(kernel, MOVING_ITSELF + SCRIPT, attach, cpus=CPUS, shift=1, **settings)


def parallel(kernel, attach="fentry"):
    """The host can delay any CPU at any instruction, so no test of these boots checks timing."""
    return boot(kernel, MOVED_ASLEEP + SCRIPT, attach, cpus=CPUS, parallel=True)


# This kernel needs both kinds of hook, so the tracer is left to choose.
ON_CLANG = boot(
    CLANG, MOVING_ITSELF + SCRIPT.replace("--attach $ATTACH ", ""), "fentry", cpus=CPUS, shift=1
)
ICOUNT = [
    *map(icount, MATRIX),
    ON_CLANG,
    icount("7.3-rt"),
    *(icount(case, "kprobe", cgroup=1) for case in ("5.10", "7.3")),
]
PARALLEL = [parallel("6.1"), parallel("6.18", "kprobe"), parallel("7.3"), parallel("7.3-rt")]
if os.environ.get("THROTTLESCOPE_ARM64"):
    ARM64 = [("6.1-arm64", "kprobe"), ("6.12-arm64", "fentry")]  # arm64 has fentry from 6.4.
    ICOUNT, PARALLEL = ([kind(*case) for case in ARM64] for kind in (icount, parallel))
ALL_BOOTS = ICOUNT + PARALLEL

GROUPS = re.search(r'groups="(.*)"', SCRIPT)[1].split()
# This is not a multiple of half a tick. So some refill comes just after a tick, and the thread
# then runs for a whole tick.
DEBT_PERIOD = 10_300 * US


def union(spans):
    merged = []
    for span in sorted(spans, key=lambda span: span["start_ns"]):
        if merged and span["start_ns"] <= merged[-1]["end_ns"]:
            merged[-1]["end_ns"] = max(merged[-1]["end_ns"], span["end_ns"])
        else:
            merged.append({"start_ns": span["start_ns"], "end_ns": span["end_ns"]})
    return merged


def overlap(these, those):
    return [
        {"start_ns": start, "end_ns": end}
        for span in these
        for other in those
        if (start := max(span["start_ns"], other["start_ns"]))
        < (end := min(span["end_ns"], other["end_ns"]))
    ]


def while_all_threads_run(guest, name):
    threads = guest.threads(name)
    return {
        # By this time the first thread has woken the others, and they are on their run queues.
        "start_ns": threads[0]["start_ns"] + VCPU_WAIT,
        "end_ns": min(thread["end_ns"] for thread in threads),
    }


@on(ALL_BOOTS)
def test_the_trace_is_complete_and_names_the_model(guest):
    summary = guest.summary()
    assert summary["lost"] == {"events": 0, "groups": 0, "probe_misses": 0, "requests": 0}
    assert summary["complete"] and summary["caveats"] == []
    # ThinLTO adds a suffix to some functions, which only a kprobe can then find.
    kinds = {hook.split(":")[0] for hook in summary["hooks"] if ".llvm." not in hook}
    assert kinds == {guest.attach}
    assert summary["model"] == MODELS.get(guest.settings.kernel.removesuffix("-rt"), "classic")
    assert guest.paths("live") == {f"/{name}" for name in GROUPS}
    assert guest.status("live") == guest.status("events") == 0


@on(ALL_BOOTS)
@pytest.mark.parametrize("name", GROUPS)
def test_the_kernels_three_counters_are_matched_exactly(guest, name):
    guest.assert_equals_cpu_stat(name, must_throttle=name != "both/loose")


@on(ICOUNT)
@pytest.mark.parametrize("name", GROUPS)
def test_usage_is_within_one_percent(guest, name):
    assert guest.group(name)["usage_ns"] == pytest.approx(guest.cpu_stat(name)["usage_ns"], 0.01)


def net_granted(period):
    return period["granted_ns"] - period["returned_ns"]


def emptied_periods(guest, name):
    """Returns the throttled periods in which no runtime was returned after the pool was empty."""
    returns = [
        grant["time_ns"] for grant in guest.events(name, "grant") if grant["kind"] == "return"
    ]
    return [
        period
        for period in guest.events(name, "period")
        if period["dry_after_ns"] is not None
        and period["throttled_periods"] > 0
        and not any(
            period["start_ns"] + period["dry_after_ns"] <= time <= period["end_ns"]
            for time in returns
        )
    ]


@on(ICOUNT)
@pytest.mark.parametrize("name", GROUPS)
def test_no_period_grants_more_than_its_budget_and_one_that_empties_the_pool_grants_all(
    guest, name
):
    periods = [period for period in guest.events(name, "period") if period["granted_ns"] > 0]
    assert len(periods) >= 4
    emptied = emptied_periods(guest, name)
    for period in periods:
        assert net_granted(period) <= 1.01 * period["budget_ns"], period
    for period in emptied:
        assert net_granted(period) == pytest.approx(period["budget_ns"], 0.01), period


# The parent's limit throttles both/loose before its own pool is empty.
@on(ICOUNT)
@pytest.mark.parametrize("name", [name for name in GROUPS if name != "both/loose"])
def test_a_group_that_wants_more_than_its_quota_is_granted_all_of_it(guest, name):
    # Threads that sleep return runtime after the pool is empty, and the kernel grants it again.
    assert emptied_periods(guest, name) or name in ("sleepy", "woken")
    whole_budgets = [
        period
        for period in guest.events(name, "period")
        if period["throttled_periods"] > 0
        and net_granted(period) == pytest.approx(period["budget_ns"], 0.01)
    ]
    assert len(whole_budgets) >= 4


@on(ALL_BOOTS)
@pytest.mark.parametrize("name", GROUPS)
def test_what_was_granted_and_not_returned_was_used(guest, name):
    # If the host delays a CPU inside the scheduler, cpu.stat and the group's sched_entity differ.
    group = guest.group(name)
    least, most = sorted([group["usage_ns"], guest.cpu_stat(name)["usage_ns"]])
    net = group["grants"]["granted_ns"] - group["grants"]["returned_ns"]
    # An empty queue is left with up to 1 ms, and had up to 1 ms from before the trace.
    assert net <= most + CPUS * MS
    # After it throttles a child, a classic kernel looks for other work. It charges that search to
    # the child's quota and to both cgroups' usage, but not to the parent's quota. If the host
    # delays the CPU, the search can take any time.
    if not (name == "both" and guest.settings.parallel and guest.summary()["model"] == "classic"):
        assert net >= least - CPUS * MS


@on(ICOUNT)
@pytest.mark.parametrize("name", ["spinner", "in_debt"])
def test_a_lone_spinners_stalls_are_the_gaps_that_it_saw(guest, name):
    [thread] = guest.threads(name)
    assert_same_spans(during(guest.events(name, "stall"), thread), thread["gaps"])
    assert_same_spans(during(guest.events(name, "stop"), thread), thread["gaps"])


# The clang kernel's tick is 1 ms. A debt is at most one tick, and no quota is smaller than that.
@on([case for case in ICOUNT if case is not ON_CLANG])
def test_a_debt_larger_than_the_quota_makes_one_stall_of_several_stalled_periods(guest):
    [thread] = guest.threads("in_debt")
    longest = max(guest.events("in_debt", "stall"), key=length)
    assert length(longest) > 2 * DEBT_PERIOD
    inside = [
        (period["kind"], period["granted_ns"])
        for period in during(guest.events("in_debt", "period"), longest)
        if period["end_ns"] < longest["end_ns"]
    ]
    assert set(inside) == {("exhausted", 1 * MS)}
    assert len(thread["gaps"]) < guest.group("in_debt")["throttled_periods"]


@on(ICOUNT)
def test_a_thread_that_wakes_on_a_throttled_queue_stalls_from_then_and_not_before(guest):
    # Whenever a request was due and the thread was not running, the limit was the cause.
    [thread] = guest.threads("woken")
    stalls = during(guest.events("woken", "stall"), thread)
    busy = union(thread["requests"])
    waited = sum(map(length, busy)) - len(thread["requests"]) * 21 * MS
    assert sum(map(length, overlap(stalls, busy))) == pytest.approx(waited, 0.01)
    assert sum(map(length, stalls)) == pytest.approx(waited, 0.01)


@on(ICOUNT)
@pytest.mark.parametrize("name, files", [("split", ["split"]), ("parent", ["one", "two"])])
def test_a_stall_is_any_threads_gap_and_a_freeze_is_a_gap_of_all_threads(guest, name, files):
    one, other = (thread for file in files for thread in guest.threads(file))
    while_both_run = {
        "start_ns": max(one["start_ns"], other["start_ns"]),
        "end_ns": min(one["end_ns"], other["end_ns"]) - 100 * MS,
    }
    any_gap, all_gaps = union(one["gaps"] + other["gaps"]), overlap(one["gaps"], other["gaps"])
    assert_same_spans(guest.events(name, "stall"), any_gap, VCPU_WAIT, while_both_run)
    assert_same_spans(guest.events(name, "stop"), all_gaps, VCPU_WAIT, while_both_run)


@on(ICOUNT)
@pytest.mark.parametrize("child, cpu", [("tight", 2), ("loose", 3)])
def test_under_two_limits_each_gap_is_caused_by_one_or_both(guest, child, cpu):
    [thread] = guest.threads(child)
    on_its_cpu = [
        throttle for throttle in guest.events("both", "throttle") if throttle["cpu"] == cpu
    ]
    held = guest.events(f"both/{child}", "stall")
    held += overlap(guest.events("both", "stall"), on_its_cpu)
    assert_same_spans(during(union(held), thread), thread["gaps"], within=VCPU_WAIT)


@on(ALL_BOOTS)
@pytest.mark.parametrize(
    "name, spinners",
    [("spinner", 1), ("split", 2), ("three", 3), ("eight", 8), ("parent", 2), ("both", 2)],
)
def test_with_n_spinners_at_most_n_are_runnable_and_all_were_seen(guest, name, spinners):
    assert guest.group(name)["runnable"]["max"] == spinners


@on(ICOUNT)
def test_every_pinned_spinner_is_runnable_whenever_a_throttle_or_stall_begins(guest):
    starts = guest.events("pinned", "throttle") + guest.events("pinned", "stall")
    window = while_all_threads_run(guest, "pinned")
    assert {event["runnable"] for event in during(starts, window)} == {8}


@on(ICOUNT)
@pytest.mark.parametrize("name, spinners", [("three", 3), ("eight", 8)])
def test_spinners_that_change_cpus_are_all_counted_in_every_period(guest, name, spinners):
    # A thread that is changing CPUs when the first throttle begins is counted at its next switch.
    periods = during(guest.events(name, "period"), while_all_threads_run(guest, name))
    assert {period["peak_runnable"] for period in periods[:-1]} == {spinners}


@on(ALL_BOOTS)
@pytest.mark.parametrize("name", GROUPS)
def test_stalls_never_overlap_and_never_exceed_the_elapsed_time(guest, name):
    stalls, freezes = guest.events(name, "stall"), guest.events(name, "stop")
    # Only the parent's limit is sure to throttle both/loose.
    assert stalls or name == "both/loose"
    assert all(stall["end_ns"] <= later["start_ns"] for stall, later in zip(stalls, stalls[1:]))
    assert sum(stall["stopped_ns"] for stall in stalls) == sum(map(length, freezes))
    for span in guest.records("live.out"):
        [group] = [group for group in span["groups"] if group["path"] == f"/{name}"]
        assert group["stops"]["total_ns"] <= group["stalls"]["total_ns"] <= span["duration_ns"]


@on(ICOUNT)
def test_the_kernels_counter_exceeds_the_elapsed_time_and_stalls_do_not(guest):
    threads = guest.threads("eight")
    lived = max(thread["end_ns"] for thread in threads) - min(
        thread["start_ns"] for thread in threads
    )
    assert guest.cpu_stat("eight")["throttled_ns"] > 2 * lived
    # The group can run for at most 10 ms of each 100 ms, which happens if one CPU gets all of it.
    assert 0.85 * lived < guest.group("eight")["stalls"]["total_ns"] < lived + 200 * MS


@on(ALL_BOOTS)
def test_intervals_add_up_to_the_summary(guest):
    assert (
        sum(interval["duration_ns"] for interval in guest.intervals())
        == guest.summary()["duration_ns"]
    )
    for total in guest.summary()["groups"]:
        parts = [
            group
            for part in guest.intervals()
            for group in part["groups"]
            if group["id"] == total["id"]
        ]
        assert sum(part["periods"] for part in parts) == total["periods"]
        assert sum(part["usage_ns"] for part in parts) == total["usage_ns"]
        for kind in ("stalls", "stops"):
            assert sum(part[kind]["total_ns"] for part in parts) == total[kind]["total_ns"]
            ended = sum(part[kind]["count"] - part[kind]["open"] for part in parts)
            assert ended == total[kind]["count"]
