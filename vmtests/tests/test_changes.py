"""Checks groups that are created, resized, renamed or removed, or stalled when a trace starts."""

import pytest
from boots import MS, TICK, VCPU_WAIT, assert_same_spans, boot, during, near, on

SCRIPT = r"""
# The period is long, so that the trace both starts and ends within a stall.
make_group spanning 1000 1000000
workload --cgroup $CG/spanning --threads 2 --cpus 1 --duration 1h &
make_group pod 30000
make_group free
sleep 0.3
taskset -p 1 $$ >/dev/null
start_tracer live --attach $ATTACH --json
start_tracer events events --attach $ATTACH --json
for tracer in live events; do signal_tracer $tracer STOP; done

# If the spanning group were refilled in these 200 ms, QEMU could run its CPU first.
wait_for_next_period spanning
make_group free/brief 20000
work free/brief --cpus 2 --duration 200ms >brief.json
rmdir $CG/free/brief
make_group free/brief 40000
work free/brief --duration 200ms >/dev/null

make_group resized 50000
work resized --threads 2 --cpus 2,3 --duration 2s >resized.json &
for quota in 150000 max 50000; do sleep 0.5; set_limit resized $quota; done
wait $!

# These 500 ms must not have a refill of the spanning group either.
wait_for_next_period spanning
make_group pod/new_child
work pod/new_child --cpus 2 --duration 500ms >new_child.json

make_group remote_move 10000
work free --cpus 2 --duration 1s >moved.json &
sleep 0.3
cat $CG/free/cgroup.procs >$CG/remote_move/cgroup.procs
sleep 0.35
cat $CG/remote_move/cgroup.procs >$CG/free/cgroup.procs
workload --duration 0 >after_move.json
wait $!

# When another CPU moves a running thread, cpu.stat gives the thread's unaccounted time to the new
# group, and the quota does not. A move from the thread's own CPU accounts that time first.
make_group local_move 10000
start_work free --cpus 2
sleep 0.3
taskset -c 2 cat $CG/free/cgroup.procs >$CG/local_move/cgroup.procs
sleep 0.35
taskset -c 2 cat $CG/local_move/cgroup.procs >$CG/free/cgroup.procs
sleep 0.1
kill $(cat $CG/free/cgroup.procs)

# Neither limit throttles one thread, so the thread is running on CPU 2 when CPU 0 moves it.
make_group source 200000
make_group target 200000
work source --cpus 2 --duration 600ms --gap 1h >running.json &
sleep 0.3
workload --duration 0 >before_running_move.json
cat $CG/source/cgroup.procs >$CG/target/cgroup.procs
workload --duration 0 >after_running_move.json
wait $!

make_group "$(printf 'a"b\\c\033[31m\377,\303\251 z')" 20000
if [ $CGROUP = 1 ]; then
    make_group old
    make_group old/inner 20000
    mv $CG/old $CG/new
fi

wait_until_idle resized pod remote_move local_move source target
for tracer in live events; do signal_tracer $tracer CONT; done
stop_tracers live events
save_counters after resized pod remote_move local_move source target
"""

# These tests count the writes to limits, and setting the phase would add some.
SETTINGS = {"cpus": 4, "shift": 1, "refill_phase_us": None}
BOOTS = [
    boot("5.10", SCRIPT, "kprobe", **SETTINGS),
    boot("6.12", SCRIPT, cgroup=1, **SETTINGS),
    boot("6.18", SCRIPT, cgroup=1, **SETTINGS),
    boot("7.3", SCRIPT, **SETTINGS),
]


@on(BOOTS)
def test_nothing_is_lost(guest):
    assert guest.summary()["lost"] == {"events": 0, "groups": 0, "probe_misses": 0, "requests": 0}


@on(BOOTS)
def test_a_stall_that_spans_the_whole_trace_is_truncated_at_both_ends_and_in_every_interval(guest):
    stalls = guest.events("spanning", "stall")
    assert stalls[0]["cut"] and stalls[-1]["cut"]
    assert not any(stall.get("cut") for stall in stalls[1:-1])
    assert stalls[0]["runnable"] >= 1
    assert len(guest.intervals()) >= 5
    for interval in guest.intervals():
        [group] = [group for group in interval["groups"] if group["path"] == "/spanning"]
        # The quota is 1 ms a second, but the threads can use a whole tick at once.
        assert interval["duration_ns"] - group["stops"]["total_ns"] < 2 * TICK
        assert group["stalls"]["count"] >= 1


