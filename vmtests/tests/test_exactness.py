"""The tracer against the kernel's own counters, the workload's own clock, and arithmetic."""

import os
import re

import pytest
from boots import MS, TURN, US, assert_same_stretches, boot, during, length, on
from guest.kernels import MATRIX

CPUS = 4

# Counted CPUs take turns, so a thread sees a gap whenever another CPU is busy. Where gaps are
# compared, the readers are therefore paused, and the records wait in the ring.
SCRIPT = """
taskset -p 1 $$ >/dev/null
make_group spinner 33000
make_group trio 150000
make_group crowd 10000
make_group sleepy 20000
make_group packed 10000
make_group debtor 1000 10300
make_group woken 20000
make_group split 60000
make_group parent 50000
make_group parent/one
make_group parent/two
make_group both 50000
make_group both/tight 20000
make_group both/loose 40000
groups="spinner trio crowd packed sleepy debtor woken split parent both both/tight both/loose"
# So that no counter starts from 0.
work spinner --duration 150ms >/dev/null
wait_until_idle $groups
save_counters before $groups

start_tracer live --attach $ATTACH --json --interval 250ms
start_tracer events events --attach $ATTACH --json

anywhere trio --threads 3 --duration 500ms >trio.json
anywhere crowd --threads 8 --duration 1s >crowd.json
anywhere packed --threads 8 --cpus 0,1,2,3 --duration 1s >packed.json
anywhere sleepy --threads 5 --pattern sleepy --work 700us --every 1ms --duration 1s >sleepy.json
for tracer in live events; do signal_tracer $tracer STOP; done
work spinner --cpus 3 --duration 1s >spinner.json
work debtor --cpus 3 --duration 500ms >debtor.json
work woken --cpus 3 --pattern even --work 21ms --every 70ms --duration 2s >woken.json
work split --threads 2 --cpus 2,3 --duration 1s >split.json
work parent/one --cpus 2 --duration 1s >one.json &
work parent/two --cpus 3 --duration 1s >two.json
wait $!
work both/tight --cpus 2 --duration 1s >tight.json &
work both/loose --cpus 3 --duration 1s >loose.json
wait $!
for tracer in live events; do signal_tracer $tracer CONT; done

wait_until_idle $groups
stop_tracers live events
save_counters after $groups
"""

MOVING_ITSELF = """
anywhere() { taskset -c 0-3 workload --cgroup "$CG/$@"; }
"""
# cpu.stat gives a running thread's time since its last tick to the cgroup that it moves into, and
# the quota does not. On the host's clock that can be any length, so the thread is moved asleep.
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


def counted(kernel, attach="fentry", **settings):
    return boot(kernel, MOVING_ITSELF + SCRIPT, attach, cpus=CPUS, shift=1, **settings)


def parallel(kernel, attach="fentry"):
    """The host can hold up any CPU at any instruction, so nothing is asserted about timing."""
    return boot(kernel, MOVED_ASLEEP + SCRIPT, attach, cpus=CPUS, parallel=True)


COUNTED = [*map(counted, MATRIX), *(counted(one, "kprobe", cgroup=1) for one in ("5.10", "7.3"))]
PARALLEL = [parallel("6.1"), parallel("6.18", "kprobe"), parallel("7.3")]
if os.environ.get("THROTTLESCOPE_ARM64"):
    ARM64 = [("6.1-arm64", "kprobe"), ("6.12-arm64", "fentry")]  # its fentry came with 6.4
    COUNTED, PARALLEL = ([kind(*one) for one in ARM64] for kind in (counted, parallel))
EVERY = COUNTED + PARALLEL

GROUPS = re.search(r'groups="(.*)"', SCRIPT)[1].split()
# No multiple of half a tick, so that some refill comes just after one, and a whole tick is spent.
DEBTORS_PERIOD = 10_300 * US
MODELS = {"6.18": "task-based", "7.3": "unified"}


def union(stretches):
    merged = []
    for one in sorted(stretches, key=lambda stretch: stretch["start_ns"]):
        if merged and one["start_ns"] <= merged[-1]["end_ns"]:
            merged[-1]["end_ns"] = max(merged[-1]["end_ns"], one["end_ns"])
        else:
            merged.append({"start_ns": one["start_ns"], "end_ns": one["end_ns"]})
    return merged


def overlap(these, those):
    return [
        {"start_ns": start, "end_ns": end}
        for one in these
        for other in those
        if (start := max(one["start_ns"], other["start_ns"]))
        < (end := min(one["end_ns"], other["end_ns"]))
    ]


