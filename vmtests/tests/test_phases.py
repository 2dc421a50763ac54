"""Checks that an icount guest repeats, and that results hold wherever refills fall between ticks.

The kernel charges a spinning thread, and throttles it, only at a tick. So the time from a tick to
a refill, which is the refill's phase, decides how far each period overshoots its quota.
"""

import pytest
from boots import MS, TICK, US, assert_same_spans, boot, during, length, near, on
from guest.kernels import MATRIX
from guest.runner import run

# The first two and the last two make a refill race with a tick.
PHASES_US = [0, 20, 500, 1000, 2000, 3000, 3500, 3950, 3990]

SCRIPT = f"""
taskset -p 1 $$ >/dev/null
groups="{' '.join(f'at{phase}' for phase in PHASES_US)}"
for group in $groups; do
    REFILL_PHASE_US=${{group#at}}
    make_group $group 25000
done
wait_until_idle $groups
save_counters before $groups
start_tracer live --json
start_tracer events events --json
for tracer in live events; do signal_tracer $tracer STOP; done
for group in $groups; do work $group --cpus 1 --duration 600ms >$group.json; done
for tracer in live events; do signal_tracer $tracer CONT; done
wait_until_idle $groups
stop_tracers live events
save_counters after $groups
"""

# The threads are not pinned, and the tracer runs beside them, so any difference soon shows.
REPEATED = """
make_group app 60000
start_tracer events events --json
work app --threads 4 --pattern poisson --clump 4 --work 20ms --every 100ms >app.json
stop_tracers events
"""

BOOTS = [boot(kernel, SCRIPT, label="phases", shift=2) for kernel in MATRIX]
REPEATED_BOOTS = [
    boot(kernel, REPEATED, label="repeated", cpus=4, shift=2, refill_phase_us=None)
    for kernel in MATRIX
]


@on(REPEATED_BOOTS)
def test_two_boots_of_an_icount_guest_give_the_same_events(guest):
    assert guest.events("app", "stall")
    second = run(guest.settings, guest.script)
    for name, contents in guest.result.files.items():
        # pytest would take minutes to show the difference between two long texts.
        is_same = second.files.get(name) == contents
        assert is_same, f"{name} differs in the second boot. {second.keep('second-boot')}"


@on(BOOTS)
@pytest.mark.parametrize("phase_us", PHASES_US)
def test_refills_have_the_phase_that_was_asked_for(guest, phase_us):
    name = f"at{phase_us}"
    [thread] = guest.threads(name)
    # By the thread's own clock, it stops at a tick and runs again after a refill. The first gap is
    # left out, because the thread's move into the group can cause it.
    gaps = [gap for gap in thread["gaps"] if length(gap) > 20 * MS][1:]
    assert len(gaps) >= 4
    for gap in gaps:
        assert (gap["end_ns"] - phase_us * US) % TICK < 300 * US
    stops_at_a_tick = [gap for gap in gaps if (gap["start_ns"] + 20 * US) % TICK < 300 * US]
    assert len(stops_at_a_tick) >= len(gaps) - 1


@on(BOOTS)
@pytest.mark.parametrize("phase_us", PHASES_US)
def test_a_spinners_stalls_and_counters_are_exact_at_every_phase(guest, phase_us):
    name = f"at{phase_us}"
    [thread] = guest.threads(name)
    assert guest.summary()["complete"]
    guest.assert_equals_cpu_stat(name)
    assert guest.group(name)["usage_ns"] == pytest.approx(guest.cpu_stat(name)["usage_ns"], 0.01)
    assert_same_spans(during(guest.events(name, "stall"), thread), thread["gaps"])
    # The first period can also use a slice from the period before, and the last is not complete.
    periods = during(guest.events(name, "period"), thread)[1:-1]
    assert len(periods) >= 4
    assert [period["used_ns"] for period in periods] == [near(25 * MS, TICK)] * len(periods)
