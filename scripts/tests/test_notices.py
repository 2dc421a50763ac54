"""The notices name exactly the libraries that the linker and the compiler really read."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
LICENCES = Path("/usr/share/common-licenses")


def output(*command: str | Path, stdin: str = "") -> str:
    return subprocess.check_output(command, cwd=BUILD, input=stdin, text=True)


def collect(link_map: Path) -> subprocess.CompletedProcess[str]:
    command = ["/usr/bin/python3", ROOT / "scripts/notices.py", link_map]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def notices() -> str:
    done = collect(BUILD / "throttlescope.map")
    assert done.returncode == 0, done.stderr
    return done.stdout


def linked_files(scratch: Path) -> set[str]:
    """Links the binary again, and lets the linker say which files it takes code from."""
    if (BUILD / "build.ninja").exists():
        line = output("ninja", "-t", "commands", "-s", "throttlescope").strip(":& \n")
    else:
        line = (BUILD / "CMakeFiles/throttlescope.dir/link.txt").read_text().strip()
    line = line.replace("-o throttlescope", f"-o {scratch}/binary")
    trace = output("sh", "-c", f"{line} -Wl,-t,-t,-Map={scratch}/map")
    found = re.findall(r"^\((/.*\.a)\)|^(/.*\.o)$", trace, re.M)
    return {archive or start_file for archive, start_file in found}


def included_files() -> set[str]:
    sources = [path for name in ("user", "include") for path in (ROOT / name).rglob("*.[ch]*")]
    text = "\n".join(path.read_text() for path in sources)
    includes = "\n".join(sorted(set(re.findall(r"^#include <.*>", text, re.M))))
    rule = output("c++", "-std=c++20", "-M", "-x", "c++", "-", stdin=includes)
    return {word for word in rule.split() if word.startswith("/")}


def packages_of(files: Iterable[str]) -> set[str]:
    owners = output("dpkg-query", "--search", *(Path(file).resolve() for file in files))
    return {line.split(": ")[0] for line in owners.splitlines()}


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> set[str]:
    used = packages_of(linked_files(tmp_path_factory.mktemp("link")) | included_files())
    # The kernel's headers only describe its system calls, and its licence exempts that use.
    return {package for package in used if not package.startswith("linux-libc-dev")}


def test_the_list_has_each_librarys_source_and_version(notices: str, packages: set[str]) -> None:
    sources = output("dpkg-query", "-W", "-f", "${source:Package}=${source:Version}\n", *packages)
    assert len(packages) > 10
    assert set(re.findall(r"^  Source: ([^\s,]+)", notices, re.M)) == set(sources.split())


def test_each_notice_and_the_gnu_licences_are_whole(notices: str, packages: set[str]) -> None:
    files = [Path("/usr/share/doc", package.split(":")[0], "copyright") for package in packages]
    files += [LICENCES / name for name in ("LGPL-2.1", "LGPL-3", "GPL-2", "GPL-3")]
    assert [file for file in files if file.read_text().strip() not in notices] == []
    assert "GCC RUNTIME LIBRARY EXCEPTION" in notices


def test_the_manual_names_each_library_that_has_only_gnu_licences(notices: str) -> None:
    manual = (ROOT / "docs/deploying.md").read_text()
    licences = re.findall(r"^(.*)\n  Licence: (.*)", notices, re.M)
    copyleft = [name for name, licence in licences if "GPL" in licence and "BSD" not in licence]
    assert "GNU C Library" in copyleft
    assert [name for name in copyleft if name not in manual] == []


def test_a_library_that_is_not_listed_stops_the_packaging(tmp_path: Path) -> None:
    program = "#include <resolv.h>\nint main() { return ns_get16((const u_char*)\"ab\"); }"
    link = ["-static", "-lresolv", f"-Wl,-Map={tmp_path}/map", "-o", tmp_path / "program"]
    output("c++", "-w", "-x", "c++", "-", *link, stdin=program)
    done = collect(tmp_path / "map")
    assert (done.returncode, done.stdout) == (1, "")
    assert "libresolv.a is linked in" in done.stderr
