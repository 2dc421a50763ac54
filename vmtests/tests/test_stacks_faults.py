"""Checks sampling when files hang or mislead, samples get lost, and the tracer lacks rights."""

import re
from pathlib import Path

import pytest
from boots import boot, on
from guest import stacks
from profiles import profile, share

SCRIPT = f"""
{stacks.FUNCTIONS}
for group in hung fine lossy plugged flight; do make_group $group 40000; done

# A process is running from a file whose reads then never return.
cp /bin/split-static /tmp/hangs
in_group hung /tmp/hangs 900000 &
pause 0.5
block_reads /tmp/hangs &
blocker=$!
pause 0.2
wait_until_idle fine
save_counters before fine
start_tracer hang --json --stacks --save hang.trace
in_group fine split 4000 >/dev/null
wait_until_idle fine
save_counters after fine
stop_tracers hang
kill $blocker
kill_group hung
throttlescope profile hang.trace --json --from 6s >late.profiles 2>/dev/null
profiles hang

# The main ring buffer of this size holds the 1.5 s, and the ring of samples does not.
start_tracer lossy --json --stack-rate 1000 --ring-size 32K --cgroup lossy --save lossy.trace
signal_tracer lossy STOP
in_group lossy split 600 >/dev/null
signal_tracer lossy CONT
wait_until_idle lossy
save_counters after lossy
stop_tracers lossy
profiles lossy
attempt lossy_text throttlescope profile lossy.trace

echo 0 >/sys/devices/system/cpu/cpu1/online
start_tracer plugged record --stacks --cgroup plugged -o plugged.trace
echo 1 >/sys/devices/system/cpu/cpu1/online
pause 2
in_group plugged taskset 2 split 400 >/dev/null
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
pause 2.3
in_group plugged taskset 2 split-static 400 >/dev/null
stop_tracers plugged
profiles plugged

start_tracer serve serve --stacks --flight-dir /out/traces --trigger 'stall>30ms' \\
    --keep 2s --after 2s
pause 11
in_group flight split 1500 >/dev/null
pause 2
stop_tracers serve
cp traces/flight@* flight.trace
profiles flight

make_group app 40000
in_group app split 900000 &
in_group app dd if=/dev/urandom of=/dev/null bs=64k &
with() {{
    local granted="+bpf,+perfmon$1"
    shift
    /bin/setpriv --reuid 65534 --inh-caps $granted --ambient-caps $granted "$@"
}}
trace="throttlescope profile --json --cgroup app --duration 1500ms"
attempt paranoid with "" $trace
attempt paranoid_doctor with "" throttlescope doctor
echo 2 >/proc/sys/kernel/perf_event_paranoid
attempt few_rights with "" $trace
attempt enough_rights with ,+sys_ptrace,+dac_read_search,+syslog $trace
attempt own_pids unshare --pid --fork --mount-proc $trace
"""

SETTINGS = {"folders": (stacks.scripts, stacks.c_programs), "programs": (Path("/usr/bin/setpriv"),)}
BOOTS = [boot("6.12", SCRIPT, **SETTINGS), boot("7.3", SCRIPT, full=True, **SETTINGS)]


@on(BOOTS)
def test_a_file_that_hangs_costs_no_event_and_ends_with_a_whole_trace(guest):
    assert guest.status("hang") == 0 and guest.summary("hang")["complete"]
    guest.assert_equals_cpu_stat("fine", "hang")
    found = profile(guest, "hang", "hung")
    assert found["unnamed_share"] > 0.9 and "took too long" in found["notes"][0]


@on(BOOTS)
def test_other_groups_are_named_again_while_a_file_still_hangs(guest):
    assert share(profile(guest, "late", "fine"), "main", "with_calls") > 0.9


@on(BOOTS)
def test_lost_samples_are_counted_and_do_not_make_the_stalls_incomplete(guest):
    found, summary = profile(guest, "lossy", "lossy"), guest.summary("lossy")
    expected = guest.cpu_stat("lossy")["usage_ns"] / found["sample_interval_ns"]
    assert found["lost_samples"] == summary["lost"]["samples"] > expected / 4
    assert found["samples"] + found["lost_samples"] == pytest.approx(expected, rel=0.03)
    assert summary["complete"]
    assert f"lack {found['lost_samples']} samples" in guest.text("lossy_text.out")


@on(BOOTS)
def test_a_cpu_that_comes_online_is_sampled(guest):
    functions = profile(guest, "plugged", "plugged")["functions"]
    assert {one["file"] for one in functions if one["name"] == "main"} == {"split", "split-static"}


@on(BOOTS)
def test_the_flight_recorders_trace_has_the_names(guest):
    found = profile(guest, "flight", "flight")
    assert found["samples"] > 50 and found["lost_samples"] == 0
    assert share(found, "seventy") + share(found, "thirty") > 0.9


@on(BOOTS)
def test_a_refusal_names_the_setting(guest):
    assert guest.status("paranoid") == 3
    assert "perf_event_paranoid is 3, so sampling needs CAP_SYS_ADMIN" in guest.text("paranoid.err")
    assert guest.status("paranoid_doctor") == 0
    assert re.search(r"warning +stacks .*perf_event_paranoid", guest.text("paranoid_doctor.out"))


@on(BOOTS)
def test_missing_rights_are_named_and_those_rights_are_enough(guest):
    [few], [enough] = guest.records("few_rights.out"), guest.records("enough_rights.out")
    assert few["unnamed_share"] == 1
    for right in ("CAP_SYS_PTRACE", "CAP_SYSLOG"):
        assert right in guest.text("few_rights.err") and right in " ".join(few["notes"])
    assert share(enough, "seventy") > 0.1 and share(enough, "vfs_read", "with_calls") > 0.1
    assert "cannot be named" not in guest.text("enough_rights.err")


@on(BOOTS)
def test_a_tracer_in_its_own_pid_namespace_reads_no_process_and_says_why(guest):
    [found] = guest.records("own_pids.out")
    assert "hostPID" in guest.text("own_pids.err")
    assert {one["file"] for one in found["functions"]} == {"kernel", None}
