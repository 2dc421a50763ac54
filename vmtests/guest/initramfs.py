"""Builds the guest's file system from busybox, the project's binaries and a script."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .debian import Unavailable, arm64_root

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"


def _add_program(program: Path, root: Path) -> None:
    if not program.is_file():
        raise Unavailable(f"{program} is missing: run scripts/build")
    shutil.copy(program, root / "bin" / program.name)
    needs = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    for library in re.findall(r"/(\S+) \(0x", needs):
        (root / library).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"/{library}", root / library)


def make_initramfs(
    script: str, programs: Iterable[Path], folders: Iterable[Path], scratch: Path, architecture: str
) -> Path:
    busybox, build = shutil.which("busybox"), BUILD
    if architecture == "arm64":
        busybox, build = str(arm64_root() / "bin/busybox"), BUILD / "arm64"
    if busybox is None:
        raise Unavailable("busybox is not installed: run scripts/setup guests")
    root = scratch / "root"
    for folder in ("bin", "dev", "etc", "out", "proc", "sys", "tmp"):
        (root / folder).mkdir(parents=True)
    # The host's libraries come last, because they can be newer than those in the folders.
    for contents in folders:
        shutil.copytree(contents, root, dirs_exist_ok=True)
    for program in (Path(busybox), build / "throttlescope", build / "workload", *programs):
        _add_program(program, root)
    shutil.copy(HERE / "init.sh", root / "init")
    (root / "init").chmod(0o755)
    shutil.copy(HERE / "helpers.sh", root / "etc")
    shutil.copy(HERE / "run_script.sh", root / "etc")
    (root / "etc/run_script.sh").chmod(0o755)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
    (root / "script").write_text(f". /etc/helpers.sh\n{script}\n")

    archive = scratch / "initramfs.cpio"
    paths = sorted(root.rglob("*"))
    # The guest repeats only if the archive does, so the host's clock and umask must not show in it.
    for path in paths:
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        os.utime(path, (0, 0))
    names = "".join(f"{path.relative_to(root)}\n" for path in paths)
    with archive.open("wb") as output:
        command = ["cpio", "--create", "--format=newc", "--owner=0:0", "--reproducible", "--quiet"]
        subprocess.run(command, cwd=root, input=names.encode(), stdout=output, check=True)
    return archive