@on(BOOTS)
def test_a_group_that_lived_200_ms_is_separate_from_the_next_group_with_its_path(guest):
    groups = [group for group in guest.summary()["groups"] if group["path"] == "/free/brief"]
    first, second = sorted(groups, key=lambda group: group["id"])
    assert (first["removed"], first["quota_us"]) == (True, 20000)
    assert (second["removed"], second["quota_us"]) == (False, 40000)
    [thread] = guest.threads("brief")
    stalls = [stall for stall in guest.events("free/brief", "stall") if stall["id"] == first["id"]]
    assert_same_spans(during(stalls, thread), thread["gaps"])
    assert first["usage_ns"] == pytest.approx(thread["cpu_ns"], abs=2 * MS)


@on(BOOTS)
def test_each_write_to_a_limit_is_an_event_and_later_periods_have_its_budget(guest):
    limits = guest.events("resized", "limit")
    assert [write["quota_us"] for write in limits] == [50000, 150000, None, 50000]
    budgets = []
    for period in guest.events("resized", "period"):
        if not period["limit_written"]:
            in_force = [write for write in limits if write["time_ns"] < period["end_ns"]][-1]
            assert period["budget_ns"] == in_force["quota_us"] * 1000
            budgets.append(period["budget_ns"])
    assert set(budgets) == {50 * MS, 150 * MS}
    lifted = {"start_ns": limits[2]["time_ns"], "end_ns": limits[3]["time_ns"]}
    assert during(guest.events("resized", "stall"), lifted) == []


@on(BOOTS)
@pytest.mark.parametrize("name", ["resized", "pod", "remote_move", "local_move"])
def test_the_kernels_counters_are_still_matched(guest, name):
    if name == "pod":
        # This group is older than the trace, and its timer fired twice when its limit was set.
        assert guest.group(name)["periods"] == guest.cpu_stat(name)["periods"] - 2
    else:
        guest.assert_equals_cpu_stat(name)


@on(BOOTS)
@pytest.mark.parametrize("name", ["resized", "pod", "local_move"])
def test_usage_is_still_within_one_percent(guest, name):
    assert guest.group(name)["usage_ns"] == pytest.approx(guest.cpu_stat(name)["usage_ns"], 0.01)


# The kernel accounts a spinner's time at each tick, and that tick waits while the mover's CPU runs.
MAX_UNACCOUNTED = TICK + VCPU_WAIT


@on(BOOTS)
def test_after_a_move_from_another_cpu_usage_and_cpu_stat_differ_only_by_unaccounted_time(guest):
    kernel = guest.cpu_stat("remote_move")["usage_ns"]
    assert kernel > 5 * TICK
    assert guest.group("remote_move")["usage_ns"] == near(kernel, MAX_UNACCOUNTED)


@on(BOOTS)
def test_a_move_from_another_cpu_divides_usage_at_the_move_and_loses_none(guest):
    source, target = (guest.group(name)["usage_ns"] for name in ("source", "target"))
    kernel_source, kernel_target = (
        guest.cpu_stat(name)["usage_ns"] for name in ("source", "target")
    )
    # cpu.stat gives the unaccounted time to the target. The sum does not depend on that.
    assert source + target == near(kernel_source + kernel_target, MS)
    assert -MS <= source - kernel_source <= MAX_UNACCOUNTED

    # The thread never left its CPU, so its usage is also the time that has passed.
    [thread] = guest.threads("running")
    [before], [after] = guest.threads("before_running_move"), guest.threads("after_running_move")
    assert source + target == pytest.approx(thread["cpu_ns"], 0.01)
    assert before["end_ns"] < thread["start_ns"] + source < after["start_ns"] + MS


@on(BOOTS)
def test_a_cgroup_made_under_a_limit_is_throttled_by_it(guest):
    [thread] = guest.threads("new_child")
    assert_same_spans(during(guest.events("pod", "stall"), thread), thread["gaps"])
    assert "/pod/new_child" not in guest.paths("live")


@on(BOOTS)
def test_a_thread_that_is_moved_in_and_out_stalls_only_while_it_is_inside(guest):
    [thread] = guest.threads("moved")
    [moved_out] = guest.threads("after_move")
    # 5.10 leaves the CPU idle after such a move, so the thread's last gap can go on.
    gaps = [
        {**gap, "end_ns": min(gap["end_ns"], moved_out["start_ns"])}
        for gap in thread["gaps"]
        if gap["start_ns"] < moved_out["start_ns"]
    ]
    assert_same_spans(guest.events("remote_move", "stall"), gaps, within=2 * VCPU_WAIT)


@on(BOOTS)
def test_any_bytes_in_a_name_stay_text(guest):
    assert '/a"b\\c\x1b[31m\\xff,é z' in guest.paths("live")
    assert guest.text("live.out").isascii() and "\x1b" not in guest.text("live.out")


@on([case for case in BOOTS if case.guest.cgroup == 1])
def test_renaming_an_ancestor_changes_the_path(guest):
    assert "/new/inner" in guest.paths("live") and "/old/inner" not in guest.paths("live")
