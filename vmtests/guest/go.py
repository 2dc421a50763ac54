"""Builds static Go programs with one of Debian's compilers."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .cache import cached
from .debian import unpack

SUITES = {"1.19": "bookworm", "1.25": "trixie-backports"}


def build(sources: Path, output: Path, version: str, go_mod: str, tags: str = "") -> None:
    packages = [f"golang-{version}-go", f"golang-{version}-src"]
    go = cached(f"go-{version}", lambda folder: unpack(folder, SUITES[version], packages))
    root = f"{go}/usr/lib/go-{version}"
    settings = {"CGO_ENABLED": "0", "GOPROXY": "off", "GOROOT": root, "GOCACHE": f"{go}/cache"}
    with tempfile.TemporaryDirectory() as scratch:
        source = shutil.copytree(sources, Path(scratch) / "source")
        (source / "go.mod").write_text(go_mod)
        command = [f"{root}/bin/go", "build", "-trimpath", "-tags", tags, "-o", str(output)]
        subprocess.run(command, cwd=source, env=os.environ | settings, check=True)
