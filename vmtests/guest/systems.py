"""Builds what a guest needs to act like a vendor's node: a filter, a policy and a scheduler."""

import shutil
from pathlib import Path

from .cache import cached, digest
from .debian import Unavailable, run_tool, unpack

SOURCES = Path(__file__).resolve().parent.parent / "systems"


def _built(source: str, target: str, *command: str | Path) -> Path:
    """Returns a folder for Guest.folders, in which `command` has made `target` from `source`."""

    def build(folder: Path) -> None:
        (folder / target).parent.mkdir()
        run_tool(*command, "-o", folder / target, SOURCES / source)

    recipe = [(SOURCES / source).read_text(), target, *map(str, command[1:])]
    return cached(f"systems-{digest(recipe)}", build)


def seccomp_filter() -> Path:
    return _built("refuse_call.c", "bin/refuse_call", "cc", "-static", "-O2")


def selinux_policy() -> Path:
    tools = cached("checkpolicy", lambda folder: unpack(folder, "bookworm", ["checkpolicy"]))
    return _built("selinux.conf", "etc/policy", tools / "usr/bin/checkpolicy", "-U", "allow")


def sched_ext_scheduler() -> Path:
    return _built("scheduler.bpf.c", "etc/fifo.o", "clang", "-target", "bpf", "-g", "-O2", "-c")


def bpftool() -> Path:
    if found := shutil.which("bpftool") or shutil.which("bpftool", path="/usr/sbin"):
        return Path(found)
    raise Unavailable("bpftool is not installed: run scripts/setup build")
