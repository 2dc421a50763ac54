"""Records on a real kernel, and reads the trace on the host."""

import csv
import io
import json
import re
from pathlib import Path

import tracefile
from boots import MS, TICK, VCPU_WAIT, boot, length, on
from product import throttlescope

RECORDING = r"""
make_group pod 80000
make_group pod/app
make_group resized 20000
make_group free
make_group "$(printf '=\033[2J,"\377')" 50000
wait_until_idle pod resized
save_counters before pod resized
start_tracer live --json --save live.trace
start_tracer record record -o record.trace
start_tracer switches record -o switches.trace --switches \
    --cgroup pod/app --cgroup free --cgroup '=*'
stat -c %a record.trace >mode
work resized --duration 1500ms --cpus 0 >resized.json
set_limit resized 40000
make_group late 30000
work late --duration 300ms >late.json
work pod/app --pattern even --threads 3 --clump 3 --work 40ms --every 300ms --duration 1s \
    --align 5ms >app.json
make_group free/later
work free/later --pattern sleepy --work 2ms --every 8ms --duration 300ms --cpus 1 >later.json
work "$(printf '=\033[2J,"\377')" --duration 200ms --names "$(printf '=\033]0;"\377')" >/dev/null
wait_until_idle pod resized late
save_counters after pod resized late
stop_tracers live record switches
"""

IO_FAULTS = r"""
make_group app 25000
work app --duration 1h >/dev/null &
start_tracer killed record -o killed.trace
sleep 3
workload --duration 1us >killed.json
signal_tracer killed KILL
wait_for_tracer killed

attempt again throttlescope record -o killed.trace --duration 1s
echo precious >forced.trace
chmod 644 forced.trace
attempt mistaken throttlescope record -o forced.trace --force --cgroup nowhere
cp forced.trace untouched
attempt forced throttlescope record -o forced.trace --force --limit 100m -- sh -c 'exit 3'
stat -c %a forced.trace >mode
attempt piped sh -c 'throttlescope record -o - -- sh -c "echo noise; sleep 1" |
    throttlescope report - --json'
attempt gate throttlescope report --duration 1s --fail-if 'stalls.p99>20ms'
attempt terminal /bin/script -q -c 'throttlescope record -o shown.trace --duration 1s' /dev/null

make_group busy 200000
work busy --pattern pingpong --rounds 100000000 --cpus 1 >/dev/null &
mkdir /small
mount -t tmpfs -o size=256k tmpfs /small
attempt full throttlescope record -o /small/full.trace --switches --duration 1m
cp /small/full.trace .
"""

RECORDING_BOOTS = [
    boot(kernel, RECORDING, cgroup=cgroup, label="recording")
    for kernel, cgroup in (("5.10", 1), ("6.1", 2), ("6.12", 2), ("6.18", 2), ("7.3", 2))
]
IO_FAULT_BOOTS = [boot("6.12", IO_FAULTS, label="io-faults", programs=(Path("/usr/bin/script"),))]


def read(guest, name, *arguments):
    """Returns what a command prints for the named trace."""
    return throttlescope(*arguments, "-", stdin=guest.result.files[f"{name}.trace"]).stdout


def report(guest, name, *arguments):
    summary = json.loads(read(guest, name, "report", "--json", *arguments))
    return summary, {group["path"]: group for group in summary["groups"]}


def without_advice(summary):
    """`report` gives a recommendation, and `live` only points to `report` for one."""
    groups = [
        group | {"recommendation": None, "verdict": group["verdict"] | {"advice": None}}
        for group in summary["groups"]
    ]
    return summary | {"groups": groups}


@on(RECORDING_BOOTS)
def test_a_replay_prints_what_the_live_run_printed_from_the_same_events(guest):
    assert guest.summary()["complete"] and guest.group("resized")["stalls"]["count"] > 10
    assert without_advice(report(guest, "live")[0]) == without_advice(guest.summary())
    assert read(guest, "live", "live", "--json") == guest.text("live.out")


@on(RECORDING_BOOTS)
def test_a_recording_is_private_and_equals_cpu_stat(guest):
    assert guest.status("record") == 0 and guest.text("mode") == "600\n"
    guest.result.files["replayed.out"] = read(guest, "record", "report", "--json").encode()
    for name in ("pod", "resized", "late"):
        guest.assert_equals_cpu_stat(name, "replayed")


