"""The HTML report on paper, on a phone, and for people who use a screen reader."""

import base64
import re
import subprocess

import pytest
from product import ROOT
from report_page import CLASSIC, LEVERS, SHOP, STACKS, THREE_PAIRS, WITH_REQUESTS
from selenium.webdriver.common.print_page_options import PrintOptions

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
BLUE, ORANGE = (0x3D, 0x8B, 0xC9), (0xF0, 0xA1, 0x3A)


def printed(page, folder):
    """Prints to A4 as browsers do by default, which is without backgrounds."""
    options = PrintOptions()
    options.page_width, options.page_height, options.shrink_to_fit = 21.0, 29.7, False
    pdf = folder / "page.pdf"
    pdf.write_bytes(base64.b64decode(page.driver.print_page(options)))
    return pdf


def text_in(pdf):
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)
    return text.replace("ﬁ", "fi").replace("ﬂ", "fl").replace("ﬀ", "ff")


def pixels_of(pdf, sheet):
    command = ["pdftoppm", "-r", "72", "-f", f"{sheet}", "-l", f"{sheet}", pdf]
    _, size, _, data = subprocess.check_output(command).split(b"\n", 3)
    pixels, width = list(zip(data[::3], data[1::3], data[2::3])), int(size.split()[0])
    return [pixels[start:start + width] for start in range(0, len(pixels), width)]


def longest_run(pdf, title, colour):
    """Returns how much of the paper's width a colour spans, on the sheet that has the title."""
    sheet = next(n for n, text in enumerate(text_in(pdf).split("\f"), 1) if title in text)
    rows = pixels_of(pdf, sheet)
    spans = [[x for x, one in enumerate(row) if one == colour] for row in rows]
    return max((xs[-1] - xs[0] for xs in spans if len(xs) > 30), default=0) / len(rows[0])


def use_theme(page, theme):
    while page.attributes("html", "data-theme") != [theme]:
        page.click("#theme")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_paper_has_everything_in_dark_ink_on_white(page, tmp_path, theme):
    page.open(*THREE_PAIRS)
    use_theme(page, theme)
    cells = page.each("main :is(td, th, h1, h2, h3, dt, code)", "one.textContent")
    pdf = printed(page, tmp_path)
    text = text_in(pdf)
    on_paper = "".join(text.split())
    assert [word for cell in cells for word in cell.split() if word not in on_paper] == []
    assert len(re.findall(r"before +after +change", text)) == 3

    # The trace ends at 16:04:51.86, and the group was stalled until then.
    assert len(re.findall(r"16:04:49\S* .*16:04:51\S*$", text, re.MULTILINE)) >= 4
    assert 0.7 < longest_run(pdf, "CPU usage", ORANGE) < 0.85
    assert longest_run(pdf, "stall length", BLUE) > 0.2
    first = [pixel for row in pixels_of(pdf, 1) for pixel in row]
    assert first.count((255, 255, 255)) > 0.5 * len(first)
    assert sum(max(pixel) < 60 for pixel in first) > 500

    page.wait_until(lambda: int(page.attributes("#lanes > svg", "width")[0]) > 1000)
    assert page.all("details[open]") == []


def test_a_phone_has_the_columns_that_matter(page, raised_limit):
    page.open_on_phone(*raised_limit)
    assert page.texts("#comparison th") == ["before", "after", "change"] and page.clipped() == []
    page.open_on_phone("report", CLASSIC, "--predict")
    assert page.texts("#groups th") == ["group", "verdict", "limit", "time stalled"]
    assert page.texts("#whatif th") == ["setting", "stalled", "delay p50", "delay p99"]
    assert page.clipped() == []
    page.open_on_phone("report", CLASSIC.parent, "--worst")
    assert page.texts("#nodes th")[1:] == ["node", "verdict", "stalled"] and page.clipped() == []


@pytest.mark.parametrize("view", ["", "#from=1&to=1.12&stall=1.05", "#from=1&to=1.003"])
def test_a_phone_has_a_time_scale(page, view):
    page.open_on_phone(*WITH_REQUESTS, view=view)
    for chart in ("#usage .chart > svg", "#lanes > svg:first-child"):
        boxes = page.each(f"{chart} .axis text", "one.getBoundingClientRect().toJSON()")
        assert len(boxes) >= 2 and all(a["right"] < b["left"] for a, b in zip(boxes, boxes[1:]))
    assert page.clipped() == []


@pytest.mark.parametrize(
    "words, view, theme",
    [
        ((*SHOP, "--predict"), "", "light"),
        (WITH_REQUESTS, "#from=1&to=1.8&stall=1.37", "dark"),
        (THREE_PAIRS, "#group=nosuch", "light"),
        (THREE_PAIRS, "", "dark"),
        (STACKS, "#group=search&search=sort&from=3&to=6", "dark"),
        (LEVERS, "#filter=nosuch", "light"),
        (("report", CLASSIC, "--cgroup", "nosuch"), "", "light"),
    ],
)
def test_axe_finds_nothing_serious(page, words, view, theme):
    page.open(*words, view=view)
    use_theme(page, theme)
    page.run("for (const one of document.querySelectorAll('details')) one.open = true")
    check = "; window.axe.run({resultTypes: ['violations']}).then(arguments[0])"
    results = page.driver.execute_async_script(AXE.read_text() + check)
    assert len(results["passes"]) > 10
    assert [
        (rule["id"], node["html"][:150])
        for rule in results["violations"]
        for node in rule["nodes"]
    ] == []