def all_live(guest, name):
    threads = guest.threads(name)
    return {
        "start_ns": threads[0]["start_ns"] + TURN,  # it has woken the others, and they are queued
        "end_ns": min(one["end_ns"] for one in threads),
    }


@on(EVERY)
def test_the_trace_is_complete_and_names_the_model(guest):
    summary = guest.summary()
    assert summary["lost"] == {"events": 0, "groups": 0, "probe_misses": 0}
    assert summary["complete"] and summary["caveats"] == []
    assert {hook.split(":")[0] for hook in summary["hooks"]} == {guest.attach}
    assert summary["model"] == MODELS.get(guest.settings.kernel, "classic")
    assert guest.paths("live") == {f"/{name}" for name in GROUPS}
    assert guest.status("live") == guest.status("events") == 0


@on(EVERY)
@pytest.mark.parametrize("name", GROUPS)
def test_the_kernels_three_counters_are_matched_exactly(guest, name):
    guest.assert_equals_cpu_stat(name, must_throttle=name != "both/loose")


@on(COUNTED)
@pytest.mark.parametrize("name", GROUPS)
def test_usage_is_within_one_percent(guest, name):
    assert guest.group(name)["usage_ns"] == pytest.approx(guest.cpu_stat(name)["usage_ns"], 0.01)


@on(COUNTED)
@pytest.mark.parametrize("name", GROUPS)
def test_runtime_is_conserved_over_the_periods_that_emptied_the_pool(guest, name):
    # A period ended with an empty pool if nothing went back to it after it ran dry.
    returns = [one["time_ns"] for one in guest.events(name, "grant") if one["kind"] == "return"]
    emptied = [
        period
        for period in guest.events(name, "period")
        if period["dry_after_ns"] is not None
        and period["throttled_periods"] > 0
        and not any(
            period["start_ns"] + period["dry_after_ns"] <= time <= period["end_ns"]
            for time in returns
        )
    ]
    assert emptied or name in ("sleepy", "woken", "both/loose")
    for period in emptied:
        net = period["granted_ns"] - period["returned_ns"]
        assert net == pytest.approx(period["budget_ns"], 0.01), period


@on(EVERY)
@pytest.mark.parametrize("name", GROUPS)
def test_what_was_granted_and_not_returned_was_used(guest, name):
    # Where the host holds up a CPU inside the scheduler, cpu.stat and the group's entity part.
    group = guest.group(name)
    least, most = sorted([group["usage_ns"], guest.cpu_stat(name)["usage_ns"]])
    net = group["grants"]["granted_ns"] - group["grants"]["returned_ns"]
    # An empty queue is left with up to 1 ms, and had up to 1 ms from before the trace.
    assert net <= most + CPUS * MS
    # Having throttled a child, a classic kernel looks for other work. It charges the search to the
    # child's quota and to both cgroups' usage, but not to the parent's quota. A host that holds
    # the CPU up makes the search as long as it likes.
    if not (name == "both" and guest.settings.parallel and guest.summary()["model"] == "classic"):
        assert net >= least - CPUS * MS


@on(COUNTED)
@pytest.mark.parametrize("name", ["spinner", "debtor"])
def test_a_lone_spinners_stalls_are_the_gaps_that_it_saw(guest, name):
    [thread] = guest.threads(name)
    assert_same_stretches(during(guest.events(name, "stall"), thread), thread["gaps"])
    assert_same_stretches(during(guest.events(name, "stop"), thread), thread["gaps"])


@on(COUNTED)
def test_a_debt_larger_than_the_quota_makes_one_stall_of_several_stalled_periods(guest):
    [thread] = guest.threads("debtor")
    longest = max(guest.events("debtor", "stall"), key=length)
    assert length(longest) > 2 * DEBTORS_PERIOD
    for period in during(guest.events("debtor", "period"), longest):
        if period["end_ns"] < longest["end_ns"]:
            assert (period["kind"], period["granted_ns"]) == ("exhausted", 1 * MS)
    assert len(thread["gaps"]) < guest.group("debtor")["throttled_periods"]


@on(COUNTED)
def test_a_thread_that_wakes_on_a_throttled_queue_stalls_from_then_and_not_before(guest):
    # Whenever a request was due and the thread was not at work, it was the limit that held it.
    [thread] = guest.threads("woken")
    stalls = during(guest.events("woken", "stall"), thread)
    busy = union(thread["requests"])
    waited = sum(map(length, busy)) - len(thread["requests"]) * 21 * MS
    assert sum(map(length, overlap(stalls, busy))) == pytest.approx(waited, 0.01)
    assert sum(map(length, stalls)) == pytest.approx(waited, 0.01)


