"""The commands that read a trace, on the kept ones."""

import csv
import datetime
import gzip
import io
import json
import os
import pty
import shutil
import subprocess
from collections import Counter
from decimal import Decimal

import pytest
from product import BINARY, KEPT, assert_has_all_of, json_lines, measurements_in, throttlescope

CLASSIC = KEPT / "classic.trace"
TRACES = pytest.mark.parametrize("model", ["classic", "task-based", "unified"])


@TRACES
def test_a_kept_trace_opens_to_the_totals_that_were_seen_live(model):
    [summary] = json_lines("report", KEPT / f"{model}.trace")
    assert summary["model"] == model
    assert_has_all_of(summary, json.loads((KEPT / f"{model}.json").read_text()))


def test_a_kept_trace_of_format_1_1_opens_with_the_requests_that_were_seen_live():
    assert (KEPT / "requests.trace").read_bytes()[8:12] == bytes([1, 0, 1, 0])
    [summary] = json_lines("report", KEPT / "requests.trace")
    assert_has_all_of(summary, json.loads((KEPT / "requests.json").read_text()))
    assert 200 in [group["requests"]["count"] for group in summary["groups"]]


def test_a_file_may_be_gzipped_piped_or_named_with_no_command(tmp_path):
    zipped = gzip.compress(CLASSIC.read_bytes())
    (tmp_path / "copy.gz").write_bytes(zipped)
    expected = json_lines("report", CLASSIC)
    assert json_lines("report", tmp_path / "copy.gz") == expected
    assert json_lines("report", "-", stdin=zipped) == expected
    assert measurements_in(json_lines(CLASSIC)[-1]) == measurements_in(expected[0])


def test_a_time_of_day_is_read_in_the_zone_that_is_shown():
    [whole] = json_lines("report", CLASSIC)
    second = whole["start_unix_ns"] // 10**9 + 1
    delhi = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
    typed = datetime.datetime.fromtimestamp(second, delhi).strftime("%H:%M:%S")
    options = ("report", CLASSIC, "--from", typed, "--duration", "500ms")
    [part] = json_lines(*options, TZ="IST-5:30")
    assert (part["start_unix_ns"], part["duration_ns"]) == (second * 10**9, 5 * 10**8)
    assert f"{typed} IST (UTC+05:30)" in throttlescope(*options, TZ="IST-5:30").stdout
    assert "TZ" in throttlescope(*options, status=2).stderr


