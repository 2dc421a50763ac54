"""Each test runs in Chromium and in Firefox, and fails if the page logs an error."""

import json
import os
import shutil

import pytest
from guest.servers import from_conda_forge
from product import throttlescope
from report_page import HEIGHT, WIDTH, Page
from screens import browser
from selenium import webdriver
from selenium.webdriver.firefox.service import Service

GECKODRIVER = "geckodriver=0.37.1"


def in_chromium(_folder):
    def problems():
        log = (json.loads(one["message"])["message"] for one in driver.get_log("performance"))
        sent = (one for one in log if one["method"] == "Network.requestWillBeSent")
        urls = {one["params"]["request"]["url"] for one in sent}
        fetched = [url for url in urls if url != "data:," and not url.endswith(".html")]
        return driver.get_log("browser") + fetched

    with browser(WIDTH, HEIGHT) as driver:
        yield driver, problems


def in_firefox(folder):
    if not shutil.which("micromamba") and "CI" not in os.environ:
        pytest.skip("NOT TESTED: Debian has no geckodriver, so Firefox needs micromamba")
    program = from_conda_forge([GECKODRIVER], ["geckodriver"]) / "bin" / "geckodriver"
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    log = folder / "geckodriver.log"
    driver = webdriver.Firefox(options=options, service=Service(str(program), log_path=str(log)))
    try:
        driver.set_window_size(WIDTH, HEIGHT)
        with log.open() as lines:
            yield driver, lambda: [one for one in lines if "JavaScript error: file:" in one]
    finally:
        driver.quit()


@pytest.fixture(scope="session", params=[in_chromium, in_firefox], ids=["chromium", "firefox"])
def running_browser(request, tmp_path_factory):
    yield from request.param(tmp_path_factory.mktemp("browser"))


@pytest.fixture(scope="session")
def make_page(tmp_path_factory):
    """Returns a function that makes the page of a command, once for all tests."""
    folder, made = tmp_path_factory.mktemp("pages"), {}

    def make(words, zone):
        if (words, zone) not in made:
            path = folder / f"{len(made)}.html"
            throttlescope(*words, "-o", path, TZ=zone)
            made[words, zone] = path
        return made[words, zone]

    return make


@pytest.fixture
def page(running_browser, make_page):
    driver, problems = running_browser
    yield Page(driver, make_page)
    driver.switch_to.default_content()
    assert problems() == []


@pytest.fixture(scope="session")
def raised_limit(tmp_path_factory):
    """Returns the command that compares a limit of 1200m with one of 4800m."""
    folder = tmp_path_factory.mktemp("traces")
    for limit in ("1200m", "4800m"):
        load = "--clump 12 --arrivals poisson --duration 30s".split()
        throttlescope("simulate", "--limit", limit, *load, "--save", folder / f"{limit}.trace")
    return "report", folder / "4800m.trace", "--against", folder / "1200m.trace"


@pytest.fixture(scope="session")
def steady_trace(tmp_path_factory):
    """Returns a trace of 20 minutes with steady throttling. It is too long to keep every event."""
    trace = tmp_path_factory.mktemp("traces") / "steady.trace"
    load = "--limit 2 --rate 120 --clump 12 --arrivals poisson --duration 20m".split()
    throttlescope("simulate", *load, "--save", trace)
    return trace
