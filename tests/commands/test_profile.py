"""`profile` on a kept trace. The expected values come from the trace's own records."""

import gzip
import re
from collections import Counter

import pytest
import tracefile
from product import KEPT, json_lines, throttlescope

TRACE = KEPT / "stacks.trace"
JOB = "main.rebuildIndex"


def profile_of(group, *options):
    [found] = json_lines("profile", TRACE, "--cgroup", group, *options)
    return found


def samples_of(found):
    return [one for one in tracefile.samples(TRACE.read_bytes()) if one[1] == found["id"]]


def test_the_counts_are_those_of_the_records():
    found = profile_of("search")
    stacks = [names for _, _, names in samples_of(found)]
    assert found["samples"] == len(stacks) > 500
    running = {one["name"]: one["running"]["samples"] for one in found["functions"]}
    assert +Counter(running) == Counter(names[0].decode() for names in stacks)
    [job] = [one for one in found["functions"] if one["name"] == JOB]
    assert job["with_calls"]["samples"] == sum(JOB.encode() in names for names in stacks)


def test_a_sample_counts_as_stalled_if_events_lists_its_period_as_stalled():
    periods = json_lines("events", TRACE, "--cgroup", "search", "--type", "period")
    stalled = [(one["start_ns"], one["end_ns"]) for one in periods if one["kind"] != "ok"]
    found = profile_of("search", "--during", "stalled")
    times = (time for time, _, _ in samples_of(found))
    inside = [any(start <= time < end for start, end in stalled) for time in times]
    assert found["samples"] == sum(inside) > 100
    assert profile_of("search", "--during", "calm")["samples"] == inside.count(False)


def test_a_time_range_has_its_own_samples():
    start = json_lines("report", TRACE)[0]["start_ns"]
    found = profile_of("cart", "--from", "13s", "--to", "17500ms")
    times = [time - start for time, _, _ in samples_of(found)]
    assert found["samples"] == sum(13e9 < time <= 17.5e9 for time in times) > 50


def test_folded_stacks_have_every_sample_once():
    lines = throttlescope("profile", TRACE, "--format", "folded").stdout.splitlines()
    assert all(re.fullmatch(r"(cart|search|batch)(;[^;]+){2,} \d+", line) for line in lines)
    total = sum(int(line.split()[-1]) for line in lines)
    assert total == len(list(tracefile.samples(TRACE.read_bytes())))


@pytest.mark.parametrize("name", ["cpu.pprof", "CPU.pb.gz"])
def test_a_files_name_chooses_pprof_and_can_be_used_again(tmp_path, name):
    for _ in range(2):
        throttlescope("profile", TRACE, "-o", tmp_path / name)
    assert JOB.encode() in gzip.decompress((tmp_path / name).read_bytes())


def test_the_report_has_the_difference_and_says_nothing_about_a_group_with_few_samples():
    groups = {one["name"]: one for one in json_lines("report", TRACE)[0]["groups"]}
    assert [one["name"] for one in groups["search"]["profile"]["differences"]] == [JOB]
    assert groups["batch"]["profile"]["differences"] is None
    cart = throttlescope("report", TRACE, "--cgroup", "cart").stdout
    assert "was garbage collection" in cart and "less CPU time on garbage collection" in cart
    few = throttlescope("report", TRACE, "--cgroup", "batch").stdout
    assert "samples" not in few and "seventy" not in few


def test_the_totals_of_live_name_the_code():
    assert f"was in {JOB} and" in throttlescope("live", TRACE, "--cgroup", "search").stdout


def test_a_trace_with_no_samples_is_refused_with_what_to_do():
    assert "record --stacks" in throttlescope("profile", KEPT / "classic.trace", status=1).stderr


@pytest.mark.parametrize("arguments, words", [
    (("profile", TRACE, "--during", "never"), "stalled"),
    (("profile", TRACE, "--stacks"), "is for tracing the kernel"),
    (("profile", TRACE, TRACE), "one trace at a time"),
    (("profile", TRACE, "--format", "folded", "--functions", "3"), "whole stacks"),
    (("profile", TRACE, "-o", "page.html"), "report -o"),
    (("record", "--stack-rate", "0"), "--stack-rate"),
    (("record", "--stack-rate", "5000"), "between 1 and 1000"),
    (("serve", "--stacks"), "--flight-dir"),
    (("events", "--stacks"), "--save"),
])
def test_wrong_usage_names_its_cause(arguments, words):
    assert words in throttlescope(*arguments, status=2).stderr


@pytest.mark.parametrize("rate", ["99", "997Hz", "49 hz", "100/s", "19.5"])
def test_a_rate_is_taken_as_people_type_it(rate):
    assert "record needs -o" in throttlescope("record", "--stack-rate", rate, status=2).stderr
