"""Checks usage where it is hardest: many CPUs, PREEMPT_RT, and periods shorter than a tick."""

import pytest
from boots import boot, on
from guest.built_kernels import CLANG

# cpu.stat gives a group the time that a thread ran just before it joined. So each shell joins its
# group and sleeps, and only then are the counters read.
PREPARE = """
prepare() {
    local group="$1"
    shift
    mkfifo "/tmp/$group"
    sh -c "echo 0 >$CG/$group/cgroup.procs; read -r _ </tmp/$group; workload $* >/dev/null; :" &
    shells="$shells $!"
    groups="$groups $group"
}
trace_all() {
    sleep 0.5
    wait_until_idle $groups
    save_counters before $groups
    start_tracer live --ring-size 16M --json --interval 1h
    for group in $groups; do echo >"/tmp/$group"; done
    wait $shells
    wait_until_idle $groups
    stop_tracers live
    save_counters after $groups
}
"""

TINY = [f"tiny{number}" for number in range(16)]
WIDE = f"""{PREPARE}
for group in {" ".join(TINY)}; do
    make_group $group 2000
    prepare $group --pattern sleepy --threads 2 --work 100us --every 5ms --duration 100ms
done
trace_all
"""

SHORT_PERIODS = f"""{PREPARE}
make_group spinner 1000 1000
make_group crowd 1500 1009
prepare spinner --duration 2s
prepare crowd --threads 3 --duration 2s
trace_all
"""

# With PREEMPT_RT, the period timer runs with interrupts on, and a thread that holds a kernel lock
# can inherit a real-time priority. The two ping-pongs send many interrupts and take many locks.
SPINNERS = [f"spinner{number}" for number in range(8)]
MIXED = f"""{PREPARE}
for group in {" ".join(SPINNERS)}; do
    make_group $group 2000 10007
    prepare $group --threads 2 --duration 2s
done
make_group ping 1000 1009
prepare ping --pattern pingpong --cpus 0,1 --rounds 2000
make_group pong 1000 1013
prepare pong --pattern pingpong --cpus 2,3 --rounds 2000
trace_all
"""


def slow_boot(kernel, script, label, **settings):
    return [boot(kernel, script, label=label, full=True, refill_phase_us=None, **settings)]


SHORT_PERIOD_BOOTS = [
    *slow_boot("6.12", SHORT_PERIODS, "short-periods"),
    *slow_boot(CLANG, SHORT_PERIODS, "short-periods"),
]


def assert_usage_equals_cpu_stat(guest, names, share):
    traced = {name: guest.group(name)["usage_ns"] for name in names}
    kernel = {name: guest.cpu_stat(name)["usage_ns"] for name in names}
    assert guest.summary()["complete"]
    assert traced == pytest.approx(kernel, rel=share)


@on(slow_boot("6.12", WIDE, "wide", cpus=64, memory_mib=2048, shift=1))
def test_tiny_groups_on_64_cpus_have_the_usage_of_cpu_stat(guest):
    assert_usage_equals_cpu_stat(guest, TINY, 0.001)


@on(slow_boot("7.3-rt", MIXED, "mixed", cpus=4))
def test_with_preempt_rt_the_usage_is_that_of_cpu_stat(guest):
    assert_usage_equals_cpu_stat(guest, SPINNERS, 0.01)


# Each throttle of a classic kernel is followed by a search for other work, which is not usage.
@on(SHORT_PERIOD_BOOTS)
def test_groups_that_are_throttled_very_often_have_the_usage_of_cpu_stat(guest):
    assert_usage_equals_cpu_stat(guest, ["spinner", "crowd"], 0.001)


@on(SHORT_PERIOD_BOOTS)
def test_one_thread_is_never_said_to_use_much_more_than_one_cpu(guest):
    # Ten ticks are measured together, and can be charged for one more.
    assert guest.group("spinner")["millicores"]["max"] <= 1100
