"""Manages the folder outside the checkout that holds files that are slow to fetch or build."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path


def cache_root() -> Path:
    """Returns the cache's folder, which cmake/ccache.cmake finds in the same way."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "throttlescope"
    root = Path(os.environ.get("THROTTLESCOPE_CACHE") or default).resolve()
    root.mkdir(parents=True, exist_ok=True)
    return root


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """Returns the named folder of the cache. If it is missing, `make` fills it atomically."""
    root = cache_root()
    folder = root / name
    with open(root / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=root) as scratch:
                staged = Path(scratch) / folder.name
                staged.mkdir()
                make(staged)
                staged.rename(folder)
    return folder


def digest(recipe: Iterable[str]) -> str:
    """Returns a part for a folder's name, so that a changed recipe gets a new folder."""
    return hashlib.sha256("\0".join(recipe).encode()).hexdigest()[:12]
