"""The HTML report, in headless Chromium."""

import json
import re
import zlib
from dataclasses import replace

import pytest
import tracefile
from product import KEPT, json_lines, throttlescope
from screens import browser
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

CLASSIC = KEPT / "classic.trace"
SHOP = ["report", CLASSIC, "--cgroup", "shop"]
UNITS = {"µs": 1e3, "ms": 1e6, "s": 1e9}


@pytest.fixture(scope="module")
def chromium():
    with browser() as driver:
        yield driver


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        self.path = path

    def open(self, *words):
        throttlescope(*words, "--format", "html", "-o", self.path)
        self.driver.get_log("performance")
        self.driver.get(self.path.as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.all(selector)[0].text

    def rows(self, selector):
        rows = self.all(f"{selector} tbody tr")
        return [[cell.text for cell in row.find_elements(By.TAG_NAME, "td")] for row in rows]

    def span_ns(self):
        [lanes] = self.all("#lanes")
        return [1000 * float(lanes.get_attribute(f"data-{end}")) for end in ("start", "end")]

    def requests(self):
        log = (json.loads(one["message"])["message"] for one in self.driver.get_log("performance"))
        sent = (one for one in log if one["method"] == "Network.requestWillBeSent")
        return {one["params"]["request"]["url"] for one in sent} - {"data:,"}


@pytest.fixture
def page(chromium, tmp_path):
    opened = Page(chromium, tmp_path / "report.html")
    yield opened
    assert chromium.get_log("browser") == []
    assert opened.requests() == {opened.path.as_uri()}


def to_three_figures(text):
    number, unit = text.split()
    return pytest.approx(float(number) * UNITS[unit], rel=0.005)


def test_the_verdict_comes_first_and_the_figures_are_those_of_the_json(page):
    page.open(*SHOP)
    [summary] = json_lines(*SHOP)
    [group] = summary["groups"]
    assert page.all("section")[0].get_attribute("id") == "verdict"
    assert page.text("h1") == f"shop is {group['verdict']['kind']}"
    steps = [one.text.splitlines() for one in page.all("#verdict li")]
    assert [step[0] for step in steps] == group["verdict"]["advice"]
    assert group["recommendation"]["paste"]["cgroup_limit"] in steps[0]

    tiles = {one.get_attribute("data-figure"): one.text for one in page.all("[data-figure]")}
    stalls = group["stalls"]
    assert tiles["limit"] == f"{group['quota_us'] // 100}m"
    assert tiles["usage"].startswith(f"{1000 * group['usage_ns'] / summary['duration_ns']:.0f}m")
    assert tiles["periods throttled"] == f"{group['throttled_periods'] / group['periods']:.0%}"
    assert tiles["time frozen"] == f"{group['stops']['total_ns'] / summary['duration_ns']:.1%}"
    assert int(tiles["stalls"]) == stalls["count"]
    assert stalls["p99_ns"] == to_three_figures(tiles["stall p99"])
    assert stalls["max_ns"] == to_three_figures(tiles["longest stall"])

    heat = sum(int(cell.get_attribute("data-stalls")) for cell in page.all("#heat rect"))
    counts = [one.text for one in page.all(".histogram:first-child td:nth-child(2)")]
    assert heat == stalls["count"]
    assert [int(one) for one in counts if one] == [
        b["count"] for b in stalls["buckets"] if b["count"]
    ]
    for table, name, column, figure in (
        ("#consumers", "spenders", 3, "cpu_ns"),
        ("#throttled", "waiters", 5, "stalled_ns"),
    ):
        rows = page.rows(table)
        assert [int(row[2]) for row in rows] == [one["tid"] for one in group[name]]
        assert [one[figure] for one in group[name]] == [to_three_figures(r[column]) for r in rows]


def test_the_dashboards_line_is_drawn_at_the_average(page):
    page.open(*SHOP)
    [summary] = json_lines(*SHOP)

    def height(mark):
        path = page.all(f"#usage .chart .{mark}")[0].get_attribute("d")
        return 190 - float(re.match(r"M\S+ ([\d.]+)", path)[1])

    share = summary["groups"][0]["usage_ns"] / summary["duration_ns"] / 0.6
    assert height("average-line") / height("limit-line") == pytest.approx(share, rel=0.01)


def test_a_click_on_a_worst_stall_goes_to_its_period(page):
    page.open(*SHOP)
    [summary] = json_lines(*SHOP)
    worst = summary["groups"][0]["worst_stalls"][1]
    page.all("#worst button")[1].click()
    start, end = (summary["start_ns"] + time for time in page.span_ns())
    assert start < worst["start_ns"] < worst["end_ns"] < end < start + 150e6
    lanes = [one.get_attribute("data-lane") for one in page.all("[data-lane]")]
    assert lanes == ["stalls", "usage", "pool", "runnable", "CPU 0", "CPU 1", "CPU 2"]
    for mark in (
        '"CPU 1"] .stall',
        '"CPU 1"] .grant',
        '"pool"] .pool',
        '"runnable"] path:last-child',
    ):
        assert page.all(f"[data-lane={mark}")[0].get_attribute("d")


def test_the_timeline_zooms_by_keys_and_by_dragging(page):
    page.open(*SHOP)
    [lanes] = page.all("#lanes")
    _, whole = page.span_ns()
    lanes.send_keys("++")
    assert page.span_ns() == pytest.approx([whole * 3 / 8, whole * 5 / 8])
    lanes.send_keys(Keys.ARROW_RIGHT)
    assert page.span_ns() == pytest.approx([whole * 7 / 16, whole * 11 / 16])
    lanes.send_keys("0")
    assert page.span_ns() == [0, whole]
    ActionChains(page.driver).drag_and_drop_by_offset(lanes, 100, 0).perform()
    start, end = page.span_ns()
    assert end - start == pytest.approx(whole * 100 / (lanes.size["width"] - 96), rel=0.02)


def test_another_group_is_chosen_with_the_keyboard(page):
    page.open("report", CLASSIC)
    page.all("#groups tbody button")[2].send_keys(Keys.ENTER)
    assert page.text("h1") == "cache is healthy" and "never stalled" in page.text("#heat")


def test_it_is_light_or_dark(page):
    page.open(*SHOP)
    papers = set()
    for _ in range(2):
        papers.add(page.all("body")[0].value_of_css_property("background-color"))
        page.all("header button")[0].click()
    assert len(papers) == 2


def test_it_has_the_predictions_the_comparison_and_a_simulation(page):
    page.open(*SHOP, "--predict")
    [summary] = json_lines(*SHOP, "--predict")
    predicted = summary["groups"][0]["forecast"]["predictions"]
    assert [int(row[2]) for row in page.rows("#whatif")[2::2]] == [
        one["stalls"]["count"] for one in predicted
    ]
    page.open(*SHOP, "--against", KEPT / "unified.trace")
    assert ["limit", *["600m (60 ms per 100 ms)"] * 2] in page.rows("#comparison")
    page.open("simulate", "--limit", "none", "--duration", "2s")
    assert "p99 12 ms" in page.text("#threads") and not page.all("#reduced")


def test_a_long_trace_keeps_detail_at_its_worst_stalls_and_says_so(page):
    page.open("simulate", *"--clump 12 --arrivals poisson --limit 1200m --duration 30m".split())
    assert "only around the worst stalls" in page.text("#reduced")
    for stall in page.all("#worst button"):
        stall.click()
        assert any(one.get_attribute("d") for one in page.all("#lanes .grant"))


def as_text(value):
    length, digits = len(value), b""
    while length >= 0x80:
        length, digits = length >> 7, digits + bytes([length & 0x7F | 0x80])
    return digits + bytes([length]) + value


def with_workers_named(name):
    """A kernel keeps 15 bytes of a name, but a trace can hold any."""
    trace, old = CLASSIC.read_bytes(), as_text(b"worker")
    parts = [trace[: tracefile.FILE_HEADER_BYTES]]
    for chunk in tracefile.chunks(trace):
        rest, raw = tracefile.Fields(chunk.records()), b""
        while rest:
            kind, body = rest.unsigned(), rest.text()
            raw += bytes([kind]) + as_text(body.replace(old, as_text(name)) if kind == 1 else body)
        parts.append(replace(chunk, raw_bytes=len(raw), stored=zlib.compress(raw)).packed())
    return b"".join(parts)


def test_the_glossary_opens_with_the_same_words_as_the_command(page):
    page.open(*SHOP)
    page.all("#glossary summary")[0].click()
    shown = page.all("#glossary")[0].text.split()
    words = throttlescope("glossary").stdout.split()
    assert "freeze" in words and shown[-len(words):] == words


def test_a_threads_name_stays_text(page, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!--"
    trace = tmp_path / "hostile.trace"
    trace.write_bytes(with_workers_named(name.encode()))
    page.open("report", trace, "--cgroup", "shop")
    assert {row[0] for row in page.rows("#consumers")} == {name}
    assert page.all("img") == []


def test_requests_get_the_answer_a_lane_and_buttons_for_the_worst_episodes(page):
    real = KEPT.parent / "requests"
    words = ["report", real / "go-600m.trace", "--request-log", real / "go-600m.csv"]
    page.open(*words)
    [summary] = json_lines(*words)
    [group] = summary["groups"]
    assert page.text("#answer").startswith(group["tail"]["meaning"])
    [met] = page.all("[data-lane=requests] .met-line")
    affected = group["requests"]["stalled"] + group["requests"]["in_backlog"]
    assert met.get_attribute("d").count("H") == affected
    page.all("#episodes button")[0].click()
    start, end = (summary["start_ns"] + time for time in page.span_ns())
    worst = group["episodes"][0]
    assert worst["start_ns"] - 0.2e9 < start < worst["start_ns"]
    assert worst["end_ns"] < end < worst["end_ns"] + 0.2e9


def test_a_page_on_several_traces_has_a_row_for_each_node(page, tmp_path):
    traces = [tmp_path / "calm.trace", CLASSIC]
    throttlescope("simulate", "--duration", "2s", "--limit", "16", "--save", traces[0])
    page.open("report", *traces, "--worst")
    [table] = json_lines("report", *traces)
    expected = [[row["workload"], row["host"]] for row in table["groups"]]
    assert [row[:2] for row in page.rows("#nodes")] == expected
    assert "on guest" in page.text("header") and "classic.trace" in page.text("#nodes")
