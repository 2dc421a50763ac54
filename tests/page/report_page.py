"""Uses the HTML report in a browser, as a reader would."""

import functools
import re
from collections import namedtuple

import pytest
from product import KEPT, json_lines
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

WIDTH, HEIGHT = 1200, 900
LEFT, RIGHT = 60, 26  # These are the margins of a chart.
UNITS = {"µs": 1e3, "ms": 1e6, "s": 1e9}

CLASSIC = KEPT / "classic.trace"
SHOP = ("report", CLASSIC, "--cgroup", "shop")
LEVERS = ("report", KEPT / "levers.trace")
THREE_PAIRS = ("report", CLASSIC, "--against", KEPT / "unified.trace")
REAL = KEPT.parent / "requests"
WITH_REQUESTS = ("report", REAL / "go-600m.trace", "--request-log", REAL / "go-600m.csv")
STACKS = ("report", KEPT / "stacks.trace")

Bar = namedtuple("Bar", "left right height")


def to_three_figures(text):
    number, unit = re.search(r"([\d.]+) (µs|ms|s)\b", text).groups()
    return pytest.approx(float(number) * UNITS[unit], rel=0.006)


@functools.cache
def events_in(trace, kind):
    return json_lines("events", trace, "--type", kind)


class Page:
    def __init__(self, driver, make_page):
        self.driver = driver
        self.make_page = make_page
        self.run = driver.execute_script

    def open(self, *words, view="", zone="UTC"):
        self.visit(self.make_page(words, zone).as_uri() + view)

    def open_on_phone(self, *words, view=""):
        """Firefox has no window as narrow as a phone, so the page is put in a frame."""
        path = self.make_page(words, "UTC")
        frame = path.with_name("phone.html")
        frame.write_text(
            '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
            f'<iframe src="{path.name}{view}" width="390" height="700"></iframe>'
        )
        self.driver.get(frame.as_uri())
        self.driver.switch_to.frame(0)
        self.wait()

    def visit(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.wait()

    def wait_until(self, holds):
        WebDriverWait(self.driver, 30, poll_frequency=0.02).until(lambda _: holds())

    def wait(self):
        self.wait_until(lambda: self.all('main[aria-busy="false"]'))

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        every = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {every}.map((one) => {expression})", selector)

    def texts(self, selector):
        """Returns only the text that is visible."""
        texts = self.each(selector, "one.checkVisibility() ? one.innerText ?? one.textContent : 0")
        return [text.strip() for text in texts if text != 0]

    def text(self, selector):
        return self.texts(selector)[0]

    def attributes(self, selector, name):
        return self.each(selector, f"one.getAttribute('{name}')")

    def rows(self, selector):
        return [row.split("\t") for row in self.texts(f"{selector} tbody tr")]

    def facts(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd")))

    def find(self, selector, label=""):
        element = next(one for one in self.all(selector) if one.text.startswith(label))
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector, label=""):
        self.find(selector, label).click()
        self.wait()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.wait()

    def choose_group(self, name):
        menu = Select(self.all("nav select")[0])
        menu.select_by_index([one.text.split()[0] for one in menu.options].index(name))
        self.wait()

    def go_to_time(self, typed):
        field = self.find("#goto input")
        field.clear()
        field.send_keys(typed, Keys.ENTER)

    def pasted(self):
        """Returns what is on the clipboard."""
        field = self.run("return document.body.appendChild(document.createElement('textarea'))")
        field.send_keys(Keys.CONTROL, "v")
        return self.run("arguments[0].remove(); return arguments[0].value", field)

    def is_in_window(self, selector):
        box = self.each(selector, "one.getBoundingClientRect().toJSON()")[0]
        return 0 <= box["top"] and box["bottom"] <= self.run("return innerHeight")

    def span_ns(self):
        """Returns the range of the timeline, from the start of the trace."""
        return [1000 * int(self.attributes("#lanes", f"data-{end}")[0]) for end in ("start", "end")]

    def lanes(self):
        return self.attributes("[data-lane]", "data-lane")

    def bars(self, lane, mark):
        paths = self.attributes(f'[data-lane="{lane}"] > svg [class="{mark}"]', "d")
        shapes = re.findall(r"M([\d.]+) \d+v-([\d.]+)h([\d.]+)", "".join(paths))
        return [Bar(float(x), float(x) + float(wide), float(high)) for x, high, wide in shapes]

    def point_at(self, lane, time_ns):
        """Returns actions that begin with the pointer over that time."""
        picture = self.find(f'[data-lane="{lane}"] > svg')
        width, (start, end) = picture.size["width"], self.span_ns()
        x = LEFT + (width - LEFT - RIGHT) * (time_ns - start) / (end - start)
        actions = ActionChains(self.driver, duration=0)
        return actions.move_to_element_with_offset(picture, round(x - width / 2), 0)

    def clipped(self):
        """Returns the text that is outside the window, its own cell or a box that scrolls."""
        is_clipped = """
            one.checkVisibility() && one.clientWidth > 0 && (
                one.getBoundingClientRect().right > document.documentElement.clientWidth ||
                one.scrollWidth > one.clientWidth + 1 ||
                (getComputedStyle(one).overflowY !== "visible" &&
                    one.scrollHeight > one.clientHeight + 1))"""
        found = self.each("main :not(svg, svg *)", f"{is_clipped} ? one.outerHTML : ''")
        return [one[:200] for one in found if one]
