"""Uses the command line as a person would."""

import re

import pytest
from boots import MS, VCPU_WAIT, assert_same_spans, boot, during, on

RUNNING = r"""
attempt nothing throttlescope --duration 1.5s
attempt doctor throttlescope doctor --json
make_group other 50000
attempt limited throttlescope events --json --limit 0.25 --period 40ms -- \
    workload --cpus 1 --duration 500ms
attempt failing throttlescope --json -o failing.json --limit 1 -- \
    sh -c 'echo hello; sleep 100 >/dev/null & echo $! >orphan; exit 7'
cat /proc/$(cat orphan)/cgroup >orphan
attempt timed_out throttlescope --json --duration 300ms --limit 100m -- workload --duration 1h
start_tracer terminated --json
signal_tracer terminated TERM
wait_for_tracer terminated
start_tracer killed --attach kprobe
cat /sys/kernel/tracing/enabled_functions >hooked_during
signal_tracer killed KILL
wait_for_tracer killed
sleep 1
cat /sys/kernel/tracing/enabled_functions >hooked_after
ls $CG | grep throttlescope >left_behind || true
pidof workload >>left_behind || true
"""

SELECTING = r"""
make_group pod 80000
make_group pod/app
make_group pod/app/inner 20000
make_group pod/sibling 20000
make_group pod/application 20000
make_group "$(printf 'loud\033[2J')" 20000
work pod/app/inner --duration 1h &
work "$(printf 'loud\033[2J')" --duration 1h &
sleep 0.2
attempt by_path throttlescope --json --duration 1s --cgroup $CG/pod/app/
attempt by_pid throttlescope --json --duration 100ms --pid "$(cat $CG/pod/app/inner/cgroup.procs)" \
    --cgroup 'pod/sib*'
attempt plain throttlescope --duration 2s --top 1
attempt full throttlescope --duration 1s --cgroup pod/app/inner --hist all --per-cpu
attempt calm throttlescope --duration 1s --cgroup pod/sibling
attempt lines sh -c '{ throttlescope events --type stall,period; echo $? >piped; } | head -20'
"""

RUNS = [boot("5.10", RUNNING, cgroup=1, shift=1), boot("6.12", RUNNING, shift=1)]
SELECTIONS = [boot(kernel, SELECTING, label="selecting") for kernel in ("6.1", "6.12")]


@on(RUNS)
def test_it_says_so_when_nothing_is_limited(guest):
    assert guest.status("nothing") == 0
    assert guest.text("nothing.err").startswith("Tracing")
    assert guest.text("nothing.out").count("no selected cgroup has a CPU limit") == 2


@on(RUNS)
def test_doctor_passes_a_node_that_can_be_traced(guest):
    [report] = guest.records("doctor.out")
    assert guest.status("doctor") == 0 and report["traceable"]
    assert "fentry:throttle_cfs_rq" in report["hooks"]


@on(RUNS)
def test_a_command_runs_under_the_limit_asked_for_and_only_its_group_is_shown(guest):
    assert guest.status("limited") == 0
    [path] = {event["path"] for event in guest.records("limited.out")}
    name = path[1:]
    periods = [
        period for period in guest.events(name, "period", "limited") if not period.get("cut")
    ]
    assert {period["budget_ns"] for period in periods} == {10 * MS}
    # The command's own output has gone to standard error, after the line that says "Tracing".
    guest.result.files["own.json"] = guest.result.files["limited.err"].splitlines()[-1]
    [thread] = guest.threads("own")
    stalls = during(guest.events(name, "stall", "limited"), thread)
    assert_same_spans(stalls, thread["gaps"], within=VCPU_WAIT)


@on(RUNS)
def test_a_failing_command_gives_status_5_and_its_own_is_in_the_summary(guest):
    assert guest.status("failing") == 5
    assert guest.records("failing.json")[-1]["command"]["exit_status"] == 7
    assert guest.text("failing.out") == "hello\n"


@on(RUNS)
def test_the_duration_ends_the_trace_and_its_command(guest):
    summary = guest.summary("timed_out")
    assert guest.status("timed_out") == 0 and summary["duration_ns"] == 300 * MS
    assert summary["command"]["ended_by_tracer"] and summary["command"]["signal"] == 15


@on(RUNS)
def test_sigterm_still_gives_the_summary(guest):
    assert guest.status("terminated") == 0 and guest.paths("terminated") == {"/other"}


@on(RUNS)
def test_nothing_is_left_behind(guest):
    assert guest.text("left_behind") == ""
    assert "0::/" in guest.text("orphan") and "throttlescope" not in guest.text("orphan")
    assert "throttle_cfs_rq" in guest.text("hooked_during")
    assert guest.text("hooked_after") == ""


@on(SELECTIONS)
def test_a_cgroup_selects_itself_the_groups_below_and_the_limits_above(guest):
    assert guest.paths("by_path") == {"/pod", "/pod/app", "/pod/app/inner"}
    unlimited = guest.group("pod/app", "by_path")
    assert unlimited["quota_us"] is None
    assert unlimited["usage_ns"] == pytest.approx(200 * MS, abs=20 * MS)


@on(SELECTIONS)
def test_selectors_add_up(guest):
    assert guest.paths("by_pid") == {"/pod", "/pod/app/inner", "/pod/sibling"}


@on(SELECTIONS)
def test_the_default_view_is_short_and_plain(guest):
    text = guest.text("plain.out")
    assert text.count("stall length") == text.count("quota exhausted at") == 3
    assert "more group" in text and "freeze length" not in text and "\x1b" not in text
    assert len(text.splitlines()) <= 3 * 15


@on(SELECTIONS)
def test_every_histogram_and_the_run_queues_can_be_asked_for(guest):
    for title in (
        "stall length",
        "freeze length",
        "quota exhausted at",
        "quota used",
        "runnable at a stall",
        "grant size",
        "CPU   slices",
    ):
        assert title in guest.text("full.out")


@on(SELECTIONS)
def test_it_says_so_when_nothing_stalls(guest):
    assert "no stalls in 2 limited groups" in guest.text("calm.out")


@on(SELECTIONS)
def test_events_are_lines_of_the_chosen_types_until_the_pipe_closes(guest):
    lines = guest.text("lines.out").splitlines()
    assert {re.match(r"\d\d:\d\d:\d\d\.\d{6}  (\w+)", line)[1] for line in lines} == {
        "stall",
        "period",
    }
    assert "loud\\x1b[2J" in guest.text("lines.out")
    assert guest.text("piped") == "0\n"
