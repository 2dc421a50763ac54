"""Groups that are made, resized, renamed or removed during a trace, or stalling as it starts."""

import pytest
from boots import MS, TICK, VCPU_WAIT, assert_same_spans, boot, during, on

SCRIPT = r"""
# A long period, so that the trace both starts and ends within a stall.
make_group spanning 1000 1000000
workload --cgroup $CG/spanning --threads 2 --cpus 1 --duration 1h &
make_group pod 30000
make_group free
sleep 0.3
taskset -p 1 $$ >/dev/null
start_tracer live --attach $ATTACH --json
start_tracer events events --attach $ATTACH --json
for tracer in live events; do signal_tracer $tracer STOP; done

make_group free/brief 20000
work free/brief --cpus 2 --duration 200ms >brief.json
rmdir $CG/free/brief
make_group free/brief 40000
work free/brief --duration 200ms >/dev/null

make_group resized 50000
work resized --threads 2 --cpus 2,3 --duration 2s >resized.json &
for quota in 150000 max 50000; do sleep 0.5; set_limit resized $quota; done
wait $!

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

# cpu.stat, unlike the quota, gives a group what a thread had used, unaccounted, when another CPU
# moved it in. A mover on the thread's own CPU has it accounted first.
make_group local_move 10000
start_work free --cpus 2
sleep 0.3
taskset -c 2 cat $CG/free/cgroup.procs >$CG/local_move/cgroup.procs
sleep 0.35
taskset -c 2 cat $CG/local_move/cgroup.procs >$CG/free/cgroup.procs
sleep 0.1
kill $(cat $CG/free/cgroup.procs)

make_group "$(printf 'a"b\\c\033[31m\377,\303\251 z')" 20000
if [ $CGROUP = 1 ]; then
    make_group old
    make_group old/inner 20000
    mv $CG/old $CG/new
fi

wait_until_idle resized pod remote_move local_move
for tracer in live events; do signal_tracer $tracer CONT; done
stop_tracers live events
save_counters after resized pod remote_move local_move
"""

BOOTS = [
    boot("5.10", SCRIPT, "kprobe", cpus=4, shift=1),
    boot("6.12", SCRIPT, cpus=4, shift=1, cgroup=1),
    boot("6.18", SCRIPT, cpus=4, shift=1, cgroup=1),
    boot("7.3", SCRIPT, cpus=4, shift=1),
]


@on(BOOTS)
def test_nothing_is_lost(guest):
    assert guest.summary()["lost"] == {"events": 0, "groups": 0, "probe_misses": 0}


@on(BOOTS)
def test_a_stall_that_spans_the_whole_trace_is_cut_at_both_ends_and_in_every_interval(guest):
    stalls = guest.events("spanning", "stall")
    assert stalls[0]["cut"] and stalls[-1]["cut"]
    assert not any(stall.get("cut") for stall in stalls[1:-1])
    assert stalls[0]["runnable"] >= 1
    for interval in guest.intervals():
        [group] = [group for group in interval["groups"] if group["path"] == "/spanning"]
        # 1 ms a second, which can be spent a tick at a time.
        assert interval["duration_ns"] - group["stops"]["total_ns"] < 2 * TICK
        assert group["stalls"]["count"] >= 1


@on(BOOTS)
def test_a_group_that_lived_200_ms_keeps_its_path_apart_from_its_successor(guest):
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
        # It is older than the trace, and its timer fired twice when its limit was set.
        assert guest.group(name)["periods"] == guest.cpu_stat(name)["periods"] - 2
    else:
        guest.assert_equals_cpu_stat(name)


@on(BOOTS)
@pytest.mark.parametrize("name", ["resized", "pod", "local_move"])
def test_usage_is_still_within_one_percent(guest, name):
    assert guest.group(name)["usage_ns"] == pytest.approx(guest.cpu_stat(name)["usage_ns"], 0.01)


@on(BOOTS)
def test_a_cgroup_made_under_a_limit_is_held_by_it(guest):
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
