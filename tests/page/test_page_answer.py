"""The top of the HTML report: the answer, the one recommendation, and the trade-off."""

import re

import pytest
from product import json_lines, throttlescope
from report_page import CLASSIC, LEVERS, SHOP, WITH_REQUESTS
from selenium.webdriver import ActionChains, Keys


def test_with_predict_one_setting_is_at_the_top_with_its_evidence(page):
    page.open("report", CLASSIC, "--predict")
    [summary] = json_lines("report", CLASSIC, "--predict")
    assert page.texts("#trouble button") == ["batch", "shop"]
    for name in ("batch", "shop"):
        page.click("#trouble button", name)
        [group] = [one for one in summary["groups"] if one["name"] == name]
        wanted = group["recommendation"]
        assert page.text("#recommendation > p") == wanted["advice"]
        assert page.texts("#verdict .snippets code") == [wanted["paste"]["cgroup_limit"]]
        assert " ".join(group["verdict"]["evidence"]) in page.text("#verdict")
        assert page.is_in_window("#recommendation")
        assert page.attributes("section", "id")[:2] == ["verdict", "tradeoff"]
        assert f"recommended {wanted['limit_millicores']}m" in page.texts("#tradeoff .tag")
        predicted = group["forecast"]["predictions"]
        assert [int(row[2]) for row in page.rows("#whatif")[2::2]] == [
            one["stalls"]["count"] for one in predicted
        ]


def test_every_group_in_trouble_has_predictions_and_a_healthy_one_says_why_not(page):
    page.open(*LEVERS)
    [summary] = json_lines(*LEVERS)
    assert len(summary["groups"]) == 10
    for group in summary["groups"]:
        page.choose_group(group["name"])
        assert page.text("#recommendation > p") == group["recommendation"]["advice"]
        assert len(page.all("#tradeoff .chart .band")) == 2
    page.open("report", CLASSIC, view="#group=cache")
    assert "its limit does not hurt it" in page.text("#tradeoff")


def test_the_answer_says_what_happened_to_requests_and_can_be_copied(page):
    page.open(*WITH_REQUESTS)
    [group] = json_lines(*WITH_REQUESTS)[0]["groups"]
    setting = group["recommendation"]["paste"]["cgroup_limit"]
    assert page.text("#answer").startswith(group["tail"]["meaning"])
    assert page.is_in_window("#answer")
    sentences = group["tail"]["meaning"], group["recommendation"]["advice"]
    for selector, parts in (
        (".title .copy", [*sentences, setting, "imit 600m", "covers only 20.8 s", "on guest"]),
        (".snippets .copy", [setting]),
    ):
        page.click(f"#recommendation {selector}")
        page.wait_until(lambda: page.text(f"#recommendation {selector}") == "Copied")
        copied = page.pasted()
        assert all(part in copied for part in parts)
    assert copied == setting


def test_the_trade_off_has_the_ranges_of_whatif_and_marks_todays_limit(page):
    page.open(*WITH_REQUESTS)
    page.click("#tradeoff summary")
    rows = page.rows("#tradeoff")
    assert len(rows) >= 6 and "today 600m" in page.texts("#tradeoff .tag")
    limit, _, latency = rows[2]
    [predicted] = json_lines("whatif", *WITH_REQUESTS[1:], "--limit", limit)
    low, high = (1e6 * float(one) for one in re.fullmatch(r"(\S+)–(\S+) ms", latency).groups())
    assert predicted["range"]["latency_p99_ns"] == pytest.approx([low, high], rel=0.1)

    # The measured dot is read against the chart's own scale.
    chart = "#tradeoff figure:first-child"
    marks = page.each(f"{chart} text", "[one.textContent, one.getAttribute('y') - 4]")
    levels = {label: y for label, y in marks if label.endswith("%")}
    [(x, y)] = page.each(f"{chart} .measured", "[one.cx.baseVal.value, one.cy.baseVal.value]")
    share = 0.2 * (levels["0%"] - y) / (levels["0%"] - levels["20%"])
    [group] = json_lines(*WITH_REQUESTS)[0]["groups"]
    assert share == pytest.approx(group["stalled_share"], rel=0.01)
    [today] = page.attributes(f"{chart} .today-line", "d")
    assert float(today[1:].split()[0]) == pytest.approx(x, abs=0.01)


def test_a_term_is_explained_where_it_stands(page):
    page.open(*SHOP)
    glossary = " ".join(throttlescope("glossary").stdout.split())
    term = page.find("#verdict .term", "runnable")
    ActionChains(page.driver, duration=0).move_to_element(term).perform()
    assert f"runnable {page.text('#tip')}" in glossary
    page.press(Keys.ESCAPE)
    assert page.texts("#tip") == []
    page.run("arguments[0].focus()", page.find("#threads .term", "summed"))
    assert f"summed {page.text('#tip')}" in glossary
    page.click("#glossary summary")
    assert glossary in " ".join(page.text("#glossary").split())


def test_a_selection_that_matches_nothing_says_so(page):
    page.open("report", CLASSIC, "--cgroup", "nosuch")
    assert page.text("h1") == "Nothing matched the selection."
    assert "'/nosuch' matched nothing; the closest names are: /shop" in page.text(".warning")
