"""Builds a node's disk, with systemd, Docker, Podman, containerd, Go, Java and Node.js.

Debian's packages are unpacked and never configured, so the build needs no root. vmtests/node/root
holds the few files that the packages' install scripts would have written.
"""

import os
import shutil
import subprocess
from pathlib import Path

from . import go
from .cache import cached, digest
from .debian import unpack
from .servers import from_conda_forge

SOURCES = Path(__file__).resolve().parent.parent / "node"
PACKAGES = """
    base-files bash busybox-static coreutils dash grep libc-bin mount sed tar util-linux
    systemd dbus dbus-user-session apparmor docker.io podman containerd runc crun
    openjdk-17-jre-headless nodejs
""".split()
# Go reads the CPU limit from version 1.25. This automaxprocs does not read cgroup v2.
AUTOMAXPROCS = {"1.4.0": "bookworm"}
# Each program has a compiler version, a version in go.mod, and a version of automaxprocs or none.
GO_PROGRAMS = {
    "go-old": ("1.19", "1.19", ""),
    "go-new": ("1.25", "1.25", ""),
    "go-old-module": ("1.25", "1.24", ""),
    "go-auto-old": ("1.19", "1.19", "1.4.0"),
}


def kubelet() -> Path:
    """Returns the kubelet that THROTTLESCOPE_KUBELET names, or conda-forge's. Debian has none."""
    if path := os.environ.get("THROTTLESCOPE_KUBELET"):
        return Path(path)
    return from_conda_forge(["kubernetes-node=1.34"], ["kubelet"]) / "bin/kubelet"


def _build_go_program(output: Path, version: str, go_mod: str, library: str) -> None:
    module = f"module procs\ngo {go_mod}\n"
    if library:
        name, package = "go.uber.org/automaxprocs", "golang-uber-automaxprocs-dev"
        files = cached(
            f"automaxprocs-{library}", lambda into: unpack(into, AUTOMAXPROCS[library], [package])
        )
        module += f"require {name} v{library}\n"
        module += f"replace {name} => {files}/usr/share/gocode/src/{name}\n"
    go.build(SOURCES / "go", output, version, module, tags="auto" if library else "")


def disk() -> Path:
    def make(folder: Path) -> None:
        packages = cached(
            f"debian-{digest(PACKAGES)}", lambda into: unpack(into, "bookworm", PACKAGES, True)
        )
        root = folder / "root"
        subprocess.run(["cp", "-al", packages, root], check=True)
        subprocess.run(["cp", "-rT", "--remove-destination", SOURCES / "root", root], check=True)
        for name in ("out", "usr/local/bin"):
            (root / name).mkdir(parents=True, exist_ok=True)
        (root / "etc/systemd/system/default.target").symlink_to("script.target")
        (root / "var/run").rmdir()
        (root / "var/run").symlink_to("/run")
        for name, recipe in GO_PROGRAMS.items():
            _build_go_program(root / "usr/local/bin" / name, *recipe)
        mke2fs = [shutil.which("mke2fs") or "/sbin/mke2fs", "-q", "-t", "ext4", "-d", str(root)]
        subprocess.run([*mke2fs, folder / "disk", "3G"], check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(root)

    files = sorted(path for path in SOURCES.rglob("*") if path.is_file())
    recipe = [path.read_text() for path in (Path(__file__), *files)]
    return cached(f"node-{digest(recipe)}", make) / "disk"
