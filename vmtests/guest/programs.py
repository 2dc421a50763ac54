"""Provides the programs on which predictions are checked, as folders for `Guest.folders`.

Their sources are in vmtests/programs. servers.py provides nginx, Redis and Node.js.
"""

import shutil
import subprocess
from pathlib import Path

from . import go
from .cache import cached, digest
from .debian import unpack
from .servers import add_libraries, built

SOURCES = Path(__file__).resolve().parent.parent / "programs"
PACKAGES = ["openjdk-17-jdk-headless", "pigz"]
JAVA_HOME = "usr/lib/jvm/java-17-openjdk-amd64"


def _debian() -> Path:
    return cached(
        f"debian-{digest(PACKAGES)}", lambda folder: unpack(folder, "bookworm", PACKAGES, True)
    )


def scripts() -> Path:
    """Returns the shell functions, the configuration and the scripts, which go to /etc/programs."""
    return SOURCES / "root"


def go_service() -> Path:
    def make(folder: Path) -> None:
        go.build(SOURCES / "go", folder / "bin/go-service", "1.25", "module service\ngo 1.25\n")

    return built("go-service", [Path(__file__), SOURCES / "go/main.go"], make)


def pigz() -> Path:
    def make(folder: Path) -> None:
        shutil.copy(_debian() / "usr/bin/pigz", folder / "bin")
        add_libraries(_debian(), "usr/bin/pigz", folder)

    return built("pigz", [Path(__file__)], make)


def jvm_service() -> Path:
    source = SOURCES / "java/Service.java"

    def make(folder: Path) -> None:
        home = folder / JAVA_HOME
        unused = shutil.ignore_patterns("jmods", "man", "legal", "include", "src.zip", "docs")
        shutil.copytree(_debian() / JAVA_HOME, home, symlinks=True, ignore=unused)
        # Debian links the configuration to files in /etc.
        for link in [path for path in home.rglob("*") if path.is_symlink()]:
            target = _debian() / str(link.readlink()).lstrip("/")
            link.unlink()
            if target.is_file():
                shutil.copy(target, link)
        for program in ("bin/java", "lib/server/libjvm.so"):
            add_libraries(_debian(), f"{JAVA_HOME}/{program}", folder)
        subprocess.run([home / "bin/javac", "-d", folder / "etc/programs", source], check=True)

    return built("jvm-service", [Path(__file__), source], make)
