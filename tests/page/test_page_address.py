"""The address of the HTML report holds the view."""

import pytest
from report_page import CLASSIC
from selenium.webdriver import Keys


def view_of(page):
    return page.text("h1"), page.span_ns(), page.text("#stall"), page.rows("#groups")


def test_a_view_survives_a_reload_back_and_a_copied_link(page):
    page.open("report", CLASSIC)
    first = view_of(page)
    page.click("#groups tbody button", "shop")
    whole_shop = view_of(page)
    page.click("#groups th button", "usage")
    sorted_shop = view_of(page)
    page.click("#worst tr:nth-child(3) button")
    chosen = view_of(page)
    assert len({str(one) for one in (first, whole_shop, sorted_shop, chosen)}) == 4

    page.click("nav .copy")
    page.wait_until(lambda: page.text("nav .copy") == "Copied")
    link = page.pasted()
    assert link == page.driver.current_url

    page.driver.refresh()
    page.wait()
    assert view_of(page) == chosen and page.is_in_window("#stall")
    for earlier in (sorted_shop, whole_shop, first):
        page.driver.back()
        page.wait_until(lambda: view_of(page) == earlier)
    page.visit(link)
    assert view_of(page) == chosen and page.is_in_window("#stall")


def test_back_undoes_a_row_of_key_presses_at_once(page):
    page.open("report", CLASSIC)
    whole = page.span_ns()
    page.press(Keys.TAB, Keys.ENTER, "+++", Keys.ARROW_LEFT)
    start, end = page.span_ns()
    page.wait_until(lambda: f"from={start / 1e9}&to={end / 1e9}" in page.driver.current_url)
    page.driver.back()
    page.wait_until(lambda: page.span_ns() == whole)


def test_back_returns_to_the_table_of_groups(page):
    page.open("report", CLASSIC)
    page.click("#groups tbody button", "shop")
    assert page.is_in_window("h1")
    page.driver.back()
    page.wait_until(lambda: page.text("h1") == "batch is saturated")
    page.wait_until(lambda: page.is_in_window("#groups"))


def test_another_group_is_shown_at_the_same_moment(page):
    page.open("report", CLASSIC, view="#group=shop")
    page.click("#worst button")
    span = page.span_ns()
    place = page.each("#timeline", "one.getBoundingClientRect().top")
    page.choose_group("cache")
    assert page.text("h1") == "cache is healthy" and page.span_ns() == span
    assert page.text("#stall").startswith("cache was not stalled at 16:04:")
    assert page.each("#timeline", "one.getBoundingClientRect().top") == pytest.approx(place, abs=2)
    page.find("#groups tbody button", "batch").send_keys(Keys.ENTER)
    page.wait()
    assert page.text("h1") == "batch is saturated" and page.span_ns() == span
    assert page.is_in_window("#stall")


@pytest.mark.parametrize(
    "view, problem",
    [
        ("#group=<b>nosuch", 'the group "<b>nosuch", which is not on this page'),
        ("#from=90&to=91", "a time range that is not in this trace"),
        ("#from=soon&sort=nosuch", "a time range that is not in this trace"),
        ("#stall=1e99", "a stall that is not in this trace"),
    ],
)
def test_an_address_for_another_page_gets_a_warning(page, view, problem):
    page.open("report", CLASSIC, view=view)
    assert problem in page.text("#problems") and page.is_in_window("#problems")
    assert page.text("h1") == "batch is saturated" and page.span_ns()[0] == 0
