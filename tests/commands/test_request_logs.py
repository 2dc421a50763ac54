"""--request-log, with the traces of real programs and their clients' logs."""

import gzip
import re
from decimal import Decimal

import pytest
from log_writers import ADDRESS, WRITERS, plain
from product import KEPT, ROOT, json_lines, throttlescope

RUNS = ROOT / "tests" / "requests"
TRACE, LOG = RUNS / "go-600m.trace", RUNS / "go-600m.csv"
MS = 10**6


def requests_of(log):
    rows = [line.split(",") for line in log.read_text().split()[1:]]
    return [(int(Decimal(start) * MS), int(Decimal(latency) * MS)) for start, latency in rows]


def moved(requests, ms):
    return [(start + ms * MS, latency) for start, latency in requests]


def with_log(requests, *arguments, trace=TRACE, write=plain, **settings):
    text = "".join(write(requests)).encode()
    return throttlescope("report", trace, "--request-log", "-", *arguments, stdin=text, **settings)


def only_group(*arguments, **settings):
    (group,) = json_lines("report", *arguments, **settings)[-1]["groups"]
    return group


REQUESTS = requests_of(LOG)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_requests_and_keeps_no_url_or_address(name, tmp_path):
    log = tmp_path / "log"
    log.write_text("".join(WRITERS[name](REQUESTS)))
    events = json_lines("events", TRACE, "--request-log", log, "--type", "request")
    latencies = sorted(event["end_ns"] - event["start_ns"] for event in events)
    assert latencies == pytest.approx(sorted(latency for _, latency in REQUESTS), abs=MS)
    done = throttlescope("report", TRACE, "--request-log", log, "--json")
    assert "throttlescope:" not in done.stderr
    assert not re.search(f"secret|{ADDRESS}", done.stdout + done.stderr)


