"""The manual's links lead somewhere, and its commands on the kept traces do what it shows."""

import os
import re
import subprocess

import pytest
from product import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "\n".join(page.read_text() for page in PAGES)
SAMPLES = re.findall(r"^```\n\$ (.*?)\n(.*?)^```", TEXT, re.M | re.S)
COMMANDS = re.findall(r"^throttlescope (?:simulate|(?!top)\w+ tests/traces/).*", TEXT, re.M)


def run(line, folder):
    for name in ("tests", "build"):
        (folder / name).symlink_to(ROOT / name)
    settings = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "TZ": "UTC"}
    return subprocess.check_output(line, shell=True, cwd=folder, env=settings, text=True)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)


@pytest.mark.parametrize("line, shown", SAMPLES, ids=[line for line, _ in SAMPLES])
def test_a_sample_is_how_the_real_output_starts(line, shown, tmp_path):
    assert run(line, tmp_path)[: len(shown)] == shown


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_gives_a_result(line, tmp_path):
    assert run(line, tmp_path) or (tmp_path / "report.html").stat().st_size > 0