@on(RECORDING_BOOTS)
def test_a_reader_written_from_the_specification_finds_the_kernels_counts(guest):
    timer_fired, unthrottled = 10, 14
    periods = throttled_ns = 0
    for kind, _, group, fields in tracefile.records(guest.result.files["record.trace"]):
        if group == guest.group("resized")["id"] and kind == timer_fired:
            periods += fields.unsigned()
        if group == guest.group("resized")["id"] and kind == unthrottled:
            fields.unsigned()
            throttled_ns += fields.signed()
    kernel = guest.cpu_stat("resized")
    assert (periods, throttled_ns // 1000) == (kernel["periods"], kernel["throttled_ns"] // 1000)


@on(RECORDING_BOOTS)
def test_two_halves_have_the_names_and_limits_of_their_time_and_add_up(guest):
    summary, whole = report(guest, "live")
    gap = [gap for gap in guest.threads("resized")[0]["gaps"] if length(gap) > 40 * MS][8]
    cut = f"{(gap['start_ns'] + gap['end_ns']) // 2 - summary['start_ns']}ns"
    (_, first), (_, second) = report(guest, "live", "--to", cut), report(
        guest, "live", "--from", cut
    )
    assert (first["/resized"]["quota_us"], second["/resized"]["quota_us"]) == (20_000, 40_000)
    assert "/late" not in first
    for part in ("name", "quota_us", "stalls", "grants", "spenders"):
        assert second["/late"][part] == whole["/late"][part]
    one, other, both = first["/resized"], second["/resized"], whole["/resized"]
    for figure in ("usage_ns", "periods", "throttled_periods", "stalled_periods"):
        assert one[figure] + other[figure] == both[figure]
    for part, figure in (
        ("stalls", "total_ns"),
        ("stops", "total_ns"),
        ("throttles", "kernel_ns"),
        ("grants", "granted_ns"),
        ("grants", "count"),
    ):
        assert one[part][figure] + other[part][figure] == both[part][figure]
    assert one["stalls"]["count"] + other["stalls"]["count"] == both["stalls"]["count"] + 1


@on(RECORDING_BOOTS)
def test_switches_are_those_that_the_selected_threads_made(guest):
    events = [json.loads(line) for line in read(guest, "switches", "events", "--json").splitlines()]
    assert {"/pod", "/pod/app", "/free"} < {event["path"] for event in events}
    assert not {"/resized", "/late"} & {event["path"] for event in events}

    [sleeper] = guest.threads("later")
    own = [
        event for event in events if event.get("tid") == sleeper["tid"] and event["path"] == "/free"
    ]
    kinds = " ".join(event["kind"] for event in own if event["time_ns"] > sleeper["start_ns"])
    assert kinds.count("slept woke ran") >= len(sleeper["requests"]) - 1 > 20
    assert kinds.endswith("exited")

    for thread in guest.threads("app"):
        own = [
            event
            for event in events
            if event.get("tid") == thread["tid"] and event["path"] == "/pod"
        ]
        off_cpu = [
            (left["time_ns"], back["time_ns"])
            for left, back in zip(own, own[1:])
            if (left["kind"], back["kind"]) == ("preempted", "ran")
        ]
        stalls = [gap for gap in thread["gaps"] if length(gap) > 4 * TICK]
        assert stalls
        for gap in stalls:
            covered = sum(
                max(0, min(back, gap["end_ns"]) - max(left, gap["start_ns"]))
                for left, back in off_cpu
            )
            assert covered >= length(gap) - 2 * VCPU_WAIT


@on(RECORDING_BOOTS[2:3])
def test_hostile_names_stay_text_in_every_output(guest):
    outputs = {
        name: read(guest, "switches", "events", "--type", "all", "--format", name)
        for name in ("text", "json", "csv", "perfetto")
    } | {command: read(guest, "switches", command) for command in ("live", "report")}
    for text in outputs.values():
        assert "xff" in text and not re.search("[\x00-\x09\x0b-\x1f]", text)
    rows = list(csv.DictReader(io.StringIO(outputs["csv"])))
    assert ("'=\\x1b[2J,\"\\xff", "'=\\x1b]0;\"\\xff") in {
        (row["name"], row["comm"]) for row in rows
    }
    assert '=\x1b]0;"\\xff' in {
        json.loads(line).get("comm") for line in outputs["json"].splitlines()
    }
    assert json.loads(outputs["perfetto"])["traceEvents"]


@on(IO_FAULT_BOOTS)
def test_a_killed_recorder_loses_under_a_second_and_its_trace_says_so(guest):
    summary, groups = report(guest, "killed")
    killed = guest.threads("killed")[0]["end_ns"]
    assert 0 < killed - (summary["start_ns"] + summary["duration_ns"]) < 1000 * MS
    assert summary["truncated"] and not summary["complete"]
    assert groups["/app"]["stalls"]["count"] >= 20


@on(IO_FAULT_BOOTS)
def test_a_file_is_replaced_only_with_force_and_only_by_a_trace_that_starts(guest):
    assert guest.status("again") == 2 and "--force" in guest.text("again.err")
    assert guest.status("mistaken") == 2 and guest.text("untouched") == "precious\n"
    assert guest.status("forced") == 5 and guest.text("mode") == "600\n"
    assert report(guest, "forced")[0]["command"]["exit_status"] == 3


@on(IO_FAULT_BOOTS)
def test_a_trace_goes_through_a_pipe_and_a_commands_output_stays_out_of_it(guest):
    assert guest.summary("piped")["complete"] and "noise" in guest.text("piped.err")
    assert guest.group("app", "piped")["stalls"]["count"] >= 10


@on(IO_FAULT_BOOTS)
def test_fail_if_works_on_a_live_report(guest):
    assert guest.status("gate") == 4 and "in app" in guest.text("gate.err")


@on(IO_FAULT_BOOTS)
def test_a_terminal_shows_the_progress_of_the_recording(guest):
    lines = set(
        re.findall(r"[\d.]+ s · \d+ events · [\d.]+ \w+ · \d+ stalls", guest.text("terminal.out"))
    )
    assert len(lines) >= 5


@on(IO_FAULT_BOOTS)
def test_a_full_disk_ends_the_recording_and_leaves_a_file_that_opens(guest):
    assert guest.status("full") == 1 and "No space left on device" in guest.text("full.err")
    summary, groups = report(guest, "full")
    assert summary["truncated"] and groups["/busy"]["grants"]["count"] > 0
