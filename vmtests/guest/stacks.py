"""Provides the programs whose stacks are sampled, as folders for `Guest.folders`.

Their sources are in vmtests/stacks.
"""

import shutil
import subprocess
from pathlib import Path

from . import go
from .cache import cached
from .debian import unpack
from .programs import JAVA_HOME, _debian
from .servers import add_libraries, built

SOURCES = Path(__file__).resolve().parent.parent / "stacks"
FUNCTIONS = ". /etc/stacks/functions.sh"
JAVA = f"/{JAVA_HOME}/bin/java -Xmx64m -cp /etc/stacks"
JCMD = f"/{JAVA_HOME}/bin/jcmd -J-Xint"


def scripts() -> Path:
    """Returns the shell functions and the scripts, which go to /etc/stacks."""
    return SOURCES / "root"


def c_programs() -> Path:
    """Returns block_reads, deep, plugins with two libraries, and split in five forms."""
    sources = [SOURCES / f"{name}.c" for name in ("split", "block_reads", "deep", "plugins")]

    def make(folder: Path) -> None:
        def compile_c(source: Path, name: str, *flags: str) -> None:
            command = ["gcc", "-O0", *flags, "-o", str(folder / "bin" / name), str(source)]
            subprocess.run(command, check=True)

        compile_c(sources[1], "block_reads", "-static")
        compile_c(sources[2], "deep", "-static")
        compile_c(sources[3], "plugins")
        for name in ("alpha", "omega"):
            compile_c(sources[3], f"{name}.so", "-shared", "-fPIC", f"-DWORK={name}")
        compile_c(sources[0], "split-static", "-static")
        compile_c(sources[0], "split")
        compile_c(sources[0], "split-no-fp", "-fomit-frame-pointer")
        compile_c(sources[0], "split-stripped", "-s")
        compile_c(sources[0], "split-debug-file", "-Wl,--build-id=0xabcdef0123")
        program, symbols = folder / "bin/split-debug-file", folder / "usr/lib/debug/.build-id/ab"
        symbols.mkdir(parents=True)
        command = ["objcopy", "--only-keep-debug", str(program), str(symbols / "cdef0123.debug")]
        subprocess.run(command, check=True)
        subprocess.run(["strip", program], check=True)
        add_libraries(Path("/"), str(folder / "bin/split"), folder)

    return built("stacks-c", [Path(__file__), *sources], make)


def static_split() -> Path:
    return c_programs() / "bin/split-static"


def go_programs() -> Path:
    """Returns a service with and without its symbols, and a stripped program of an older Go."""
    def make(folder: Path) -> None:
        module = "module service\ngo 1.19\n"
        go.build(SOURCES / "service", folder / "bin/service", "1.25", module, strips=True)
        go.build(SOURCES / "service", folder / "bin/service-symbols", "1.25", module)
        go.build(SOURCES / "spin", folder / "bin/spin-1.19", "1.19", module, strips=True)

    return built("stacks-go", [Path(__file__), *sorted(SOURCES.glob("*/main.go"))], make)


def java_program() -> Path:
    """Returns the class Work. programs.jvm_service() has the JVM for it."""
    source = SOURCES / "Work.java"

    def make(folder: Path) -> None:
        javac = _debian() / JAVA_HOME / "bin/javac"
        subprocess.run([javac, "-d", folder / "etc/stacks", source], check=True)

    return built("stacks-java", [Path(__file__), source], make)


def perf() -> Path:
    def make(folder: Path) -> None:
        root = cached("linux-perf", lambda into: unpack(into, "bookworm", ["linux-perf"], True))
        shutil.copy(root / "usr/bin/perf", folder / "bin")
        add_libraries(root, "usr/bin/perf", folder)

    return built("perf", [Path(__file__)], make)
