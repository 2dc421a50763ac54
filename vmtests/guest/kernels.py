"""The kernel matrix, and fetching its images."""

import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from .cache import cached
from .debian import Suite, Unavailable


def _read_matrix() -> dict[str, tuple[str, str]]:
    lines = (Path(__file__).parent.parent / "kernels.txt").read_text().splitlines()
    rows = (line.split() for line in lines if line.strip() and not line.startswith("#"))
    return {series: (suite, package) for series, suite, package in rows}


SERIES = _read_matrix()
MATRIX = [series for series in SERIES if not series.endswith("-arm64")]
# The default test run boots one kernel of each model.
MODELS = {"6.12": "classic", "6.18": "task-based", "7.3": "unified"}
DECOMPRESSORS = {b"\x02\x21\x4c\x18": "lz4", b"\x28\xb5\x2f\xfd": "zstd"}


def architecture_of(image: Path) -> str:
    """In Debian's words."""
    with image.open("rb") as file:
        return "arm64" if file.read(60)[56:] == b"ARM\x64" else "amd64"


def _decompress(image: Path, to: Path) -> None:
    """An emulated CPU takes seconds over this at every boot. QEMU starts the ELF file as PVH."""
    data = image.read_bytes()
    # The offsets are those of the x86 boot protocol. The payload ends in four bytes of its size.
    offset, size = struct.unpack_from("<II", data, 0x248)
    payload = data[(data[0x1F1] + 1) * 512 + offset:][: size - 4]
    program = DECOMPRESSORS.get(payload[:4])
    if program is None or shutil.which(program) is None:
        shutil.copy(image, to)
        return
    with to.open("wb") as output:
        subprocess.run([program, "-dc"], input=payload, stdout=output, check=True)


def find_kernel(name: str) -> Path:
    """The image for a series of the matrix, or at a path."""
    if name not in SERIES:
        if not Path(name).is_file():
            raise Unavailable(f"kernel {name!r} is neither a file nor one of {', '.join(SERIES)}")
        return Path(name)

    def fetch(folder: Path) -> None:
        suite_name, pattern = SERIES[name]
        package_architecture = pattern.rsplit("-", 1)[1]
        with tempfile.TemporaryDirectory() as scratch:
            suite = Suite(suite_name, Path(scratch), package_architecture)
            package = suite.newest(pattern)
            print(f"Fetching {package}", file=sys.stderr)
            files = Path(scratch) / "files"
            suite.unpack([package], files)
            images = [path for path in files.rglob("vmlinuz*") if path.is_file()]
            if not images:
                raise Unavailable(f"{package} holds no kernel image")
            shutil.copy(images[0], folder / "vmlinuz")

    image = cached(f"linux-{name}", fetch) / "vmlinuz"
    if name not in MATRIX:
        return image
    return cached(f"linux-{name}/plain", lambda to: _decompress(image, to / "vmlinux")) / "vmlinux"
