"""The HTML report's table of groups, and its comparison of two traces."""

from product import json_lines
from report_page import LEVERS, REAL, THREE_PAIRS


def test_sorting_shows_its_direction_and_a_second_click_reverses_it(page):
    page.open(*LEVERS)
    groups = json_lines(*LEVERS)[0]["groups"]
    names = [one["name"] for one in sorted(groups, key=lambda one: -one["stalls"]["max_ns"])]
    for direction, order in (("descending", names), ("ascending", names[::-1])):
        page.click("#groups th button", "longest stall")
        assert [row[0] for row in page.rows("#groups")] == order
        assert page.texts(f"#groups th[aria-sort={direction}]") == ["longest stall"]
        [sign] = page.each("[aria-sort] button", "getComputedStyle(one, '::after').content")
        assert {"descending": "▼", "ascending": "▲"}[direction] in sign


def test_a_filter_says_how_many_groups_match(page):
    page.open(*LEVERS)
    page.find("#groups input").send_keys(" Poisson")
    assert len(page.rows("#groups")) == 5 and "5 of 10 groups" in page.text("#matches")
    page.press("-nosuch")
    assert page.rows("#groups") == []
    assert page.text("#matches") == 'No group has "Poisson-nosuch" in its name or verdict.'


def test_a_comparison_says_what_got_better_and_names_the_files(page, raised_limit):
    page.open(*raised_limit)
    assert page.text("h1") == "app is stalled less than before"
    assert "from 1200m to 4800m" in page.text(".change") and page.is_in_window(".pair")
    files = page.facts("#comparison")
    assert files["Before"].startswith(str(raised_limit[3]))
    assert files["After"].startswith(str(raised_limit[1]))
    rows = {row[0]: row[1:] for row in page.rows("#comparison")}
    assert rows["time stalled"][2] == "-100% ✓ better" and "better" not in "".join(rows["usage"])
    titles = page.texts(":is(#usage, #heat, #timeline, #histograms) h2")
    assert len(titles) == 4 and all(title.endswith("(after)") for title in titles)

    page.open("report", raised_limit[3], "--against", raised_limit[1])
    assert page.text("h1") == "app is stalled more than before"
    assert set(page.texts(".trend")) == {"✗ worse"}


def test_latency_decides_a_comparison_if_both_traces_have_it(page):
    after, before = "go-1100m-gomaxprocs-1", "go-1100m"
    page.open(
        *("report", REAL / f"{after}.trace", "--request-log", REAL / f"{after}.csv"),
        *("--against", REAL / f"{before}.trace", "--against-request-log", REAL / f"{before}.csv"),
    )
    assert page.text("h1").endswith("answers more slowly than before")
    rows = {row[0]: row[-1] for row in page.rows("#comparison")}
    assert rows["latency p99"].endswith("✗ worse") and rows["time stalled"].endswith("✓ better")


def test_a_stall_more_or_less_is_no_change(page, tmp_path):
    traces = [tmp_path / "1.trace", tmp_path / "3.trace"]
    load = "--limit 2400m --clump 4 --arrivals poisson".split()
    groups = [
        json_lines("simulate", *load, "--seed", trace.stem, "--save", trace)[0]["groups"][0]
        for trace in traces
    ]
    assert [one["stalls"]["count"] for one in groups] == [2, 1]
    page.open("report", traces[0], "--against", traces[1])
    assert page.text("h1") == "app is about the same as before" and page.all(".trend") == []


def test_the_group_that_changed_is_never_the_one_left_out(page):
    page.open(*THREE_PAIRS, "--top", "1")
    assert page.text("h1") == "shop is stalled more than before"
    assert "no room for 2 more groups" in page.text("#comparison")


def test_every_compared_group_is_in_view_and_nothing_is_clipped(page):
    page.open(*THREE_PAIRS)
    assert page.texts(".pair h2 bdi") == ["shop", "batch", "cache"]
    assert page.clipped() == []
