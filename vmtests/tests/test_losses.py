"""Checks what happens when the ring buffer overflows."""

from boots import MS, VCPU_WAIT, assert_same_spans, boot, during, length, on

SCRIPT = """
make_group spinner 33000
wait_until_idle spinner
start_tracer live --ring-size 4K --json
start_tracer events events --ring-size 4K --json
start_tracer text --ring-size 4K
work spinner --cpus 1 --duration 4s >spinner.json &
sleep 0.5
for tracer in live events text; do signal_tracer $tracer STOP; done
sleep 1.5
for tracer in live events text; do signal_tracer $tracer CONT; done
wait $!
stop_tracers live events text
"""

BOOTS = [boot(kernel, SCRIPT, shift=1) for kernel in ("5.10", "7.3")]


@on(BOOTS)
def test_the_loss_is_counted_and_the_summary_is_incomplete(guest):
    summary = guest.summary()
    assert not summary["complete"] and summary["lost"]["events"] > 0
    assert (
        sum(interval["lost"]["events"] for interval in guest.intervals())
        == summary["lost"]["events"]
    )
    assert guest.intervals()[-1]["complete"]
    assert guest.status("live") == 0


@on(BOOTS)
def test_the_loss_is_shown_in_the_text_output(guest):
    assert "INCOMPLETE: lost" in guest.text("text.out").splitlines()[-1]
    assert "incomplete: lost" in guest.text("events.err")


@on(BOOTS)
def test_no_stall_is_invented_across_the_loss_and_they_are_exact_again_after_it(guest):
    [thread] = guest.threads("spinner")
    gaps = thread["gaps"]
    stalls = during(guest.events("spinner", "stall"), thread)
    assert any(event["type"] == "loss" for event in guest.records("events.out"))
    assert sum(map(length, stalls)) < sum(map(length, gaps)) - 500 * MS
    for stall in stalls:
        assert length(stall) < MS or any(
            gap["start_ns"] <= stall["start_ns"] and stall["end_ns"] <= gap["end_ns"]
            for gap in gaps
        )
    # The tracers are running, so the spinner's CPU sometimes waits for theirs.
    last_second = {"start_ns": stalls[-10]["start_ns"] - VCPU_WAIT, "end_ns": thread["end_ns"]}
    assert_same_spans(during(stalls, last_second), during(gaps, last_second), within=VCPU_WAIT)
