"""Finding a QEMU that is good enough."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .debian import Suite, Unavailable, cached

PROGRAM = "qemu-system-x86_64"

# With parallel CPUs, 7.2 crashes a guest that patches its own code, as a first quota or a probe
# makes it do. It also shares counted time between CPUs much more coarsely.
OLDEST_GOOD_RELEASE = 10


@functools.cache
def qemu_command() -> list[str]:
    installed = shutil.which(PROGRAM)
    if installed is None:
        raise Unavailable(f"{PROGRAM} is not installed: run scripts/setup guests")
    banner = subprocess.run([installed, "--version"], capture_output=True, text=True).stdout
    release = re.search(r"version (\d+)", banner)
    if release and int(release[1]) >= OLDEST_GOOD_RELEASE:
        return [installed]

    def fetch(folder: Path) -> None:
        print("Fetching a newer QEMU", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            packages = ["qemu-system-x86", "qemu-system-common", "qemu-system-data"]
            Suite("bookworm-backports", Path(scratch)).unpack(packages, folder)

    # It runs on the libraries and the BIOS that came with the installed one.
    usr = cached("qemu", fetch) / "usr"
    return [
        *("env", f"QEMU_MODULE_DIR={usr}/lib/x86_64-linux-gnu/qemu", f"{usr}/bin/{PROGRAM}"),
        *("-L", f"{usr}/share/qemu", "-L", "/usr/share/seabios"),
    ]
