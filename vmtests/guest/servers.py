"""Provides real servers and load generators, as folders for `Guest.folders`.

Nothing is installed on this machine. The sources and the configuration are in vmtests/servers.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import go
from .cache import cached, digest
from .debian import run_tool, unpack

SOURCES = Path(__file__).resolve().parent.parent / "servers"
PACKAGES = "nginx redis-server hey nghttp2-client apache2-utils openssl nodejs util-linux".split()
K6 = "k6=1.2"


def built(name: str, sources: list[Path], make: Callable[[Path], None]) -> Path:
    """Returns a folder of the cache, which is made again if this file or a source changes."""
    def make_with_bin(folder: Path) -> None:
        (folder / "bin").mkdir()
        make(folder)

    recipe = [path.read_text() for path in (Path(__file__), *sources)]
    return cached(f"{name}-{digest(recipe)}", make_with_bin)


def _debian() -> Path:
    return cached(
        f"debian-{digest(PACKAGES)}", lambda folder: unpack(folder, "bookworm", PACKAGES, True)
    )


def _add_debian_program(path: str, folder: Path) -> None:
    shutil.copy(_debian() / path, folder / "bin")
    add_libraries(_debian(), path, folder)


def add_libraries(root: Path, path: str, folder: Path) -> None:
    """Copies the libraries that Debian's own loader finds for a program in `root`."""
    libraries = Path("lib/x86_64-linux-gnu")
    loader = root / libraries / "ld-linux-x86-64.so.2"
    search = f"{root / libraries}:{root / 'usr' / libraries}"
    command = [str(loader), "--library-path", search, "--list", str(root / path)]
    needs = subprocess.run(command, capture_output=True, text=True).stdout
    for place in (libraries, Path("lib64")):
        (folder / place).mkdir(parents=True, exist_ok=True)
    shutil.copy(loader, folder / "lib64")
    for library in re.findall(r"=> (\S+) \(0x", needs):
        shutil.copy(library, folder / libraries)


def scripts() -> Path:
    """Returns the shell functions, the configuration and the scripts, which go to /etc/servers."""
    return SOURCES / "root"


def debian_programs() -> Path:
    def make(folder: Path) -> None:
        _add_debian_program("usr/sbin/nginx", folder)
        for name in ("redis-server", "redis-benchmark", "hey", "h2load", "ab", "openssl", "chrt"):
            _add_debian_program(f"usr/bin/{name}", folder)

    return built("servers", [], make)


def go_server() -> Path:
    def make(folder: Path) -> None:
        go.build(SOURCES / "go", folder / "bin/go-server", "1.25", "module server\ngo 1.25\n")

    return built("go-server", [SOURCES / "go/main.go"], make)


def node() -> Path:
    def make(folder: Path) -> None:
        _add_debian_program("usr/bin/node", folder)
        # Debian keeps some of Node's built-in modules in files.
        modules = "usr/share/nodejs"
        shutil.copytree(_debian() / modules, folder / modules, ignore_dangling_symlinks=True)

    return built("nodejs", [], make)


def opentelemetry() -> Path:
    """Returns OpenTelemetry's SDK for Node.js, which goes to /node_modules."""
    manifests = sorted((SOURCES / "opentelemetry").glob("package*.json"))

    def make(folder: Path) -> None:
        for manifest in manifests:
            shutil.copy(manifest, folder)
        options = ("--ignore-scripts", "--no-bin-links", "--no-audit", "--no-fund")
        run_tool("npm", "ci", *options, folder=folder)
        # Most files are for compilers and debuggers, and would only slow the boot.
        for path in list(folder.rglob("*")):
            if path.is_file() and path.suffix not in (".js", ".cjs", ".mjs", ".json"):
                path.unlink()

    return built("opentelemetry", manifests, make)


def from_conda_forge(packages: list[str], programs: list[str]) -> Path:
    """Returns a folder with programs that need no libraries. This needs micromamba."""
    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            places = ("--root-prefix", f"{scratch}/root", "--prefix", f"{scratch}/programs")
            channel = ("--override-channels", "-c", "conda-forge")
            run_tool("micromamba", "create", "--yes", *places, *channel, *packages)
            (folder / "bin").mkdir()
            for program in programs:
                shutil.copy(f"{scratch}/programs/bin/{program}", folder / "bin")

    return cached(f"{programs[0]}-{digest(packages)}", make)


def k6() -> Path:
    """Returns k6, which Debian does not have."""
    return from_conda_forge([K6], ["k6"])
