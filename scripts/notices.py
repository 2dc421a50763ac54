"""Prints the notices and the licences of the libraries that are linked into the binary.

Usage: notices.py LINK_MAP

The texts come from the Debian packages that supplied the libraries, so they match the versions
that were linked.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COMMON_LICENCES = Path("/usr/share/common-licenses")
DATABASE = "var/lib/dpkg"


@dataclass(frozen=True)
class Library:
    name: str
    licence: str
    # This matches the names of the library's archives, without "lib" and ".a".
    archives: str = ""
    # A library that has only headers leaves no trace in the link map, so this names one header.
    header: str = ""


# Read a library's licence before you add it here. docs/deploying.md names those under the LGPL.
LIBRARIES = [
    Library("GNU C Library", "LGPL-2.1-or-later", r"c|m|m-[\d.]+|mvec|pthread|dl"),
    Library("libstdc++ and libgcc", "GPL-3.0-or-later WITH GCC-exception-3.1", r"stdc\+\+|gcc.*"),
    Library("libbpf", "LGPL-2.1-only OR BSD-2-Clause", "bpf"),
    Library("libelf", "LGPL-3.0-or-later OR GPL-2.0-or-later", "elf"),
    Library("libcsv", "LGPL-2.1-or-later", "csv"),
    Library(
        "libiberty", "LGPL-2.0-or-later AND GPL-2.0-or-later WITH GCC-exception-2.0", "iberty"
    ),
    Library("libevent", "BSD-3-Clause", "event_core|event_extra|event_openssl"),
    Library("OpenSSL", "Apache-2.0", "ssl|crypto"),
    Library("ncurses", "X11", "ncursesw|tinfo"),
    Library("utf8proc", "MIT AND Unicode-DFS-2015", "utf8proc"),
    Library("zlib", "Zlib", "z"),
    Library("Zstandard", "BSD-3-Clause OR GPL-2.0-only", "zstd"),
    Library("CLI11", "BSD-3-Clause", header="CLI/CLI.hpp"),
    Library("fmt", "MIT", header="fmt/core.h"),
    Library("JSON for Modern C++", "MIT", header="nlohmann/json.hpp"),
    Library("protozero", "BSD-2-Clause", header="protozero/pbf_writer.hpp"),
    Library("RapidJSON", "MIT", header="rapidjson/reader.h"),
    Library("toml++", "MIT", header="toml++/toml.h"),
]

INTRODUCTION = """\
The throttlescope binary is linked statically, and contains code from the libraries below. This
file has their notices and licences. It does not give a licence for throttlescope itself.

Each notice is the copyright file of the Debian package that supplied the library. It describes
the package's whole source, including tools and documents that are not in the binary. To get the
source of a library, run `apt-get source NAME=VERSION` with the name and version given below.
"""


class NoNotice(Exception):
    """The notice of a linked library cannot be found."""


@dataclass(frozen=True)
class Package:
    source: str
    copyright: str


def query(root: Path, *arguments: str) -> str:
    command = ["dpkg-query", f"--admindir={root / DATABASE}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise NoNotice(f"{done.stderr.strip()}. Link only libraries from Debian's packages.")
    return done.stdout


def package_of(file: Path) -> Package:
    """The file is on this system, or in the folder of a cross build's libraries."""
    root = next((folder for folder in file.parents if (folder / DATABASE).is_dir()), None)
    if root is None:
        raise NoNotice(f"no Debian package owns {file}. Build the packages on Debian.")
    owner = query(root, "--search", f"/{file.relative_to(root)}").split(": ")[0].split(", ")[0]
    fields = "${Package}\t${source:Package}=${source:Version}\t${Built-Using}"
    name, source, built_using = query(root, "--show", f"--showformat={fields}", owner).split("\t")
    # The packages of a cross compiler are built from the sources of other packages.
    if built_using:
        source += f", which was built from {built_using}"
    return Package(source, (root / "usr/share/doc" / name / "copyright").read_text())


def linked_libraries(link_map: str) -> dict[Library, Path]:
    """Returns one file of each library. The project's own archives have relative paths."""
    found = {one: Path("/usr/include", one.header) for one in LIBRARIES if one.header}
    archives = sorted(set(re.findall(r"^(/.*\.a)\(", link_map, re.MULTILINE)))
    if not archives:
        raise NoNotice("the link map names no library. Link statically, with GNU ld.")
    for archive in (Path(os.path.normpath(path)) for path in archives):
        known = [one for one in LIBRARIES if re.fullmatch(f"lib({one.archives})", archive.stem)]
        if not known:
            raise NoNotice(f"{archive} is linked in. Add it to LIBRARIES in scripts/notices.py.")
        found[known[0]] = archive
    return {library: found[library] for library in LIBRARIES if library in found}


def licences_named_in(text: str) -> list[Path]:
    """Debian's copyright files only refer to the texts of the common licences."""
    names = set(re.findall(r"common-licenses/([\w.-]*\w)", text))
    # The third version of the LGPL is a set of additions to the third version of the GPL.
    return sorted({(COMMON_LICENCES / name).resolve() for name in names | {"GPL-3"}})


def section(title: str, text: str) -> str:
    return f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text.rstrip()}\n"


def notices(link_map: str) -> str:
    packages = {library: package_of(file) for library, file in linked_libraries(link_map).items()}
    contents = [
        f"{library.name}\n  Licence: {library.licence}\n  Source: {package.source}\n"
        for library, package in packages.items()
    ]
    copyrights = [section(library.name, package.copyright) for library, package in packages.items()]
    licences = [
        section(str(path), path.read_text()) for path in licences_named_in("".join(copyrights))
    ]
    return "\n".join([INTRODUCTION, *contents, *copyrights, *licences])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        sys.stdout.write(notices(Path(sys.argv[1]).read_text()))
    except (NoNotice, OSError) as error:
        sys.exit(f"The libraries' notices cannot be collected: {error}")
