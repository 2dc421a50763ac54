"""Builds static Go programs with one of Debian's compilers."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .cache import cached
from .debian import unpack

SUITES = {"1.19": "bookworm", "1.25": "trixie-backports"}


def go_root(version: str) -> Path:
    packages = [f"golang-{version}-go", f"golang-{version}-src"]
    go = cached(f"go-{version}", lambda folder: unpack(folder, SUITES[version], packages))
    return go / f"usr/lib/go-{version}"


def run_go(version: str, *arguments: str | Path, folder: Path | None = None) -> str:
    """Runs the go command, and returns its output."""
    root = go_root(version)
    cache = str(root.parents[2] / "cache")
    settings = {"CGO_ENABLED": "0", "GOPROXY": "off", "GOROOT": str(root), "GOCACHE": cache}
    command = [root / "bin/go", *arguments]
    return subprocess.check_output(command, cwd=folder, env=os.environ | settings, text=True)


def build(
    sources: Path, output: Path, version: str, go_mod: str, tags: str = "", strips: bool = False
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = shutil.copytree(sources, Path(scratch) / "source")
        (source / "go.mod").write_text(go_mod)
        flags = ["-trimpath", "-tags", tags, *(["-ldflags=-s -w"] if strips else [])]
        run_go(version, "build", *flags, "-o", output, folder=source)
