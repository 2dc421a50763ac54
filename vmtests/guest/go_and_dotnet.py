"""Provides Go and .NET programs that print how many CPUs they count. This needs micromamba."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from . import go
from .cache import cached
from .debian import unpack
from .jvms import conda_package
from .servers import built

TOP = Path(__file__).resolve().parent.parent
GO_SOURCES = TOP / "node/go"
DOTNET_SOURCE = TOP / "dotnet/Processors.cs"
DOTNET_VERSIONS = ["3.1.32", "5.0.17", "6.0.36", "10.0.12"]
SDK_VERSION = "8.0.408"


def _build_with_automaxprocs(output: Path) -> None:
    name, package = "go.uber.org/automaxprocs", "golang-uber-automaxprocs-dev"
    files = cached("automaxprocs-1.5.3", lambda into: unpack(into, "trixie", [package]))
    module = f"module procs\ngo 1.19\nrequire {name} v1.5.3\n"
    module += f"replace {name} => {files}/usr/share/gocode/src/{name}\n"
    go.build(GO_SOURCES, output, "1.19", module, tags="auto")


def go_programs() -> Path:
    """Returns the programs go-1.25, go-1.26 and go-automaxprocs."""
    def make(folder: Path) -> None:
        go.build(GO_SOURCES, folder / "bin/go-1.25", "1.25", "module procs\ngo 1.25\n")
        _build_with_automaxprocs(folder / "bin/go-automaxprocs")
        with conda_package("go", "1.26.0") as prefix:
            settings = {"CGO_ENABLED": "0", "GOROOT": f"{prefix}/go", "GOCACHE": f"{prefix}/cache"}
            command = [f"{prefix}/bin/go", "build", "-o", f"{folder}/bin/go-1.26", "main.go"]
            subprocess.run(command, cwd=GO_SOURCES, env=os.environ | settings, check=True)

    return built("go-processors", [Path(__file__), *sorted(GO_SOURCES.glob("*.go"))], make)


def compile_dotnet(runtimes: Path, source: Path, output: Path) -> None:
    """Makes a program that each .NET in the folder `runtimes` can run."""
    with conda_package("dotnet-sdk", SDK_VERSION) as prefix:
        [compiler] = prefix.rglob("bincore/csc.dll")
        [library] = prefix.glob("lib/dotnet/packs/NETStandard*/**/netstandard.dll")
        command = [f"{runtimes}/opt/{DOTNET_VERSIONS[-1]}/dotnet", str(compiler), "-nologo"]
        command += [f"-r:{library}", f"-out:{output}", str(source)]
        subprocess.run(command, env=os.environ | {"DOTNET_ROLL_FORWARD": "Major"}, check=True)
    options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": "3.1.0"},
        "rollForward": "Major",
        "configProperties": {"System.Globalization.Invariant": True},
    }
    output.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))


def dotnet_programs() -> Path:
    """Returns each .NET in /opt/VERSION, and the program /opt/Processors.dll that all can run."""
    def make(folder: Path) -> None:
        for version in DOTNET_VERSIONS:
            with conda_package("dotnet-runtime", version) as prefix:
                shutil.copytree(prefix / "lib/dotnet", folder / "opt" / version)
        compile_dotnet(folder, DOTNET_SOURCE, folder / "opt/Processors.dll")

    return built("dotnet-processors", [Path(__file__), DOTNET_SOURCE], make)
