"""Unpacks Debian's Prometheus. Installing it would start a service on this machine."""

import tempfile
from pathlib import Path

from .cache import cached
from .debian import Suite


def _folder() -> Path:
    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            Suite("bookworm", Path(scratch)).unpack(["prometheus"], folder)

    return cached("prometheus", fetch) / "usr/bin"


def server() -> Path:
    return _folder() / "prometheus"


def promtool() -> Path:
    return _folder() / "promtool"
