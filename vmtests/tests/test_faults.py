"""Injects faults into a node whose CPUs really run at the same time.

After each fault, the figures must be exact, or the output must say what was lost. The host can
delay any CPU at any instruction, so no test checks timing.
"""

from pathlib import Path

import pytest
from boots import MS, boot, length, on

CHRT = Path("/usr/bin/chrt")

# Each fault has a group of its own, which is made during the trace and is idle at its end.
NODE_FAULTS = r"""
programs() { grep -c bpf_prog_ /proc/kallsyms || true; }
programs >programs.before
make_group spanning 1000 1000000
start_work spanning --threads 2
sleep 0.3
start_tracer within events --json --type stall --cgroup spanning --duration 300ms
until [ -s within.out ] || ! signal_tracer within 0; do sleep 0.1; done
sleep 0.5
set_limit spanning max # Under the limit, the kernel can take a minute to finish the detach.
wait_for_tracer within

set_limit spanning 1000 1000000
sleep 0.3
start_tracer live --attach $ATTACH --json --ring-size 32M
start_tracer second --attach $ATTACH --json --ring-size 32M
programs >programs.during
set_limit spanning max # Under the limit, the threads would take minutes to exit.
kill_work

for generation in 1 2 3; do
    make_group recreated 5000
    start_work recreated --threads 3
    sleep 0.35
    [ $CGROUP = 2 ] || { mv $CG/recreated $CG/renamed; sleep 0.1; mv $CG/renamed $CG/recreated; }
    for pid in $(cat $CG/recreated/cgroup.procs); do echo $pid >$CG/cgroup.procs; done
    [ $generation = 3 ] || rmdir $CG/recreated
    kill_work
done

make_group here 10000
make_group there 15000
start_work here --threads 4
for turn in $(seq 15); do
    for group in there here; do echo $! >$CG/$group/cgroup.procs; sleep 0.03; done
done
kill_work

make_group classes 10000
start_work classes --threads 2 --cpus 1
for turn in $(seq 4); do
    for class in "--fifo -p 1" "--other -p 0" "--idle -p 0" "--batch -p 0"; do
        /bin/chrt $class $!
        sleep 0.04
    done
done
kill_work

make_group frozen 10000
start_work frozen --threads 4
for turn in $(seq 6); do
    sleep 0.13
    if [ $CGROUP = 2 ]; then echo 1 >$CG/frozen/cgroup.freeze; else kill -STOP $!; fi
    sleep 0.13
    if [ $CGROUP = 2 ]; then echo 0 >$CG/frozen/cgroup.freeze; else kill -CONT $!; fi
done
kill_work

make_group exits 5000
for turn in $(seq 6); do
    start_work exits --threads 4
    sleep 0.17
    kill -9 $!
done
kill_work

make_group unplugged 20000
start_work unplugged --threads 4
for turn in 1 2; do
    for state in 0 1; do
        for cpu in 2 3; do sleep 0.15; echo $state >/sys/devices/system/cpu/cpu$cpu/online; done
    done
done
kill_work

make_group rewritten 20000
start_work rewritten --threads 3
file=$CG/rewritten/cpu.max
[ $CGROUP = 2 ] || file=$CG/rewritten/cpu.cfs_quota_us
workload --pattern sleepy --work 1us --every 9ms --duration 2s --rewrite $file >rewrites.json
kill_work

make_group short_period 1000 1000
start_work short_period --threads 3
sleep 1
kill_work

deep=deep
make_group deep 60000
for level in $(seq 9); do
    deep=$deep/$level
    make_group $deep $((60000 - level * 4000))
done
start_work $deep --threads 3
sleep 1
kill_work

make_group forks 50000
for parent in 1 2 3; do
    (echo 0 >$CG/forks/cgroup.procs; for child in $(seq 60); do (:) & done; wait) &
    parents="$parents $!"
done
wait $parents

make_group stepped 20000
start_work stepped
sleep 0.5
date -s @$(($(date +%s) + 3600)) >/dev/null
sleep 0.5
kill_work

groups="recreated here there classes frozen exits unplugged rewritten short_period forks stepped"
groups="$groups deep $deep"
wait_until_idle $groups
stop_tracers live second
save_counters after $groups
sleep 1
programs >programs.after
"""

# These faults affect the tracer's own process.
TRACER_FAULTS = r"""
make_group tracer_limit 20000
mkfifo /tmp/pipe
head -c 1 /tmp/pipe >/dev/null &
throttlescope events --json >/tmp/pipe 2>piped.err &
piped=$!
start_tracer stopped --json --ring-size 16K
start_tracer limited --json
cat /tmp/limited.pid >$CG/tracer_limit/cgroup.procs

make_group busy 20000
start_work busy --threads 3
status=0
wait $piped || status=$?
echo $status >piped.status
signal_tracer stopped STOP
sleep 10
signal_tracer stopped CONT
sleep 2
kill_work
wait_until_idle busy
stop_tracers stopped limited
save_counters after busy

make_group many
[ $CGROUP = 1 ] || echo +cpu >$CG/many/cgroup.subtree_control
cd $CG/many
mkdir $(seq 2000)
for group in $(seq 2000); do echo 10000 >$group/cpu.max; done
cd /out
sleep 1
save_counters before many/1 many/2000
start_tracer many report --json
for group in 1 2000; do start_work many/$group --threads 2; done
sleep 1
kill_work
wait_until_idle many/1 many/2000
stop_tracers many
save_counters after many/1 many/2000
"""

