"""What the outputs say about requests, on traces of real programs."""

import csv
import json
import math
import random

import pytest
from product import ROOT, json_lines, throttlescope

REAL = ROOT / "tests" / "requests"
SOCKETS = ROOT / "tests" / "traces" / "requests.trace"
MS = 1_000_000


def with_log(name):
    return [REAL / f"{name}.trace", "--request-log", REAL / f"{name}.csv"]


def only_group(*arguments):
    [summary] = json_lines("report", *arguments)
    [group] = summary["groups"]
    return group


def logged(name):
    """Returns the start and the end of each request in a client's log, in Unix nanoseconds."""
    rows = csv.DictReader((REAL / f"{name}.csv").read_text().splitlines())
    spans = ((float(row["start_unix_ms"]), float(row["latency_ms"])) for row in rows)
    return [(start * MS, (start + latency) * MS) for start, latency in spans]


def stalls_of(name):
    events = json_lines("events", REAL / f"{name}.trace", "--type", "stall")
    return [(one["unix_ns"], one["unix_ns"] + one["end_ns"] - one["start_ns"]) for one in events]


def overlap(span, stalls):
    return sum(max(0, min(span[1], end) - max(span[0], start)) for start, end in stalls)


def during(spans, window):
    return [one for one in spans if window["start_ns"] <= one["start_ns"] < window["end_ns"]]


def percentile(values, percent):
    return pytest.approx(sorted(values)[math.ceil(len(values) * percent / 100) - 1], rel=0.016)


@pytest.mark.parametrize("name", ["go-600m", "go-1100m", "nginx-400m"])
def test_the_figures_equal_a_join_of_the_log_with_the_stalls(name):
    group, requests, stalls = only_group(*with_log(name)), logged(name), stalls_of(name)
    latencies = [end - start for start, end in requests]
    assert group["requests"]["count"] == len(requests)
    assert group["requests"]["stalled"] == sum(overlap(one, stalls) > 0 for one in requests)
    assert group["latency"]["p50_ns"] == percentile(latencies, 50)
    assert group["latency"]["p99_ns"] == percentile(latencies, 99)
    tail = sorted(requests, key=lambda one: one[0] - one[1])[: math.ceil(len(requests) / 100)]
    share = sum(overlap(one, stalls) for one in tail) / sum(end - start for start, end in tail)
    assert group["tail"]["stalled_share"] == pytest.approx(share, abs=0.02)
    assert group["tail"]["cause"] == "limit"


def test_the_answer_comes_first_in_the_report():
    lines = throttlescope("report", *with_log("go-600m")).stdout.splitlines()
    assert lines[0] == "The CPU limit of base is the cause of its slowest requests."
    assert "of 744 requests" in lines[1]
    assert max(map(len, lines)) <= 100


@pytest.mark.parametrize("seed", range(5))
def test_long_requests_that_have_nothing_to_do_with_the_stalls_are_not_blamed(seed, tmp_path):
    """The group is stalled for a quarter of the time, so every long request overlaps stalls."""
    chance, stalls = random.Random(seed), stalls_of("go-600m")
    first, last = stalls[0][0] / MS, stalls[-1][1] / MS
    rows = []
    for number in range(5000):
        start, latency = chance.uniform(first, last - 3000), 3000 if number % 50 == 0 else 2
        end = (start + latency) * MS
        # A frozen server cannot reply.
        if not any(frozen <= end <= resumed for frozen, resumed in stalls):
            rows.append(f"{start:.3f},{latency}")
    (tmp_path / "log.csv").write_text("\n".join(["start_unix_ms,latency_ms", *rows]))
    tail = only_group(REAL / "go-600m.trace", "--request-log", tmp_path / "log.csv")["tail"]
    assert tail["stalled_share"] > 0.15
    assert tail["cause"] == "not_limit"


def test_episodes_hold_every_stall_once_and_the_worst_one_holds_the_slowest_request():
    events = json_lines("events", REAL / "go-600m.trace", "--type", "stall,episode")
    stalls, episodes = ([e for e in events if e["type"] == kind] for kind in ("stall", "episode"))
    for episode in episodes:
        inside = during(stalls, episode)
        assert episode["stalls"] == len(inside)
        assert episode["stalled_ns"] == sum(one["end_ns"] - one["start_ns"] for one in inside)
    assert sum(episode["stalls"] for episode in episodes) == len(stalls) > len(episodes)

    worst = only_group(REAL / "go-600m.trace")["episodes"][0]
    assert worst["stalled_ns"] == max(episode["stalled_ns"] for episode in episodes)
    assert worst["requests"] is None
    span = (worst["unix_ns"], worst["unix_ns"] + worst["end_ns"] - worst["start_ns"])
    requests = logged("go-600m")
    assert overlap(max(requests, key=lambda one: one[1] - one[0]), [span]) > 0
    counted = only_group(*with_log("go-600m"))["episodes"][0]["requests"]
    assert counted == sum(overlap(one, [span]) > 0 for one in requests)


def test_against_says_that_latency_is_worse_although_the_stalls_are_gone():
    words = ["report", *with_log("go-1100m-gomaxprocs-1"), "--against", REAL / "go-1100m.trace"]
    words += ["--against-request-log", REAL / "go-1100m.csv"]
    assert "Latency is WORSE: p99 rose from" in throttlescope(*words).stdout
    [pair] = json_lines(*words)[0]["pairs"]
    assert (pair["latency_change"], pair["after"]["stalls"]["count"]) == ("worse", 0)


