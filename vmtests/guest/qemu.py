"""Finding a QEMU that is good enough."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .cache import cached
from .debian import Suite, Unavailable

# Each architecture's program, its package, and the machine to emulate.
EMULATORS: dict[str, tuple[str, str, list[str]]] = {
    "amd64": ("qemu-system-x86_64", "qemu-system-x86", []),
    "arm64": ("qemu-system-aarch64", "qemu-system-arm", ["-M", "virt", "-cpu", "cortex-a72"]),
}

# With parallel CPUs, 7.2 crashes a guest that patches its own code, as a first quota or a probe
# makes it do. It also shares counted time between CPUs much more coarsely.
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

    # It runs on the libraries and the BIOS that came with the installed one.
    usr = cached(package, fetch) / "usr"
    return [
        *("env", f"QEMU_MODULE_DIR={usr}/lib/x86_64-linux-gnu/qemu", f"{usr}/bin/{program}"),
        *("-L", f"{usr}/share/qemu", "-L", "/usr/share/seabios", *machine),
    ]
