"""Finds a QEMU that is new enough, and fetches one if the installed QEMU is too old."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .cache import cached
from .debian import Suite, Unavailable

# Each architecture has a program, a Debian package, and options for the machine to emulate.
EMULATORS: dict[str, tuple[str, str, list[str]]] = {
    "amd64": ("qemu-system-x86_64", "qemu-system-x86", []),
    "arm64": ("qemu-system-aarch64", "qemu-system-arm", ["-M", "virt", "-cpu", "cortex-a72"]),
}

# With parallel CPUs, QEMU 7.2 crashes a guest whose kernel patches its own code, which the first
# quota and every probe cause. With icount, it also switches between CPUs much less often.
OLDEST_GOOD_RELEASE = 10


@functools.cache
def qemu_command(architecture: str) -> list[str]:
    program, package, machine = EMULATORS[architecture]
    installed = shutil.which(program)
    if installed is None:
        raise Unavailable(f"{program} is not installed: run scripts/setup guests arm64")
    banner = subprocess.run([installed, "--version"], capture_output=True, text=True).stdout
    release = re.search(r"version (\d+)", banner)
    if release and int(release[1]) >= OLDEST_GOOD_RELEASE:
        return [installed, *machine]

    def fetch(folder: Path) -> None:
        print("Fetching a newer QEMU", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            packages = [package, "qemu-system-common", "qemu-system-data"]
            Suite("bookworm-backports", Path(scratch)).unpack(packages, folder)

    # The fetched QEMU uses the libraries and the BIOS that came with the installed QEMU.
    usr = cached(package, fetch) / "usr"
    return [
        *("env", f"QEMU_MODULE_DIR={usr}/lib/x86_64-linux-gnu/qemu", f"{usr}/bin/{program}"),
        *("-L", f"{usr}/share/qemu", "-L", "/usr/share/seabios", *machine),
    ]
