"""Compares CPU consumers and throttled threads with the threads' own clocks."""

import pytest
from boots import MS, VCPU_WAIT, boot, length, on

SCRIPT = r"""
make_group early 40000
workload --cgroup $CG/early --names early --cpus 1 --duration 1h >/dev/null &
early=$!
sleep 0.2
# At the end of a trace, one probe reads the group's usage and then the thread's. QEMU could run the
# thread in between if it had another CPU than the tracer.
taskset -p 2 $$ >/dev/null
start_tracer across --json --duration 1s --cgroup early
taskset -p 3 $$ >/dev/null
wait_for_tracer across
kill $early

start_tracer live --json --attach $ATTACH
make_group spin 40000
work spin --threads 3 --names spin --cpus 1 --duration 2s >spin.json
make_group unpinned 60000
work unpinned --threads 5 --duration 1500ms >unpinned.json
make_group sleepy 20000
work sleepy --threads 4 --pattern sleepy --work 300us --every 700us --duration 2s >sleepy.json
make_group probes 200000
(
    echo 0 >$CG/probes/cgroup.procs
    for probe in $(seq 20); do /bin/true; done
    for probe in $(seq 300); do (:); done
    workload --names probe --duration 20ms >probes.json
)
wait_until_idle spin unpinned sleepy probes
stop_tracers live
"""

BOOTS = [
    boot("5.10", SCRIPT, cgroup=1, label="threads", shift=2),
    boot("6.1", SCRIPT, attach="kprobe", label="threads", shift=2),
    boot("6.12", SCRIPT, label="threads", shift=2),
    boot("6.18", SCRIPT, label="threads", shift=2),
    boot("7.3", SCRIPT, label="threads", shift=2),
]


def by_tid(group, figures):
    return {entry["tid"]: entry for entry in group[figures]}


@on(BOOTS)
@pytest.mark.parametrize("name", ["spin", "unpinned", "sleepy", "probes", "early"])
def test_cpu_consumers_add_up_to_the_usage(guest, name):
    group = guest.group(name, "across" if name == "early" else "live")
    assert group["usage_ns"] > 0
    for figures in ("spenders", "by_process", "by_name"):
        assert sum(entry["cpu_ns"] for entry in group[figures]) == pytest.approx(
            group["usage_ns"], rel=0.01
        )


@on(BOOTS)
@pytest.mark.parametrize("name", ["spin", "unpinned", "sleepy"])
def test_each_thread_used_what_its_own_clock_says(guest, name):
    spenders = by_tid(guest.group(name), "spenders")
    # The main thread goes on to write the report, after it has read its clock.
    for thread in guest.threads(name)[1:]:
        assert spenders[thread["tid"]]["cpu_ns"] == pytest.approx(thread["cpu_ns"], rel=0.02)


@on(BOOTS)
@pytest.mark.parametrize("name", ["spin", "unpinned"])
def test_a_spinner_waited_all_the_time_that_it_did_not_run(guest, name):
    waiters = by_tid(guest.group(name), "waiters")
    for thread in guest.threads(name)[1:]:
        waiter = waiters[thread["tid"]]
        off_cpu = length(thread) - thread["cpu_ns"]
        # The thread can also wait a period before it first reads its clock, and one at the end.
        assert (
            0.95 * off_cpu
            <= waiter["stalled_ns"] + waiter["queued_ns"]
            <= 1.05 * off_cpu + 200 * MS
        )


@on(BOOTS)
def test_three_spinners_on_one_cpu_share_its_stalls_and_queue_behind_each_other(guest):
    group = guest.group("spin")
    for thread in guest.threads("spin"):
        waiter = by_tid(group, "waiters")[thread["tid"]]
        assert waiter["stalled_ns"] == pytest.approx(group["stalls"]["total_ns"], rel=0.06)
        assert waiter["queued_ns"] == pytest.approx(group["usage_ns"] - waiter["cpu_ns"], rel=0.05)
    assert group["verdict"]["kind"] != "contended"


@on(BOOTS)
def test_a_sleeper_was_stalled_for_as_long_as_it_was_late(guest):
    waiters = by_tid(guest.group("sleepy"), "waiters")
    for thread in guest.threads("sleepy")[1:]:
        late = sum(
            length(request) for request in thread["requests"] if length(request) > 3 * VCPU_WAIT
        )
        assert late > 0
        assert waiters[thread["tid"]]["stalled_ns"] == pytest.approx(late, rel=0.05)


@on(BOOTS)
def test_short_processes_are_counted_and_hundreds_are_merged_by_name(guest):
    group = guest.group("probes")
    [probe] = guest.threads("probes")
    assert by_tid(group, "spenders")[probe["tid"]]["cpu_ns"] >= probe["cpu_ns"] > 0
    assert len(group["spenders"]) <= 256
    assert any(entry["comm"] == "sh" and entry["pid"] is None for entry in group["spenders"])
