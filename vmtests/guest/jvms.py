"""Provides many releases of OpenJDK, as folders for `Guest.folders`. This needs micromamba."""

import contextlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .cache import cached
from .debian import run_tool
from .programs import JAVA_HOME, _debian
from .servers import built

SOURCE = Path(__file__).resolve().parent.parent / "jvms/Processors.java"
LIBRARIES = "c.so.6 m.so.6 dl.so.2 pthread.so.0 rt.so.1 z.so.1 gcc_s.so.1 stdc++.so.6".split()
# The guest's files are in its memory, so the large ones that a small program never opens stay out.
UNUSED = shutil.ignore_patterns(
    "src.zip", "ct.sym", "tools.jar", "client", "classes_*.jsa", "ext", "fonts", "lib*awt*", "jvm"
)


def _copy_runtime(prefix: Path, home: Path) -> None:
    source = prefix / "lib/jvm" if (prefix / "lib/jvm").is_dir() else prefix
    for part in ("jre",) if (source / "jre").is_dir() else ("lib", "conf"):
        shutil.copytree(source / part, home / part, ignore=UNUSED, ignore_dangling_symlinks=True)
    (home / "bin").mkdir()
    launcher = source / "jre/bin/java" if (source / "jre").is_dir() else source / "bin/java"
    shutil.copy(launcher, home / "bin")
    if (source / "release").is_file():
        shutil.copy(source / "release", home)


@contextlib.contextmanager
def conda_package(name: str, version: str) -> Iterator[Path]:
    """Unpacks one of conda-forge's packages in a temporary folder, without its dependencies."""
    with tempfile.TemporaryDirectory() as scratch:
        places = ("--root-prefix", f"{scratch}/root", "--prefix", f"{scratch}/package")
        options = ("--yes", "--no-deps", "--override-channels", "-c", "conda-forge")
        run_tool("micromamba", "create", *places, *options, f"{name}=={version}")
        yield Path(scratch) / "package"


def openjdk(version: str) -> Path:
    """Returns conda-forge's package of that version, which goes to /opt/VERSION."""
    def make(folder: Path) -> None:
        with conda_package("openjdk", version) as prefix:
            _copy_runtime(prefix, folder / "opt" / version)

    return cached(f"openjdk-{version}", make)


def system_libraries() -> Path:
    """Returns the libraries that conda-forge's packages expect the system to have."""
    def make(folder: Path) -> None:
        libraries = Path("lib/x86_64-linux-gnu")
        for place in (libraries, Path("lib64")):
            (folder / place).mkdir(parents=True)
        shutil.copy(_debian() / libraries / "ld-linux-x86-64.so.2", folder / "lib64")
        for name in LIBRARIES:
            places = (_debian() / top / libraries / f"lib{name}" for top in ("", "usr"))
            shutil.copy(next(path for path in places if path.exists()), folder / libraries)

    return built("system-libraries", [Path(__file__)], make)


def processors_program() -> Path:
    """Returns the class /opt/Processors.class."""
    def make(folder: Path) -> None:
        javac = str(_debian() / JAVA_HOME / "bin/javac")
        subprocess.run([javac, "--release", "8", "-d", f"{folder}/opt", str(SOURCE)], check=True)

    return built("jvm-processors", [Path(__file__), SOURCE], make)
