"""Takes the screenshots of top and of the HTML report. scripts/pictures runs it."""

import html
import re
import tempfile
from pathlib import Path

from product import BINARY, KEPT, ROOT, throttlescope
from screens import browser, terminal
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

TRACE = KEPT / "classic.trace"
STYLES = {"1": "font-weight:bold", "7": "background:#ccc;color:#111", "33": "color:#f0b040"}
STYLES |= {"36": "color:#60c0e0"}


def as_html(screen):
    """Converts a screen to HTML. It handles only the escape codes that top uses."""
    codes, spans = set(), []
    for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", screen)):
        if index % 2 == 0:
            style = ";".join(STYLES[code] for code in STYLES if code in codes)
            spans.append(f'<span style="{style}">{html.escape(part)}</span>')
            continue
        for code in part.split(";"):
            if code in ("", "0"):
                codes = set()
            elif len(code) == 2 and code[0] == "3":
                codes -= {"33", "36"}
            codes.add(code)
    box = "font:14px/17px DejaVu Sans Mono;background:#14171c;color:#ddd;padding:12px;float:left"
    return f'<meta charset="utf-8"><pre style="{box}">{"".join(spans).rstrip()}</pre>'


def main():
    with terminal(columns=100, rows=28) as tmux:
        tmux.run(BINARY, "top", TRACE)
        tmux.wait_for("NAME")
        tmux.press("Down", "Enter")
        tmux.wait_for("CPU 2", "Esc back")
        screen = tmux.screen("-e", "-N")
    with tempfile.TemporaryDirectory() as folder, browser(1100, 1240) as driver:
        page = Path(folder) / "page.html"
        page.write_text(as_html(screen))
        driver.get(page.as_uri())
        driver.find_element(By.TAG_NAME, "pre").screenshot(str(ROOT / "docs" / "top.png"))
        page = Path(folder) / "report.html"
        throttlescope("report", TRACE.relative_to(Path.cwd()), "-o", page)
        driver.get(f"{page.as_uri()}#group=shop")
        WebDriverWait(driver, 30).until(lambda _: driver.find_element(By.ID, "worst"))
        top = "return document.getElementById(arguments[0]).getBoundingClientRect().top + scrollY"
        frame = driver.execute_script("return outerHeight - innerHeight")
        driver.set_window_size(1100, driver.execute_script(top, "choices") + frame - 12)
        driver.save_screenshot(str(ROOT / "docs" / "report.png"))
        driver.find_element(By.CSS_SELECTOR, "#worst button").click()
        driver.execute_script("document.activeElement.blur()")
        height = driver.execute_script(top, "worst") - driver.execute_script(top, "timeline")
        driver.set_window_size(1100, height + frame + 48)
        driver.execute_script("document.getElementById('timeline').scrollIntoView()")
        driver.save_screenshot(str(ROOT / "docs" / "timeline.png"))
        page = Path(folder) / "stacks.html"
        throttlescope("report", KEPT / "stacks.trace", "-o", page)
        driver.set_window_size(1100, 1240)
        driver.get(f"{page.as_uri()}#group=cart")
        WebDriverWait(driver, 30).until(lambda _: driver.find_element(By.CSS_SELECTOR, "#flame g"))
        rows_shown = 17 * 19
        height = driver.execute_script(top, "flame") - driver.execute_script(top, "code")
        driver.set_window_size(1100, height + rows_shown + frame + 48)
        driver.execute_script("document.getElementById('code').scrollIntoView()")
        driver.save_screenshot(str(ROOT / "docs" / "flame.png"))


main()
