"""The kernel matrix, and fetching its images."""

import shutil
import sys
import tempfile
from pathlib import Path

from .debian import Suite, Unavailable, cached


def _read_matrix() -> dict[str, tuple[str, str]]:
    lines = (Path(__file__).parent.parent / "kernels.txt").read_text().splitlines()
    rows = (line.split() for line in lines if line.strip() and not line.startswith("#"))
    return {series: (suite, package) for series, suite, package in rows}


MATRIX = _read_matrix()


def find_kernel(name: str) -> Path:
    """The image for a series of the matrix, or at a path."""
    if name not in MATRIX:
        if not Path(name).is_file():
            raise Unavailable(f"kernel {name!r} is neither a file nor one of {', '.join(MATRIX)}")
        return Path(name)

    def fetch(folder: Path) -> None:
        suite_name, pattern = MATRIX[name]
        with tempfile.TemporaryDirectory() as scratch:
            suite = Suite(suite_name, Path(scratch))
            package = suite.newest(pattern)
            print(f"Fetching {package}", file=sys.stderr)
            files = Path(scratch) / "files"
            suite.unpack([package], files)
            images = [path for path in files.rglob("vmlinuz*") if path.is_file()]
            if not images:
                raise Unavailable(f"{package} holds no kernel image")
            shutil.copy(images[0], folder / "vmlinuz")

    return cached(f"linux-{name}", fetch) / "vmlinuz"
