"""Provides stripped programs of many releases of Go, Python and .NET. This needs micromamba."""

import os
import shutil
import subprocess
from pathlib import Path

from . import go_and_dotnet
from .debian import unpack
from .jvms import conda_package
from .servers import built
from .stacks import SOURCES

# There is a release for each layout of Go's table, and for each place where the linker puts it.
GO_VERSIONS = ["1.12.17", "1.15.11", "1.16.10", "1.18.5", "1.21.13", "1.25.10", "1.26.3"]
# These are the options of the build. The system's linker puts C code before the Go code.
_EXTERNAL = "-ldflags=-s -w -linkmode=external -extld=gcc"
GO_BUILDS = {
    "plain": ("-ldflags=-s -w",),
    "pie": ("-buildmode=pie", "-ldflags=-s -w"),
    "cgo": (_EXTERNAL,),
    "cgo-pie": ("-buildmode=pie", _EXTERNAL),
    "lld-pie": ("-buildmode=pie", f"{_EXTERNAL} -extldflags=-fuse-ld=lld"),
}
_LIBRARIES = "/opt/python/usr/lib/x86_64-linux-gnu"
PYTHON = (
    f"env PYTHONHOME=/opt/python/usr {_LIBRARIES}/ld-linux-x86-64.so.2"
    f" --library-path {_LIBRARIES} /opt/python/usr/bin/python3.13"
)
DOTNET = f"/opt/{go_and_dotnet.DOTNET_VERSIONS[-1]}/dotnet"


def _without_sections(program: Path, copy: Path) -> None:
    """Removes the table of sections, as sstrip does."""
    contents = bytearray(program.read_bytes())
    contents[0x28:0x30], contents[0x3C:0x40] = bytes(8), bytes(4)
    copy.write_bytes(contents)
    copy.chmod(0o755)


def go_programs() -> Path:
    """Returns the programs go-VERSION-BUILD, and also go-VERSION-no-sections."""
    source = SOURCES / "spin/main.go"

    def make(folder: Path) -> None:
        for version in GO_VERSIONS:
            with conda_package("go", version) as prefix:
                settings = {
                    "GOROOT": f"{prefix}/go", "GOCACHE": f"{prefix}/cache", "GO111MODULE": "off",
                    "CC": "gcc", "CGO_ENABLED": "1", "CGO_CFLAGS": "-O2", "CGO_LDFLAGS": "-O2",
                }
                for name, options in GO_BUILDS.items():
                    output = f"{folder}/bin/go-{version}-{name}"
                    command = [f"{prefix}/go/bin/go", "build", *options, "-o", output, str(source)]
                    subprocess.run(command, env=os.environ | settings, check=True)
            plain = folder / f"bin/go-{version}-plain"
            _without_sections(plain, plain.with_name(f"go-{version}-no-sections"))

    return built("stacks-go-releases", [Path(__file__), source], make)


def python() -> Path:
    """Returns Debian 13's python3.13, and python3.13d, which alone has frame pointers."""
    def make(folder: Path) -> None:
        packages = ["python3.13-minimal", "libpython3.13-minimal", "python3.13-dbg"]
        (folder / "opt").mkdir()
        unpack(folder / "opt/python", "trixie", [*packages, "libc6", "zlib1g", "libexpat1"])
        for unused in ("share", "lib/debug", "lib/x86_64-linux-gnu/gconv"):
            shutil.rmtree(folder / "opt/python/usr" / unused, ignore_errors=True)
        for dangling in [path for path in folder.rglob("*") if not path.exists()]:
            dangling.unlink()

    return built("stacks-python", [Path(__file__)], make)


def dotnet_program() -> Path:
    """Returns /opt/Work.dll. go_and_dotnet.dotnet_programs() has the runtime for it."""
    source = SOURCES / "Work.cs"

    def make(folder: Path) -> None:
        (folder / "opt").mkdir()
        runtimes = go_and_dotnet.dotnet_programs()
        go_and_dotnet.compile_dotnet(runtimes, source, folder / "opt/Work.dll")

    return built("stacks-dotnet", [Path(__file__), source], make)