def test_csv_has_the_values_of_the_json():
    events = json_lines("events", CLASSIC)
    text = throttlescope("events", CLASSIC, "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert len(rows) == len(events) > 500
    for row, event in zip(rows, events):
        del event["schema"]
        for key, value in event.items():
            assert row[key] == (
                value if isinstance(value, str) else json.dumps(value).replace("null", "")
            )
        assert (
            abs(datetime.datetime.fromisoformat(row["time"]).timestamp() - event["unix_ns"] / 1e9)
            < 1e-5
        )


@TRACES
def test_perfetto_gets_named_tracks_on_which_nothing_overlaps(model):
    trace = KEPT / f"{model}.trace"
    text = throttlescope("events", trace, "--format", "perfetto").stdout
    events = json.loads(text, parse_float=Decimal)["traceEvents"]
    tracks = {one["tid"]: one["args"]["name"] for one in events if one["name"] == "thread_name"}
    ends = {}
    for one in (one for one in events if one["ph"] == "X"):
        assert one["tid"] in tracks and one["ts"] >= ends.get(one["tid"], 0)
        ends[one["tid"]] = one["ts"] + one["dur"]

    groups = json_lines("report", trace)[0]["groups"]
    stalls = [one["dur"] for one in events if one["name"] == "stall"]
    assert sum(stalls) * 1000 == sum(group["stalls"]["total_ns"] for group in groups)
    names = Counter(one["name"] for one in events)
    assert names["slice"] == sum(group["grants"]["slices"] for group in groups)
    assert all(names[name] for name in ("throttle", "pool", "runnable", "running", "waiting"))
    assert {"CPU 0", "CPU 1", "stalls"} < set(tracks.values())


def test_against_pairs_the_groups_and_leaves_each_side_as_it_is():
    [after] = json_lines("report", KEPT / "unified.trace")
    [both] = json_lines("report", KEPT / "unified.trace", "--against", CLASSIC)
    assert measurements_in(both.pop("against")) == measurements_in(json_lines("report", CLASSIC)[0])
    assert {pair["name"] for pair in both.pop("pairs")} == {one["name"] for one in after["groups"]}
    assert measurements_in(both) == measurements_in(after)


def test_a_gate_fails_with_status_4_and_still_prints_the_results():
    failed = throttlescope("report", CLASSIC, "--fail-if", "stalls.p99>20ms", status=4)
    assert "stalls.p99 is" in failed.stderr and "stalls" in failed.stdout
    lenient = ("--fail-if", "stalls.p99>1s")
    throttlescope("report", CLASSIC, *lenient)
    nothing = throttlescope("live", CLASSIC, *lenient, "--cgroup", "bach", status=4)
    assert "the closest names are: /batch" in nothing.stderr
    throttlescope("report", "-", *lenient, stdin=CLASSIC.read_bytes()[:-1], status=4)


def test_a_mistake_on_the_command_line_destroys_no_trace(tmp_path):
    copy = shutil.copy(CLASSIC, tmp_path)
    for mistake in (
        ("report", copy, "-o", copy),
        ("live", "-o", copy),
        ("record", "-o", copy),
        ("report", CLASSIC, "--against", copy, "-o", copy),
    ):
        throttlescope(*mistake, status=2)
    assert (tmp_path / CLASSIC.name).read_bytes() == CLASSIC.read_bytes()


@pytest.mark.parametrize(
    "arguments, reason",
    [
        (("live", "make"), "after --"),
        (("events", KEPT), "is a directory"),
        (("report", CLASSIC, "--pid", 1), "--pid is for tracing the kernel"),
        (("report", "--from", "5s"), "for reading a trace"),
        (("report", CLASSIC, "--to", "1s", "--duration", "1s"), "both set the end"),
        (("record",), "needs -o FILE"),
        (("live", "--save", "-"), "cannot both go to standard output"),
    ],
)
def test_options_that_conflict_are_refused(arguments, reason):
    assert reason in throttlescope(*arguments, status=2).stderr


def test_the_json_names_of_a_freeze_and_of_an_exhausted_quota_work_in_options():
    for command, option, ours, in_json in (
        ("events", "--type", "freeze", "stop"),
        ("report", "--hist", "freeze,exhausted", "stop,dry"),
    ):
        expected = throttlescope(command, CLASSIC, option, ours).stdout
        assert expected != throttlescope(command, CLASSIC).stdout
        assert throttlescope(command, CLASSIC, option, in_json).stdout == expected


def test_a_trace_is_neither_written_to_a_terminal_nor_read_from_one():
    ours, theirs = pty.openpty()
    for arguments in (["record", "-o", "-"], ["report", "-"]):
        done = subprocess.run(
            [BINARY, *arguments], stdin=theirs, stdout=theirs, stderr=subprocess.PIPE
        )
        assert done.returncode == 2 and b"terminal" in done.stderr
    os.close(ours)
    os.close(theirs)


def test_a_report_has_its_answer_and_its_choices_on_the_first_screen():
    lines = throttlescope("report", CLASSIC, "--cgroup", "shop").stdout.splitlines()
    assert lines[0].startswith("shop is bursty") and lines.index("", 8) <= 24
    assert max(map(len, lines)) <= 100
    throttlescope("report", CLASSIC, "--fail-if", "verdict==saturated", status=4)
    throttlescope("report", CLASSIC, "--fail-if", "verdict==saturted", status=2)


@TRACES
def test_the_stall_detail_is_of_the_stall_with_that_number(model):
    options = ("report", KEPT / f"{model}.trace", "--cgroup", "shop")
    stall = json_lines(*options)[0]["groups"][0]["worst_stalls"][1]
    [detail] = json_lines(*options, "--stall", stall["number"])
    assert detail["stall"] == stall
    assert min(grant["pool_ns"] for grant in detail["grants"]) == 0
    spent = sum(one["cpu_ns"] for one in detail["spenders"])
    assert spent == pytest.approx(detail["periods"][0]["used_ns"], abs=6 * 2**21)
    assert {one["comm"] for one in detail["waiters"]} == {"worker"}
    assert "CPU 2" in throttlescope(*options, "--stall", "#1").stdout
    assert "there is no stall 99" in throttlescope(*options, "--stall", 99, status=2).stderr


def test_a_child_cgroup_selects_the_limit_above_it_and_a_miss_fails_a_gate():
    for pattern in ("shop/checkout", "*/checkout"):
        done = throttlescope("report", CLASSIC, "--cgroup", pattern)
        assert done.stdout.startswith("shop is bursty") and "matched nothing" not in done.stderr
    gate = ("report", CLASSIC, "--cgroup", "cache", "--fail-if")
    throttlescope(*gate, "millicores.max>500m")
    throttlescope(*gate, "millicores.max>500m", "--cgroup", "shopp", status=4)
    assert "m would mean minutes" in throttlescope(*gate, "usage>100m", status=2).stderr


def test_damage_never_makes_a_spinner_look_bursty():
    intact = CLASSIC.read_bytes()
    for place in range(100, len(intact), len(intact) // 20):
        damaged = intact[:place] + bytes([intact[place] ^ 1]) + intact[place + 1:]
        [summary] = json_lines("report", "-", "--cgroup", "batch", stdin=damaged)
        assert summary["groups"][0]["verdict"]["kind"] in ("saturated", "unknown")
