"""Unpacks Debian packages into a cache. It installs nothing and does not change apt's state."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .cache import cached, digest

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


class Unavailable(Exception):
    """Something that a guest needs could not be fetched."""


def run_tool(*command: str | Path, folder: Path | None = None) -> str:
    """Runs a program that fetches something, and returns its output."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise Unavailable(f"fetching needs {command[0]}, which is not installed") from error
    if done.returncode != 0:
        raise Unavailable(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


@functools.cache
def mirror() -> str:
    if chosen := os.environ.get("THROTTLESCOPE_MIRROR"):
        return chosen
    known = run_tool("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not known:
        raise Unavailable(
            "apt lists no Debian mirror: run apt-get update, or set THROTTLESCOPE_MIRROR"
        )
    return known[0]


def _record(package: Path, database: Path) -> None:
    (database / "info").mkdir(parents=True, exist_ok=True)
    fields = ("Package", "Source", "Version", "Architecture", "Maintainer", "Description")
    with open(database / "status", "a") as status:
        print("Status: install ok unpacked", file=status)
        print(run_tool("dpkg-deb", "--field", package, *fields), file=status)
    name = run_tool("dpkg-deb", "--field", package, "Package").strip()
    files = re.findall(r" \.(/\S*[^/\s])$", run_tool("dpkg-deb", "--contents", package), re.M)
    (database / f"info/{name}.list").write_text("".join(f"{file}\n" for file in files))


class Suite:
    """A Suite fetches from one suite of the archive. It keeps its apt state in `scratch`."""

    def __init__(self, name: str, scratch: Path, architecture: str = "amd64") -> None:
        self._architecture = architecture
        self._name = name
        self._scratch = scratch
        for folder in ("lists/partial", "cache/archives/partial", "parts"):
            (scratch / folder).mkdir(parents=True)
        (scratch / "status").touch()
        (scratch / "sources.list").write_text(
            f"deb [arch={architecture} signed-by={KEYRING}] {mirror()} {name} main\n"
        )
        self._apt("apt-get", "update", "--error-on=any")

    def _apt(self, program: str, *arguments: str, folder: Path | None = None) -> str:
        settings = {
            "Dir::Etc::sourcelist": self._scratch / "sources.list",
            "Dir::Etc::sourceparts": self._scratch / "parts",
            "Dir::State::lists": self._scratch / "lists",
            "Dir::State::status": self._scratch / "status",
            "Dir::Cache": self._scratch / "cache",
            "APT::Architecture": self._architecture,
            "Acquire::Languages": "none",
        }
        options = [f"-o{key}={value}" for key, value in settings.items()]
        return run_tool(program, *options, *arguments, folder=folder)

    def package_names(self) -> list[str]:
        return self._apt("apt-cache", "pkgnames").split()

    def with_dependencies(self, packages: list[str]) -> list[str]:
        plan = self._apt("apt-get", "install", "--simulate", "--no-install-recommends", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.MULTILINE)

    def unpack(self, packages: list[str], into: Path, record: bool = False) -> None:
        """With `record`, dpkg-query can later say which package each file came from."""
        downloads = self._scratch / "downloads"
        downloads.mkdir()
        self._apt("apt-get", "download", *packages, folder=downloads)
        for package in downloads.iterdir():
            run_tool("dpkg-deb", "--extract", package, into)
            if record:
                _record(package, into / "var/lib/dpkg")
        shutil.rmtree(downloads)


def unpack(folder: Path, suite_name: str, packages: list[str], whole: bool = False) -> None:
    """Unpacks packages into a folder. With `whole`, it adds all that they depend on."""
    print(f"Fetching {' '.join(packages)}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(suite_name, Path(scratch))
        suite.unpack(suite.with_dependencies(packages) if whole else packages, folder)


def arm64_root() -> Path:
    """Returns a folder with the libraries that a cross build links, and a guest's busybox."""
    packages = [
        *("libbpf-dev", "libelf-dev", "zlib1g-dev", "libncurses-dev", "libevent-dev"),
        *("libutf8proc-dev", "libcsv-dev", "libssl-dev", "libiberty-dev", "busybox-static"),
        "libtinfo6",  # It has the copyright file of libncurses-dev.
    ]

    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            Suite("bookworm", Path(scratch), "arm64").unpack(packages, folder, record=True)

    # The name depends on the list, so that a cache from before a change to the list is not used.
    return cached(f"arm64-{digest(packages)}", fetch)


if __name__ == "__main__":
    print(arm64_root())
