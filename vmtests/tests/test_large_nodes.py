"""No run of a probe may be long, so large walks are split or avoided. They must miss nothing."""

import pytest
from boots import MS, boot, during, on
from guest.kernels import MATRIX

CROWD = 150
# The limit above the 100 cgroups is set during the trace, and its last cgroup already has threads.
# Processes and cgroups come and go while the tracer walks over them.
SCRIPT = f"""
throttlescope doctor >doctor.txt
make_group top
for number in $(seq 100); do make_group top/$number; done
make_group crowd
make_group passing
start_work top/1 --pattern sleepy --work 300us --every 1ms --cpus 1
start_work crowd --threads {CROWD} --cpus 1 --pattern poisson --clump {CROWD} --every 99h --work 1h
while [ "$(wc -l <$CG/crowd/cgroup.threads)" -lt {CROWD} ]; do sleep 0.1; done
set_limit crowd 1000 1000000
sleep 3
taskset 1 sh -c 'while :; do mkdir $CG/passing/$$; rmdir $CG/passing/$$; done' &
churn=$!
start_tracer events events --json --cgroup top --cgroup crowd
start_tracer live --json
kill $churn
save_counters before top
set_limit top 2000
sleep 1
set_limit top max
save_counters after top
signal_tracer live INT
signal_tracer events INT
sleep 1
set_limit crowd max
wait_for_tracer live
wait_for_tracer events
"""
BOOTS = [boot(kernel, SCRIPT, label="large", shift=1) for kernel in MATRIX]


@on(BOOTS)
def test_kernels_from_6_2_are_read_directly(guest):
    is_old = guest.settings.kernel in ("5.10", "6.1")
    assert ("direct reads" in guest.text("doctor.txt")) != is_old


@on(BOOTS)
def test_a_new_limit_above_many_cgroups_covers_the_last_of_them_at_once(guest):
    assert guest.summary()["complete"]
    guest.assert_equals_cpu_stat("top")
    top = guest.group("top")
    assert top["stalls"]["count"] == pytest.approx(top["throttled_periods"], abs=1)
    [limit, _] = guest.events("top", "limit")
    first_period = {"start_ns": limit["time_ns"], "end_ns": limit["time_ns"] + 100 * MS}
    assert during(guest.events("top", "stall"), first_period)


@on(BOOTS)
def test_every_thread_of_a_crowd_that_was_throttled_before_the_trace_is_found(guest):
    assert guest.group("crowd")["runnable"]["max"] == CROWD
