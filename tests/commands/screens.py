"""Helpers that drive a terminal (through tmux) and a headless browser."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
import time

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

TIMEOUT_S = 30


class Tmux:
    """A private shell in a private tmux server."""

    def __init__(self, folder, columns=80, rows=24):
        self.socket = f"{folder}/tmux"
        size = ["-x", str(columns), "-y", str(rows)]
        shell = "env PS1='ready$ ' TZ=UTC LC_ALL=C.UTF-8 sh"
        self("-f", "/dev/null", "-u", "new-session", "-d", *size, shell)
        self("set", "-g", "status", "off")
        self.resize(columns, rows)
        self.wait_for("ready$")

    def __call__(self, *words):
        command = ["tmux", "-S", self.socket, *words]
        return subprocess.run(command, check=True, capture_output=True).stdout.decode()

    def run(self, *words):
        self("send-keys", "-l", shlex.join(map(str, words)))
        self.press("Enter")

    def press(self, *keys):
        self("send-keys", *keys)

    def resize(self, columns, rows):
        self("resize-window", "-x", str(columns), "-y", str(rows))

    def screen(self, *options):
        return self("capture-pane", "-p", *options)

    def wait_until(self, holds):
        deadline = time.monotonic() + TIMEOUT_S
        while not holds(screen := self.screen()):
            assert time.monotonic() < deadline, screen
            time.sleep(0.02)
        return screen

    def wait_for(self, *texts):
        return self.wait_until(lambda screen: all(text in screen for text in texts))


@contextlib.contextmanager
def terminal(**size):
    with tempfile.TemporaryDirectory() as folder:
        tmux = Tmux(folder, **size)
        try:
            yield tmux
        finally:
            tmux("kill-server")


@contextlib.contextmanager
def browser(width=1200, height=900):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += f" disable-component-update disable-sync window-size={width},{height}"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver")))
    try:
        yield driver
    finally:
        driver.quit()
