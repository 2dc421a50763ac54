"""Checks the fallback hooks. --avoid imitates a kernel whose compiler has inlined a function."""

import pytest
from boots import assert_same_spans, boot, during, on

AVOIDED = {
    "6.1": "throttle_cfs_rq,unthrottle_cfs_rq,__account_cfs_rq_runtime",
    "6.18": "__account_cfs_rq_runtime,__refill_cfs_bandwidth_runtime,task_change_group_fair",
    "7.3": "throttle_cfs_rq,unthrottle_cfs_rq,sched_cfs_slack_timer",
}

SCRIPT = """
make_group spinner 33000
make_group four_threads 30000
wait_until_idle spinner four_threads
save_counters before spinner four_threads
start_tracer live --avoid {avoided} --json
start_tracer events events --avoid {avoided} --json
work four_threads --threads 4 --duration 1s >four_threads.json
for tracer in live events; do signal_tracer $tracer STOP; done
work spinner --cpus 1 --duration 1s >spinner.json
for tracer in live events; do signal_tracer $tracer CONT; done
make_group late 20000
work late --duration 1s >/dev/null
wait_until_idle spinner four_threads
stop_tracers live events
save_counters after spinner four_threads
"""

BOOTS = [boot(kernel, SCRIPT.format(avoided=names), shift=1) for kernel, names in AVOIDED.items()]


@on(BOOTS)
def test_the_output_says_what_is_less_exact(guest):
    caveats = guest.summary()["caveats"]
    assert {caveat.split()[0] for caveat in caveats} == set(
        AVOIDED[guest.settings.kernel].split(",")
    )
    assert {hook.split(":")[0] for hook in guest.summary()["hooks"]} == {"fentry"}
    for caveat in caveats:
        assert f"caveat: {caveat}" in guest.text("events.err")


@on(BOOTS)
@pytest.mark.parametrize("name", ["spinner", "four_threads"])
def test_the_kernels_counters_are_still_matched(guest, name):
    assert guest.summary()["complete"]
    guest.assert_equals_cpu_stat(name)


@on(BOOTS)
def test_stalls_are_still_the_gaps(guest):
    [thread] = guest.threads("spinner")
    assert_same_spans(during(guest.events("spinner", "stall"), thread), thread["gaps"])


@on(BOOTS)
def test_grants_still_cover_the_usage(guest):
    grants = guest.group("spinner")["grants"]
    net = grants["granted_ns"] - grants["returned_ns"]
    assert net == pytest.approx(guest.cpu_stat("spinner")["usage_ns"], 0.02)


@on(BOOTS)
def test_a_new_limit_is_still_found(guest):
    assert guest.group("late")["stalls"]["count"] >= 5