def test_the_report_has_the_count_and_the_latency_of_the_log():
    group = only_group(TRACE, "--request-log", LOG)
    latencies = sorted(latency for _, latency in REQUESTS)
    assert (group["requests"]["source"], group["requests"]["count"]) == ("log", len(latencies))
    assert group["latency"]["max_ns"] == latencies[-1]
    p99 = latencies[len(latencies) * 99 // 100]
    assert group["latency"]["p99_ns"] == pytest.approx(p99, rel=0.02)


def test_gzip_standard_input_several_files_and_any_order_give_the_same_report(tmp_path):
    expected = only_group(TRACE, "--request-log", LOG)
    (tmp_path / "odd").write_text("".join(plain(reversed(REQUESTS[1::2]))))
    even = gzip.compress("".join(plain(REQUESTS[::2])).encode())
    logs = "--request-log", tmp_path / "odd", "--request-log", "-"
    assert only_group(TRACE, *logs, stdin=even) == expected


def test_the_requests_of_adjacent_ranges_add_up():
    counts = [
        only_group(TRACE, "--request-log", LOG, end, "9s")["requests"]["count"]
        for end in ("--to", "--from")
    ]
    assert min(counts) > 0 and sum(counts) == len(REQUESTS)


def test_a_truncated_gzip_log_is_used_with_a_warning_and_a_corrupt_one_is_refused():
    packed = gzip.compress(LOG.read_bytes())
    arguments = "report", TRACE, "--request-log", "-"
    assert "is truncated" in throttlescope(*arguments, stdin=packed[:-2000]).stderr
    wrong_checksum = packed[:-8] + bytes(4) + packed[-4:]
    assert "is damaged" in throttlescope(*arguments, stdin=wrong_checksum, status=1).stderr


@pytest.mark.parametrize(
    "log",
    [log for log in sorted(RUNS.glob("*.csv")) if log.with_suffix(".trace").exists()],
    ids=lambda log: log.stem,
)
def test_a_right_clock_gets_no_warning(log):
    done = throttlescope("report", log.with_suffix(".trace"), "--request-log", log)
    assert f"Read {len(requests_of(log))} requests" in done.stderr
    assert "throttlescope:" not in done.stderr


@pytest.mark.parametrize("run", ["go-600m", "go-1100m", "nginx-400m"])
@pytest.mark.parametrize("ahead_ms", [37, -450, 3000])
def test_a_wrong_clock_is_pointed_out_with_an_offset_that_corrects_it(run, ahead_ms):
    requests, trace = moved(requests_of(RUNS / f"{run}.csv"), ahead_ms), RUNS / f"{run}.trace"
    offset = re.search(r"give --log-offset (-?\d+)ms", with_log(requests, trace=trace).stderr)[1]
    # The client got each reply a millisecond or two after it was sent.
    assert int(offset) == pytest.approx(-ahead_ms, abs=3)
    corrected = with_log(requests, "--log-offset", f"{offset}ms", trace=trace)
    assert "throttlescope:" not in corrected.stderr


def test_requests_of_other_replicas_are_pointed_out():
    messages = with_log(REQUESTS + moved(REQUESTS, 1234) + moved(REQUESTS, -777)).stderr
    assert "other replicas" in messages and "--log-offset" not in messages


def test_a_log_in_another_time_zone_is_refused_with_the_offset_that_works():
    late = moved(REQUESTS, 2 * 3600 * 1000)
    assert "give --log-offset -2h." in with_log(late, status=1).stderr
    assert with_log(late, "--log-offset", "-2h").stdout == with_log(REQUESTS).stdout


def test_with_several_traces_the_log_needs_to_overlap_only_one():
    others = RUNS / "go-1100m.trace", RUNS / "nginx-400m.trace"
    assert "throttlescope:" not in with_log(REQUESTS, others[0]).stderr
    refusal = with_log(REQUESTS, others[0], trace=others[1], status=1)
    assert "during any of the traces" in refusal.stderr


def test_each_trace_of_a_comparison_has_its_own_log():
    before = RUNS / "nginx-400m"
    against = "--against", before.with_suffix(".trace")
    assert with_log(REQUESTS, *against).stderr.count("Read 744 requests") == 1
    both = with_log(REQUESTS, *against, "--against-request-log", before.with_suffix(".csv"))
    assert re.findall(r"Read (\d+) requests", both.stderr) == ["574", "744"]


def test_the_details_of_a_stall_read_standard_input_only_once():
    assert with_log(REQUESTS, "--stall", "1").stderr.count("Read 744 requests") == 1


def test_requests_that_name_no_pod_need_a_selector_among_several_groups():
    trace = KEPT / "classic.trace"
    summary = json_lines("report", trace)[-1]
    assert len(summary["groups"]) > 1
    request = [(summary["start_unix_ns"] + 500 * MS, MS)]
    assert "Select the one" in with_log(request, trace=trace, status=2).stderr
    selected = with_log(request, "--cgroup", summary["groups"][0]["path"], trace=trace)
    assert "throttlescope:" not in selected.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["live", "--request-log", LOG], "--request-log needs a trace"),
        (["report", TRACE, "--log-offset", "1s"], "--log-offset needs --request-log"),
        (["report", TRACE, "--request-log", LOG, "--log-offset", "5"], "has no unit"),
        (["report", TRACE, "--against-request-log", LOG], "needs --against"),
        (["report", TRACE, "--against-log-offset", "1s"], "needs --against-request-log"),
        (["report", "-", "--request-log", "-"], "only once"),
        (["report", TRACE, "--request-log", "-", "--against", "-"], "only once"),
        (["report", TRACE, "--request-log", LOG, "--request-log", LOG], "counted twice"),
        (["report", TRACE, "--request-log", RUNS], "is a directory, not a request log"),
    ],
)
def test_options_that_cannot_work_are_refused(arguments, message):
    assert message in throttlescope(*arguments, status=2).stderr


def test_the_results_cannot_overwrite_a_log(tmp_path):
    log = tmp_path / "log.csv"
    log.write_bytes(LOG.read_bytes())
    done = throttlescope("report", TRACE, "--request-log", log, "-o", log, status=2)
    assert "would overwrite" in done.stderr and log.read_bytes() == LOG.read_bytes()


def test_a_long_log_is_sorted_in_a_temporary_file_that_leaves_nothing_behind(tmp_path):
    count = 2**21 + 1
    header, first = LOG.read_bytes().splitlines(keepends=True)[:2]
    arguments, long = (TRACE, "--request-log", "-"), header + first * count
    assert only_group(*arguments, stdin=long, TMPDIR=str(tmp_path))["requests"]["count"] == count
    assert list(tmp_path.iterdir()) == []
    refusal = throttlescope("report", *arguments, stdin=long, TMPDIR=f"{tmp_path}/none", status=1)
    assert "Set TMPDIR" in refusal.stderr
