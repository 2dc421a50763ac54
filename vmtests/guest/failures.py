"""Keeps the files of guests that failed, so that a failure can be examined later."""

import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from .cache import cache_root

MAX_KEPT = 50


def keep_files(name: str, files: Mapping[str, bytes]) -> str:
    """Writes the files to a new folder, and returns a sentence that names the folder.

    The folder is in the cache, because CI deletes its checkout. The oldest folders are removed.
    """
    parent = cache_root() / "failed-guests"
    parent.mkdir(exist_ok=True)
    prefix = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + re.sub(r"[^\w.-]", "_", name)[-80:]
    folder = Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=parent))
    for file, contents in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(contents)
    for old in sorted(set(parent.iterdir()) - {folder}, reverse=True)[MAX_KEPT - 1:]:
        shutil.rmtree(old, ignore_errors=True)
    return f"The guest's files are in {folder}"
