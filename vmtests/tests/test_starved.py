"""The kernel removes an fentry hook only after every throttled thread has run once."""

from boots import boot, on
from guest.kernels import MATRIX

SCRIPT = """
make_group app 50000
make_group starved
start_work starved --threads 16
sleep 0.1
set_limit starved 1000
sleep 1
attempt early throttlescope report --json --cgroup app --duration 200ms
set_limit starved max
kill_work

start_tracer late report --json --cgroup app
start_work starved --threads 16
sleep 0.1
set_limit starved 1000
sleep 1
stop_tracers late
if pidof throttlescope >helper; then ls /proc/$(cat helper)/fd >helper.fds; fi
set_limit starved max
kill_work
while pidof throttlescope >/dev/null; do sleep 0.1; done
cat /sys/kernel/tracing/enabled_functions >hooked
"""
BOOTS = [boot(kernel, SCRIPT, label="starved") for kernel in MATRIX]
WITHOUT_WAIT = [case for case in BOOTS if case.guest.kernel in ("5.10", "7.3")]
WITH_WAIT = [case for case in BOOTS if case not in WITHOUT_WAIT]


def hook_kinds(guest, tracer):
    return {hook.split(":")[0] for hook in guest.summary(tracer)["hooks"]}


@on(WITH_WAIT)
def test_beside_starved_threads_kprobes_are_used_and_the_reason_is_given(guest):
    assert hook_kinds(guest, "early") == {"kprobe"}
    assert "Using kprobes, because some throttled threads wait" in guest.text("early.err")
    assert "still removing" not in guest.text("early.err")


@on(WITH_WAIT)
def test_if_threads_starve_later_the_tracer_explains_the_wait_and_exits(guest):
    assert hook_kinds(guest, "late") == {"fentry"}
    assert guest.status("late") == 0
    assert f"Process {guest.text('helper').strip()} stays until then" in guest.text("late.err")
    # A pipe from the tracer must end when the tracer does.
    assert not {"0", "1", "2"} & set(guest.text("helper.fds").split())
    assert guest.text("hooked") == ""


@on(WITHOUT_WAIT)
def test_a_kernel_that_does_not_wait_keeps_its_fentry_hooks(guest):
    assert hook_kinds(guest, "early") == hook_kinds(guest, "late") == {"fentry"}
    assert "still removing" not in guest.text("early.err") + guest.text("late.err")