def test_against_without_requests_warns_only_if_the_stalls_fell():
    before, after = REAL / "go-1100m.trace", REAL / "go-1100m-gomaxprocs-1.trace"
    for traces, warns in (((after, before), True), ((before, after), False)):
        text = " ".join(throttlescope("report", traces[0], "--against", traces[1]).stdout.split())
        assert ("moved inside the process" in text) == warns


def test_a_gate_tests_latency_and_does_not_pass_without_requests():
    gate = ("--fail-if", "latency.p99>100ms")
    throttlescope("report", *with_log("go-1100m"), *gate)
    failed = throttlescope("report", *with_log("go-600m"), *gate, status=4)
    assert "latency.p99 is 4" in failed.stderr
    blind = throttlescope("report", REAL / "go-600m.trace", "--fail-if", "latency.p99>1s", status=4)
    assert "no requests to test" in blind.stderr
    assert "needs --requests" in throttlescope("--fail-if", "latency.p99>1s", status=2).stderr
    misspelt = ("--fail-if", "tail.cause==limits")
    assert "not_limit" in throttlescope("report", *with_log("go-600m"), *misspelt, status=2).stderr


def test_a_gate_skips_a_group_that_serves_nothing_but_not_one_whose_latency_is_unknown():
    gate = ("--fail-if", "latency.p99>1h")
    throttlescope("report", SOCKETS, "--cgroup", "http1", "--cgroup", "batch", *gate)
    throttlescope("report", SOCKETS, "--cgroup", "batch", *gate, status=4)
    assert "is unknown in http2" in throttlescope("report", SOCKETS, *gate, status=4).stderr


def test_overlapping_requests_have_arrivals_and_waits_but_no_latency():
    group = only_group(SOCKETS, "--cgroup", "http2")
    assert group["latency"]["p99_ns"] is group["requests"]["stalled"] is None
    assert group["requests"]["unpaired"] > 0 < group["requests"]["unread"]["p99_ns"]
    assert "requests overlap" in throttlescope("report", SOCKETS, "--cgroup", "http2").stdout


def test_every_format_of_events_lists_each_request_once():
    words = (SOCKETS, "--cgroup", "http1")
    count = only_group(*words)["requests"]["count"]
    listed = [one for one in json_lines("events", *words) if one["type"] == "request"]
    assert len(listed) == count > 0
    text = throttlescope("events", *words, "--type", "request").stdout
    assert len(text.splitlines()) == count
    rows = csv.DictReader(throttlescope("events", *words, "--format", "csv").stdout.splitlines())
    assert [int(row["duration_ns"]) for row in rows if row["type"] == "request"] == [
        one["end_ns"] - one["start_ns"] for one in listed
    ]
    slices = json.loads(throttlescope("events", *words, "--format", "perfetto").stdout)
    ends = {one["id2"]["local"]: one["ts"] for one in slices["traceEvents"] if one["ph"] == "e"}
    begins = [one for one in slices["traceEvents"] if one["ph"] == "b"]
    assert [ends[one["id2"]["local"]] - one["ts"] for one in begins] == pytest.approx(
        [(one["end_ns"] - one["start_ns"]) / 1000 for one in listed], abs=0.001
    )


def test_the_intervals_of_live_add_up_and_show_a_histogram():
    *intervals, total = json_lines("live", *with_log("go-600m"))
    for field in ("count", "stalled", "in_backlog"):
        parts = [one["groups"][0]["requests"][field] for one in intervals]
        assert sum(parts) == total["groups"][0]["requests"][field] > 0
    assert sum(bucket["count"] for bucket in total["groups"][0]["latency"]["buckets"]) == 744
    assert "request latency     count" in throttlescope("live", *with_log("go-600m")).stdout


def test_one_long_poll_does_not_change_the_answer(tmp_path):
    start = logged("go-600m")[0][0] / MS
    (tmp_path / "poll.csv").write_text(f"start_unix_ms,latency_ms\n{start - 40_000:.3f},59000\n")
    group = only_group(*with_log("go-600m"), "--request-log", tmp_path / "poll.csv")
    assert (group["latency"]["max_ns"], group["tail"]["cause"]) == (59_000 * MS, "limit")


@pytest.mark.parametrize("offset", ["450ms", "15s"])
def test_a_wrong_clock_gives_no_verdict_and_fails_a_gate_on_the_cause(offset):
    words = (*with_log("go-600m"), "--log-offset", offset)
    assert only_group(*words)["tail"]["cause"] == "unclear"
    done = throttlescope("report", *words, "--fail-if", "tail.cause==limit", status=4)
    assert "do not fit" in done.stdout


def test_a_time_range_has_the_requests_that_ended_in_it():
    def listed(*options):
        events = json_lines("events", SOCKETS, "--cgroup", "http1", "--type", "request", *options)
        return sorted(events, key=lambda one: (one["end_ns"], one["connection"]))

    [summary], whole = json_lines("report", SOCKETS), listed()
    middle = f"{whole[99]['end_ns'] - summary['start_ns']}ns"
    assert (listed("--to", middle), listed("--from", middle)) == (whole[:100], whole[100:])


def test_a_report_on_several_traces_has_their_latency():
    text = throttlescope("report", SOCKETS, REAL / "go-600m.trace").stdout
    rows = {line.split()[0]: line.split() for line in text.splitlines() if line}
    p99 = only_group(SOCKETS, "--cgroup", "http1")["latency"]["p99_ns"]
    assert float(rows["http1"][-3]) == pytest.approx(p99 / MS, rel=0.005)
    assert (rows["http2"][-1], rows["base"][-1]) == ("unknown", "-")