@on(COUNTED)
@pytest.mark.parametrize("name, files", [("split", ["split"]), ("parent", ["one", "two"])])
def test_a_stall_is_any_threads_gap_and_a_stop_is_all_of_theirs(guest, name, files):
    one, other = (thread for file in files for thread in guest.threads(file))
    both_live = {
        "start_ns": max(one["start_ns"], other["start_ns"]),
        "end_ns": min(one["end_ns"], other["end_ns"]) - 100 * MS,
    }
    any_gap, all_gaps = union(one["gaps"] + other["gaps"]), overlap(one["gaps"], other["gaps"])
    assert_same_stretches(guest.events(name, "stall"), any_gap, TURN, both_live)
    assert_same_stretches(guest.events(name, "stop"), all_gaps, TURN, both_live)


@on(COUNTED)
@pytest.mark.parametrize("child, cpu", [("tight", 2), ("loose", 3)])
def test_under_two_limits_each_gap_is_held_by_one_or_both(guest, child, cpu):
    [thread] = guest.threads(child)
    on_its_cpu = [one for one in guest.events("both", "throttle") if one["cpu"] == cpu]
    held = guest.events(f"both/{child}", "stall")
    held += overlap(guest.events("both", "stall"), on_its_cpu)
    assert_same_stretches(during(union(held), thread), thread["gaps"], within=TURN)


@on(EVERY)
@pytest.mark.parametrize(
    "name, spinners",
    [("spinner", 1), ("split", 2), ("trio", 3), ("crowd", 8), ("parent", 2), ("both", 2)],
)
def test_with_n_spinners_at_most_n_are_runnable_and_all_were_seen(guest, name, spinners):
    assert guest.group(name)["runnable"]["max"] == spinners


@on(COUNTED)
def test_every_pinned_spinner_is_runnable_whenever_a_throttle_or_stall_begins(guest):
    beginnings = guest.events("packed", "throttle") + guest.events("packed", "stall")
    assert {one["runnable"] for one in during(beginnings, all_live(guest, "packed"))} == {8}


@on(COUNTED)
@pytest.mark.parametrize("name, spinners", [("trio", 3), ("crowd", 8)])
def test_spinners_that_change_cpus_are_all_counted_in_every_period(guest, name, spinners):
    # One that is between two queues as the first is throttled is counted when it next switches.
    periods = during(guest.events(name, "period"), all_live(guest, name))
    assert {one["peak_runnable"] for one in periods[:-1]} == {spinners}


@on(EVERY)
@pytest.mark.parametrize("name", GROUPS)
def test_stalls_never_overlap_and_so_never_outlast_the_time(guest, name):
    stalls = guest.events(name, "stall")
    assert all(one["end_ns"] <= later["start_ns"] for one, later in zip(stalls, stalls[1:]))
    assert sum(one["stopped_ns"] for one in stalls) == sum(map(length, guest.events(name, "stop")))
    for stretch in guest.records("live.out"):
        [group] = [one for one in stretch["groups"] if one["path"] == f"/{name}"]
        assert group["stops"]["total_ns"] <= group["stalls"]["total_ns"] <= stretch["duration_ns"]


@on(COUNTED)
def test_the_kernels_counter_outruns_the_clock_and_stalls_do_not(guest):
    threads = guest.threads("crowd")
    lived = max(one["end_ns"] for one in threads) - min(one["start_ns"] for one in threads)
    assert guest.cpu_stat("crowd")["throttled_ns"] > 2 * lived
    # 10 ms of each 100 can be spent, on one CPU at worst.
    assert 0.85 * lived < guest.group("crowd")["stalls"]["total_ns"] < lived + 200 * MS


@on(EVERY)
def test_intervals_add_up_to_the_summary(guest):
    assert sum(one["duration_ns"] for one in guest.intervals()) == guest.summary()["duration_ns"]
    for total in guest.summary()["groups"]:
        parts = [
            one for part in guest.intervals() for one in part["groups"] if one["id"] == total["id"]
        ]
        assert sum(one["periods"] for one in parts) == total["periods"]
        assert sum(one["usage_ns"] for one in parts) == total["usage_ns"]
        for kind in ("stalls", "stops"):
            assert sum(one[kind]["total_ns"] for one in parts) == total[kind]["total_ns"]
            ended = sum(one[kind]["count"] - one[kind]["open"] for one in parts)
            assert ended == total[kind]["count"]
