"""The flame graph. Its figures are compared with those of the command `profile`."""


import pytest
import tracefile
from product import json_lines
from report_page import SHOP, STACKS
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

TRACE = STACKS[1]
JOB, HANDLER = "main.rebuildIndex", "main.checksum"


def box(name):
    return f'#flame g[data-name="{name}"]'


def drawn_share(page, name):
    """Each box leaves a gap of one pixel."""
    widths = (page.attributes(f"{box(one)} rect", "width") for one in (name, "all"))
    part, whole = (sum(float(width) + 1 for width in some) for some in widths)
    return part / whole


def share_in_profile(name, *options):
    [found] = json_lines("profile", TRACE, "--cgroup", "search", *options)
    samples = sum(one["with_calls"]["samples"] for one in found["functions"] if one["name"] == name)
    return pytest.approx(samples / found["samples"], abs=0.005), found["samples"]


def test_the_widths_are_the_shares_and_the_colours_show_the_difference(page):
    page.open(*STACKS, view="#group=search")
    assert f"of the CPU time was in {JOB}" in page.text("#code p")
    for name, mark, sign in ((JOB, "share-much-more", "▲▲"), (HANDLER, "share-much-less", "▼▼")):
        assert drawn_share(page, name) == share_in_profile(name)[0]
        assert page.attributes(f"{box(name)} rect", "class") == [mark]
        assert page.each(box(name), "one.textContent") == [f"{sign} {name}"]
    assert page.attributes(f"{box('service')} rect", "class") == ["share-same"]


def test_it_follows_the_range_of_the_timeline(page):
    page.open(*STACKS, view="#group=search")
    for _ in range(4):
        page.click("#controls button", "Zoom in")
        start, end = (f"{ns}ns" for ns in page.span_ns())
        share, samples = share_in_profile(JOB, "--from", start, "--to", end)
        assert f" has {samples} samples." in page.text("#samples")
        assert drawn_share(page, JOB) == share
    assert "the colours are for the whole trace" in page.text("#samples")


def test_it_can_show_only_one_kind_of_period(page):
    page.open(*STACKS, view="#group=search")
    for during in ("stalled", "calm"):
        Select(page.find("#code select")).select_by_visible_text(f"{during} periods")
        assert drawn_share(page, HANDLER) == share_in_profile(HANDLER, "--during", during)[0]


def test_a_click_zooms_in_and_the_address_keeps_that(page):
    page.open(*STACKS, view="#group=search")
    target = page.find(f"{box(JOB)} rect")
    ActionChains(page.driver, duration=0).move_to_element(target).perform()
    facts = page.facts("#tip")
    assert facts["function"] == JOB
    stalled = share_in_profile(JOB, "--during", "stalled")[0]
    assert float(facts["stalled periods"].rstrip("%")) / 100 == stalled
    ActionChains(page.driver, duration=0).click().perform()
    page.visit(page.driver.current_url)
    assert drawn_share(page, JOB) == 1 and page.all(box(HANDLER)) == []
    page.click("#code button", "Show all functions")
    assert page.all(box(HANDLER))


def test_the_keys_move_between_the_boxes_and_zoom_in(page):
    page.open(*STACKS, view="#group=search")
    page.run("document.getElementById('flame').focus()")
    page.press(*[Keys.ARROW_DOWN] * 3, *[Keys.ARROW_LEFT] * 3, Keys.ARROW_DOWN)
    assert page.text("#current").startswith(f"function: {JOB} · ")
    page.press(Keys.ENTER)
    assert drawn_share(page, JOB) == 1


def test_a_search_marks_its_matches_and_counts_each_sample_once(page):
    page.open(*STACKS, view="#group=search")
    page.find("#code input").send_keys("PDQsort")
    names = page.attributes("#flame .match", "data-name")
    assert len(names) > 2 and set(names) == {"slices.pdqsortOrdered[go.shape.int]"}
    assert float(page.text("#found").split("%")[0]) / 100 == share_in_profile(names[0])[0]
    page.find("#code input").send_keys("(")
    assert page.text("#found") == "No sample matches."


def test_a_search_for_garbage_collection_finds_the_collectors_functions(page):
    page.open(*STACKS, view="#group=cart")
    page.find("#code input").send_keys("garbage collection")
    names = page.attributes("#flame .match", "data-name")
    assert "runtime.gcBgMarkWorker" in names and "main.checksum" not in names


def test_another_group_has_its_own_graph_and_notes(page):
    page.open(*STACKS, view="#group=search&box=9")
    page.choose_group("batch")
    assert drawn_share(page, "seventy") > 0.5 and "box=" not in page.driver.current_url
    assert "-fno-omit-frame-pointer" in page.text("#code")
    assert "too few to colour" in page.text("#samples")


def test_a_wrong_address_or_an_empty_range_does_no_harm(page):
    page.open(*STACKS, view="#group=search&box=99999&during=never")
    assert drawn_share(page, JOB) == share_in_profile(JOB)[0]
    page.open(*STACKS, view="#group=batch&from=20&to=21&box=2")
    assert "has 0 samples" in page.text("#samples") and page.all("#flame g") == []


def test_a_name_is_never_markup(page, tmp_path):
    name = "main.<img src=ab>"
    assert len(name) == len(JOB)
    trace = tmp_path / "names.trace"
    trace.write_bytes(tracefile.with_replaced(TRACE.read_bytes(), JOB.encode(), name.encode()))
    page.open("report", trace, view="#group=search")
    ActionChains(page.driver, duration=0).move_to_element(page.find(f"{box(name)} rect")).perform()
    assert page.facts("#tip")["function"] == name and name in page.text("#code p")
    assert page.all("img") == []


def test_it_fits_on_a_phone(page):
    page.open_on_phone(*STACKS)
    assert page.all("#flame g") and page.clipped() == []


def test_a_trace_without_stacks_has_no_such_section(page):
    page.open(*SHOP)
    assert page.all("#code") == [] and "Code" not in page.texts("nav button")