NODE_FAULT_BOOTS = [
    boot(
        kernel, NODE_FAULTS, label="faults", cpus=4, parallel=True, programs=(CHRT,), cgroup=cgroup
    )
    for kernel, cgroup in (("6.1", 1), ("6.18", 2), ("7.3", 2))
]
TRACER_FAULT_BOOTS = [
    boot("6.12", TRACER_FAULTS, label="tracer-faults", cpus=4, parallel=True, memory_mib=1024)
]
DEEPEST = "deep/" + "/".join(map(str, range(1, 10)))


@on(NODE_FAULT_BOOTS)
@pytest.mark.parametrize("tracer", ["live", "second"])
def test_two_tracers_at_once_lose_nothing_and_leave_no_stall_open(guest, tracer):
    summary = guest.summary(tracer)
    assert guest.status(tracer) == 0
    assert summary["lost"] == {"events": 0, "groups": 0, "probe_misses": 0, "requests": 0}
    for group in summary["groups"]:
        assert group["stalls"]["total_ns"] <= summary["duration_ns"]
    # Every group has been idle for two periods by then.
    assert guest.intervals(tracer)[-1]["groups"]
    for group in guest.intervals(tracer)[-1]["groups"]:
        assert not any(stall.get("cut") for stall in group["worst_stalls"]), group["path"]


@on(NODE_FAULT_BOOTS)
@pytest.mark.parametrize(
    "name",
    "here there classes frozen exits unplugged rewritten short_period forks stepped".split()
    + [DEEPEST],
)
def test_the_kernels_counters_are_matched_through_the_fault(guest, name):
    for tracer in ("live", "second"):
        guest.assert_equals_cpu_stat(name, tracer, must_throttle=name != "rewritten")


@on(NODE_FAULT_BOOTS)
def test_a_trace_within_one_stall_has_it_truncated_at_both_ends(guest):
    stalls = guest.events("spanning", "stall", "within")
    assert guest.status("within") == 0
    assert stalls[0]["cut"] and stalls[-1]["cut"]
    assert sum(map(length, stalls)) <= 400 * MS


@on(NODE_FAULT_BOOTS)
def test_a_path_that_is_made_again_is_a_new_group_each_time(guest):
    generations = sorted(
        (group for group in guest.summary()["groups"] if group["path"] == "/recreated"),
        key=lambda group: group["id"],
    )
    assert [group["removed"] for group in generations] == [True, True, False]
    assert all(group["stalls"]["count"] > 0 for group in generations)
    assert generations[-1]["periods"] == guest.cpu_stat("recreated")["periods"]


@on(NODE_FAULT_BOOTS)
def test_a_step_of_the_wall_clock_moves_the_dates_and_no_length(guest):
    offsets = [interval["start_unix_ns"] - interval["start_ns"] for interval in guest.intervals()]
    assert offsets[-1] - offsets[0] == pytest.approx(3600_000 * MS, abs=2000 * MS)
    assert guest.group("stepped")["stalls"]["total_ns"] < 60_000 * MS


@on(NODE_FAULT_BOOTS)
def test_nothing_is_left_in_the_kernel(guest):
    assert int(guest.text("programs.during")) > int(guest.text("programs.before"))
    assert guest.text("programs.after") == guest.text("programs.before")


@on(TRACER_FAULT_BOOTS)
def test_a_closed_pipe_ends_the_trace_quietly(guest):
    assert guest.status("piped") == 0 and guest.text("piped.err").count("\n") == 1


@on(TRACER_FAULT_BOOTS)
def test_a_tracer_that_was_stopped_for_ten_seconds_says_what_it_lost_and_goes_on(guest):
    summary = guest.summary("stopped")
    assert summary["lost"]["events"] > 0 and not summary["complete"]
    assert guest.intervals("stopped")[-1]["complete"]
    assert guest.group("busy", "stopped")["periods"] < guest.cpu_stat("busy")["periods"]


@on(TRACER_FAULT_BOOTS)
def test_a_tracer_under_a_limit_of_its_own_is_still_exact(guest):
    assert guest.summary("limited")["complete"]
    guest.assert_equals_cpu_stat("busy", "limited")


@on(TRACER_FAULT_BOOTS)
def test_two_thousand_groups_are_all_traced(guest):
    assert guest.summary("many")["complete"]
    assert {f"/many/{number}" for number in range(1, 2001)} <= guest.paths("many")
    for name in ("many/1", "many/2000"):
        guest.assert_equals_cpu_stat(name, "many")
