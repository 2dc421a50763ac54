"""The HTML report shows the figures of the JSON, and names from a trace stay text."""

import re
import zlib
from dataclasses import replace

import pytest
import tracefile
from product import json_lines, throttlescope
from report_page import CLASSIC, SHOP, to_three_figures


def test_the_verdict_comes_first_and_the_figures_are_those_of_the_json(page):
    page.open(*SHOP)
    [summary] = json_lines(*SHOP)
    [group] = summary["groups"]
    assert page.all("section")[0].get_attribute("id") == "verdict"
    assert page.text("h1") == f"shop is {group['verdict']['kind']}"

    tiles = {one.get_attribute("data-figure"): one.text for one in page.all("[data-figure]")}
    stalls = group["stalls"]
    assert tiles["limit"] == f"{group['quota_us'] // 100}m"
    assert tiles["usage"].startswith(f"{1000 * group['usage_ns'] / summary['duration_ns']:.0f}m")
    assert tiles["periods throttled"] == f"{group['throttled_periods'] / group['periods']:.0%}"
    assert tiles["time frozen"] == f"{group['stops']['total_ns'] / summary['duration_ns']:.1%}"
    assert int(tiles["stalls"]) == stalls["count"]
    assert stalls["p99_ns"] == to_three_figures(tiles["stall p99"])
    assert stalls["max_ns"] == to_three_figures(tiles["longest stall"])

    heat = sum(map(int, page.attributes("#heat rect", "data-stalls")))
    counts = page.texts(".histogram:first-child td:nth-child(2)")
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
        path = page.all(f"#usage .chart > svg .{mark}")[0].get_attribute("d")
        return 190 - float(re.match(r"M\S+ ([\d.]+)", path)[1])

    share = summary["groups"][0]["usage_ns"] / summary["duration_ns"] / 0.6
    assert height("average-line") / height("limit-line") == pytest.approx(share, rel=0.01)


def test_it_is_light_or_dark(page):
    page.open(*SHOP)
    papers = set()
    for _ in range(2):
        papers.add(page.all("body")[0].value_of_css_property("background-color"))
        page.click("#theme")
    assert len(papers) == 2


def test_a_simulation_without_a_limit_has_a_page(page):
    page.open("simulate", "--limit", "none", "--duration", "2s")
    assert "p99 12 ms" in page.text("#threads") and page.text("#reduced") == ""
    assert page.lanes() == ["stalls", "usage", "runnable"] and page.bars("usage", "use rough")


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


def test_a_threads_name_stays_text(page, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!--"
    trace = tmp_path / "hostile.trace"
    trace.write_bytes(with_workers_named(name.encode()))
    page.open("report", trace, "--cgroup", "shop")
    assert {row[0] for row in page.rows("#consumers")} == {name}
    assert page.all("img") == []


def test_a_page_on_several_traces_has_a_row_for_each_node(page, tmp_path):
    traces = [tmp_path / "calm.trace", CLASSIC]
    throttlescope("simulate", "--duration", "2s", "--limit", "16", "--save", traces[0])
    page.open("report", *traces, "--worst")
    [table] = json_lines("report", *traces)
    expected = [[row["workload"], row["host"]] for row in table["groups"]]
    assert [row[:2] for row in page.rows("#nodes")] == expected
    assert "on guest" in page.text("header") and "classic.trace" in page.text("#nodes")
