"""Reads the kernel matrix from kernels.txt, and fetches the kernels' images."""

import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .built_kernels import RECIPES
from .cache import cached
from .debian import Suite, Unavailable


@dataclass(frozen=True)
class Series:
    """A Series holds one line of kernels.txt."""

    name: str
    version: str
    suite: str
    package: str  # The version takes the place of {}.

    def choose_version(self, packages: Iterable[str]) -> str:
        """Returns the recorded version if the mirror has it, or else the newest of the series."""
        prefix, suffix = (re.escape(part) for part in self.package.split("{}"))
        number = re.escape(self.name.split("-")[0])
        pattern = re.compile(rf"{prefix}({number}\.\d+(?:-\d+)?){suffix}")
        versions = [match[1] for match in map(pattern.fullmatch, packages) if match]
        if not versions:
            raise Unavailable(
                f"Debian {self.suite} has no package of Linux {self.name} that is named like"
                f" {self.package.format(self.version)}: update vmtests/kernels.txt"
            )
        if self.version in versions:
            return self.version
        return max(versions, key=lambda version: [int(n) for n in re.findall(r"\d+", version)])

    def notice(self, version: str) -> str | None:
        """Returns what to tell the user if `version` is not the recorded one."""
        if version == self.version:
            return None
        return (
            f"Using Linux {version} for {self.name}, because the mirror did not have"
            f" {self.version}. If the tests pass, record the new version in vmtests/kernels.txt."
        )


def _read_matrix() -> dict[str, Series]:
    lines = (Path(__file__).parent.parent / "kernels.txt").read_text().splitlines()
    rows = (line.split() for line in lines if line.strip() and not line.startswith("#"))
    return {row[0]: Series(*row) for row in rows}


SERIES = _read_matrix()
MATRIX = [series for series in SERIES if "-" not in series]
# The default test run boots one kernel of each model.
MODELS = {"6.12": "classic", "6.18": "task-based", "7.3": "unified"}
DECOMPRESSORS = {b"\x02\x21\x4c\x18": "lz4", b"\x28\xb5\x2f\xfd": "zstd"}

# This holds a sentence for each series that was booted in another version than the recorded one.
VERSION_NOTICES: dict[str, str] = {}


def architecture_of(image: Path) -> str:
    """Returns Debian's name for the architecture of a kernel image."""
    with image.open("rb") as file:
        return "arm64" if file.read(60)[56:] == b"ARM\x64" else "amd64"


def _decompress(image: Path, to: Path) -> None:
    """Extracts the ELF file, which QEMU boots with PVH. An emulated CPU would need seconds."""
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


def _fetch(series: Series, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(series.suite, Path(scratch), series.package.rsplit("-", 1)[1])
        version = series.choose_version(suite.package_names())
        package = series.package.format(version)
        print(f"Fetching {package}", file=sys.stderr)
        files = Path(scratch) / "files"
        suite.unpack([package], files)
        images = [path for path in files.rglob("vmlinuz*") if path.is_file()]
        if not images:
            raise Unavailable(f"{package} holds no kernel image: update vmtests/kernels.txt")
        if series.package.endswith("amd64"):
            _decompress(images[0], folder / "image")
        else:
            shutil.copy(images[0], folder / "image")
        (folder / "version").write_text(version)


def find_kernel(name: str) -> Path:
    """Returns the image for a name, which is a series of the matrix or a path."""
    if name in RECIPES:
        return RECIPES[name].image()
    if name not in SERIES:
        if not Path(name).is_file():
            known = ", ".join([*SERIES, *RECIPES])
            raise Unavailable(f"kernel {name!r} is neither a file nor one of {known}")
        return Path(name)

    series = SERIES[name]
    # The folder has the recorded version in its name, so a change to kernels.txt fetches again.
    folder = cached(series.package.format(series.version), lambda into: _fetch(series, into))
    notice = series.notice((folder / "version").read_text())
    if notice and name not in VERSION_NOTICES:
        VERSION_NOTICES[name] = notice
        print(notice, file=sys.stderr)
    return folder / "image"
