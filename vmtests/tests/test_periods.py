"""Checks each period's budget, its usage, and the kind that follows from them."""

import pytest
from boots import MS, VCPU_WAIT, boot, during, length, on

SCRIPT = """
make_group with_burst 50000
echo 50000 >$CG/with_burst/cpu.max.burst
make_group plain 50000
make_group starved 50000
make_group calm 50000
start_tracer events events --json
signal_tracer events STOP

batches="--pattern even --align 5ms --every 500ms --duration 2.5s"
work with_burst --cpus 1 $batches --work 80ms >with_burst.json
work plain --cpus 1 $batches --work 80ms >plain.json
work calm --cpus 1 $batches --work 20ms >calm.json
echo 50000 >/proc/sys/kernel/sched_cfs_bandwidth_slice_us
work starved --threads 2 --cpus 1,2 --clump 2 $batches --work 15ms --cpu-clock >starved.json

sleep 0.3
signal_tracer events CONT
stop_tracers events
"""

BOOTS = [boot(kernel, SCRIPT, cpus=3, shift=2) for kernel in ("6.1", "7.3")]


def periods_with_an_arrival(guest, name):
    """Leaves out the first and last arrival, whose periods include the start and the exit."""
    arrivals = sorted(
        {request["start_ns"] for t in guest.threads(name) for request in t["requests"]}
    )
    periods = [
        period
        for period in guest.events(name, "period")
        if any(period["start_ns"] <= time < period["end_ns"] for time in arrivals[1:-1])
    ]
    assert len(periods) == 3
    return periods


@on(BOOTS)
def test_a_period_that_stays_under_its_quota_is_ok(guest):
    for period in periods_with_an_arrival(guest, "calm"):
        assert (period["kind"], period["dry_after_ns"]) == ("ok", None)
        [request] = during(guest.threads("calm")[0]["requests"], period)
        assert period["used_ns"] == pytest.approx(length(request), abs=MS)
    assert guest.events("calm", "stall") == []


@on(BOOTS)
def test_work_beyond_the_quota_exhausts_its_period_and_not_the_next(guest):
    periods = guest.events("plain", "period")
    for period in periods_with_an_arrival(guest, "plain"):
        assert period["kind"] == "exhausted"
        # The work starts 5 ms in, and the last slice is taken up to a slice before it is spent.
        assert period["dry_after_ns"] == pytest.approx(55 * MS, abs=(5 + 1) * MS)
        assert periods[periods.index(period) + 1]["kind"] == "ok"


@on(BOOTS)
def test_burst_doubles_the_budget_and_ends_the_stalls(guest):
    for period in periods_with_an_arrival(guest, "with_burst"):
        assert (period["kind"], period["budget_ns"]) == ("ok", 100 * MS)
    assert during(guest.events("with_burst", "stall"), guest.threads("with_burst")[0]) == []


@on(BOOTS)
def test_a_slice_as_large_as_the_quota_starves_the_other_cpu(guest):
    for period in periods_with_an_arrival(guest, "starved"):
        assert period["kind"] == "starved"
        # One thread ran until its request was done, and the other until it was throttled. This uses
        # their CPU clocks, because the kernel may have charged a wait for another vCPU just before
        # the throttle, which their wall clocks would miss.
        used = 0
        for thread in guest.threads("starved"):
            [request] = during(thread["requests"], period)
            previous = thread["requests"][thread["requests"].index(request) - 1]
            stops = [gap for gap in during(thread["gaps"], period) if length(gap) > VCPU_WAIT]
            used += [*stops, request][0]["cpu_clock_ns"] - previous["cpu_clock_ns"]
        assert period["stranded_ns"] == pytest.approx(50 * MS - used, abs=MS)
