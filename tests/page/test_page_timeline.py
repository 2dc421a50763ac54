"""The timeline of the HTML report. Expected values come from the list of `events`."""

import csv
import statistics
from datetime import datetime, timezone

import pytest
from product import json_lines
from report_page import (
    HEIGHT, LEFT, REAL, RIGHT, SHOP, WIDTH, WITH_REQUESTS, events_in, to_three_figures,
)
from selenium.webdriver import ActionChains, Keys

SIMULATION_START_NS = 3600 * 10**9


def time_of_day(unix_ns):
    moment = datetime.fromtimestamp(unix_ns // 10**9, timezone.utc)
    return f"{moment:%H:%M:%S}.{unix_ns // 10**6 % 1000:03}"


def assert_describes(facts, stall):
    assert facts["Stall"] == f"began at {time_of_day(stall['unix_ns'])} UTC"
    assert stall["end_ns"] - stall["start_ns"] == to_three_figures(facts["Length"])
    assert facts["Threads"].startswith(f"{stall['runnable']} runnable")


def stalls_between(trace, start_s, end_s):
    return [one for one in events_in(trace, "stall") if start_s < one["unix_ns"] / 1e9 < end_s]


def middle_of(stall):
    return (stall["start_ns"] + stall["end_ns"]) / 2 - SIMULATION_START_NS


def test_any_stall_of_a_long_trace_has_figures_by_hover_click_and_key(page, steady_trace):
    page.open("report", steady_trace)
    page.go_to_time("00:17:30")
    assert page.span_ns() == [1049.5e9, 1051.5e9]
    page.press("-")
    start, end = (time / 1e9 for time in page.span_ns())
    stalls = stalls_between(steady_trace, start, end - 0.1)
    index, stall = next(
        (index, one) for index, one in enumerate(stalls) if one["end_ns"] - one["start_ns"] > 30e6
    )
    page.point_at("stalls", middle_of(stall)).perform()
    assert_describes(page.facts("#tip"), stall)
    page.point_at("stalls", middle_of(stall)).click().perform()
    assert_describes(page.facts("#stall"), stall)
    page.press("nn")
    assert_describes(page.facts("#stall"), stalls[index + 2])
    page.press("p")
    assert_describes(page.facts("#stall"), stalls[index + 1])


def test_a_stall_has_the_requests_that_the_client_saw_overlap_it(page):
    page.open(*WITH_REQUESTS)
    with open(REAL / "go-600m.csv") as log:
        requests = [(1e6 * float(at), 1e6 * float(ms)) for at, ms in list(csv.reader(log))[1:]]
    page.click("#controls button", "Next stall")
    for stall in events_in(REAL / "go-600m.trace", "stall")[:12]:
        start, length = stall["unix_ns"], stall["end_ns"] - stall["start_ns"]
        met = [took for at, took in requests if at < start + length and at + took > start]
        facts = page.facts("#stall")
        assert_describes(facts, stall)
        assert facts["Requests"].startswith(f"{len(met)} met it")
        assert max(met) == to_three_figures(facts["Requests"])
        page.press("n")


def test_requests_and_episodes_are_on_the_timeline(page):
    page.open(*WITH_REQUESTS)
    [summary] = json_lines(*WITH_REQUESTS)
    [group] = summary["groups"]
    [met] = page.attributes("[data-lane=requests] > svg .met-line", "d")
    assert met.count("H") == group["requests"]["stalled"] + group["requests"]["in_backlog"]
    assert len(page.bars("episodes", "episode")) == len(events_in(WITH_REQUESTS[1], "episode"))
    page.click("#episodes button")
    worst = group["episodes"][0]
    start, end = (summary["start_ns"] + time for time in page.span_ns())
    assert worst["start_ns"] - 0.2e9 < start < worst["start_ns"]
    assert worst["end_ns"] < end < worst["end_ns"] + 0.2e9
    page.point_at("episodes", (start + end) / 2 - summary["start_ns"]).perform()
    facts = page.facts("#tip")
    assert facts["Stalls"].startswith(f"{worst['stalls']},")
    assert facts["Requests"] == f"{worst['requests']} met it"


def test_the_longest_stalls_are_ranked_and_a_click_goes_to_the_period(page):
    page.open(*SHOP)
    [summary] = json_lines(*SHOP)
    worst = summary["groups"][0]["worst_stalls"]
    assert [row[:2] for row in page.rows("#worst")] == [
        [f"{rank}", time_of_day(one["unix_ns"])] for rank, one in enumerate(worst, 1)
    ]
    page.click("#worst tr:nth-child(2) button")
    start, end = (summary["start_ns"] + time for time in page.span_ns())
    assert start < worst[1]["start_ns"] < worst[1]["end_ns"] < end < start + 150e6
    assert_describes(page.facts("#stall"), worst[1])
    lanes = ["episodes", "stalls", "usage", "pool", "runnable", "CPU 0", "CPU 1", "CPU 2"]
    assert page.lanes() == lanes and page.is_in_window("#lanes")
    marks = [("CPU 1", "stall"), ("CPU 1", "grant"), ("pool", "pool"), ("runnable", "threads")]
    assert all(page.bars(*mark) for mark in marks)


def test_typing_the_start_of_a_stall_chooses_it(page):
    page.open(*WITH_REQUESTS)
    for stall in json_lines(*WITH_REQUESTS)[0]["groups"][0]["worst_stalls"][:3]:
        page.go_to_time(time_of_day(stall["unix_ns"]))
        assert_describes(page.facts("#stall"), stall)
    page.go_to_time("10s")
    assert page.span_ns() == pytest.approx([9e9, 11e9])


def test_a_time_can_be_typed_as_people_and_logs_write_it(page):
    # The trace starts at 16:04:48.746 UTC, which is 17:04:48.746 in Berlin.
    page.open(*SHOP, zone="Europe/Berlin")
    middle = 1798214690 * 10**9 + 500_000_000 - json_lines(*SHOP)[0]["start_unix_ns"]
    for typed in (
        "17:04:50", " 5:04:50 PM ", "17:04:50,500", "16:04:50 UTC", "2026-12-25T16:04:50.500Z",
        "2026-12-25 11:04:50 -05:00", "1798214690", "1798214690500",
        "[25/Dec/2026:16:04:50 +0000]", "Dec 25 17:04:50",
    ):
        page.go_to_time(typed)
        assert statistics.mean(page.span_ns()) == pytest.approx(middle, abs=1e6), typed
        page.press("0")
    whole = page.span_ns()
    for typed, problem in (
        ("noon", '"noon" is not a time'),
        ("17:04:75", "is not a time"),
        ("16:04:50", "is not in this trace, which runs from 2026-12-25 17:04:48.746"),
        ("17:04:50 XYZ", "time zone"),
    ):
        page.go_to_time(typed)
        assert problem in page.text("#goto .problem") and page.span_ns() == whole


def test_steady_throttling_looks_steady(page, steady_trace):
    page.open("report", steady_trace)
    bars, width = page.bars("stalls", "stall"), page.all("#lanes")[0].size["width"]
    full = float(page.text('[data-lane="stalls"] > svg text').rstrip("%")) / 100
    for fifth in range(5):
        left, right = (LEFT + (width - LEFT - RIGHT) * at / 5 for at in (fifth, fifth + 1))
        drawn = statistics.mean(bar.height for bar in bars if left <= bar.left < right) * full / 44
        stalls = stalls_between(steady_trace, 240 * fifth, 240 * (fifth + 1))
        stalled = sum(one["end_ns"] - one["start_ns"] for one in stalls) / 240e9
        assert drawn == pytest.approx(stalled, abs=0.01)
    assert f"with {len(events_in(steady_trace, 'stall')):,} stalls" in page.text("#range")


@pytest.mark.parametrize("seconds", [4, 20])
def test_separate_stalls_stay_separate_where_the_detail_was_dropped(page, steady_trace, seconds):
    page.open("report", steady_trace, view=f"#from=1100.1&to={1100.1 + seconds}")
    assert page.bars("pool", "missing") and "has every stall" in page.text("#reduced")
    bars = page.bars("stalls", "stall")
    assert len(bars) == len(stalls_between(steady_trace, 1100.1, 1100.1 + seconds)) > 10
    period = (page.all("#lanes")[0].size["width"] - LEFT - RIGHT) / (10 * seconds)
    long = [bar for bar in bars if bar.right - bar.left > period / 2]
    assert all(one.right < other.left for one, other in zip(long, long[1:]))


def test_the_longest_stalls_of_a_long_trace_keep_their_detail(page, steady_trace):
    page.open("report", steady_trace)
    for rank in range(1, 11):
        page.click(f"#worst tr:nth-child({rank}) button")
        assert page.bars("CPU 0", "grant")


def test_from_afar_the_pool_lane_has_the_share_of_periods_that_ran_out(page, steady_trace):
    page.open("report", steady_trace)
    periods = events_in(steady_trace, "period")
    share = sum(one["dry_after_ns"] is not None for one in periods) / len(periods)
    assert 0.3 < share < 0.7 and f"is {share:.1%} in this range" in page.text("[data-lane=pool]")
    drawn = statistics.mean(bar.height for bar in page.bars("pool", "exhausted")) / 50
    assert drawn == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("period", ["250ms", "1s"])
def test_steady_usage_looks_steady_with_any_period(page, period):
    page.open("simulate", *f"--limit 500m --period {period} --rate 100 --duration 6m".split())
    full = float(page.text('[data-lane="usage"] > svg text').rstrip("m"))
    means = [bar.height * full / 59 for bar in page.bars("usage", "use")][1:-1]
    assert len(means) > 100 and means == pytest.approx([500] * len(means), rel=0.1)


def test_the_timeline_is_one_tab_away_and_its_keys_keep_working(page):
    page.open(*SHOP)
    _, whole = page.span_ns()

    def eighths():
        return [round(8 * time / whole, 2) for time in page.span_ns()]

    page.press(Keys.TAB, Keys.ENTER, "++")
    assert eighths() == [3, 5] and page.is_in_window("#lanes")
    assert page.texts("#controls kbd") == list("+−←→0pnw") and page.is_in_window("#controls")
    page.click("#controls button", "Zoom in")
    page.press(Keys.ARROW_RIGHT)
    assert eighths() == [3.75, 4.75]

    def drawn_width():
        return int(page.attributes("#lanes > svg", "width")[0])

    page.press(Keys.ESCAPE)
    page.run("document.getElementById('lanes').focus()")
    try:
        page.driver.set_window_size(800, HEIGHT)
        page.wait_until(lambda: drawn_width() < 800)
        page.press(Keys.ARROW_LEFT, "-")
        assert eighths() == [3, 5]
    finally:
        page.driver.set_window_size(WIDTH, HEIGHT)
        page.wait_until(lambda: drawn_width() > 800)
    page.press("0")
    assert eighths() == [0, 8]


def test_the_keys_work_while_the_pointer_is_on_the_timeline(page):
    page.open(*SHOP)
    page.point_at("usage", 1e9).perform()
    page.press("w")
    assert_describes(page.facts("#stall"), json_lines(*SHOP)[0]["groups"][0]["worst_stalls"][0])


def test_a_drag_zooms_in(page):
    page.open(*SHOP)
    _, whole = page.span_ns()
    lanes = page.find("#lanes")
    ActionChains(page.driver).drag_and_drop_by_offset(lanes, 100, 0).perform()
    start, end = page.span_ns()
    share = 100 / (lanes.size["width"] - LEFT - RIGHT)
    assert end - start == pytest.approx(share * whole, rel=0.02)
