"""The clang-tidy cache, with the real clang-tidy on a project of two files."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    ".clang-tidy": "Checks: '-*,modernize-use-nullptr'\nWarningsAsErrors: '*'\n"
    "HeaderFilterRegex: '.*'\n",
    "include/inner.hpp": "inline int* inner() { return 0; } // NOLINT\n",
    "include/outer.hpp": '#include "inner.hpp"\n',
    "src/main.cpp": '#include "outer.hpp"\n#include <stddef.h>\ntypedef int Number;\n'
    "#ifdef BAD\nint* bad = 0;\n#endif\n",
    "src/other.cpp": "int other;\n",
}


class Project:
    def __init__(self, folder, cache):
        self.folder = folder
        self.environment = os.environ | {
            "THROTTLESCOPE_CACHE": str(cache),
            "PYTHONPATH": str(ROOT / "vmtests"),
        }
        for name, text in SOURCES.items():
            self.write(name, text)
        self.configure()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, flags=""):
        entries = [
            {
                "directory": f"{self.folder}/build",
                "command": f"c++ {flags} '-I{self.folder}/include' -o out.o -c '{file}'",
                "file": str(file),
            }
            for file in (self.folder / "src/main.cpp", self.folder / "src/other.cpp")
        ]
        self.write("build/compile_commands.json", json.dumps(entries))

    def lint(self):
        """Returns how many files were cached, how many were linted, and how many failed."""
        files = sorted(self.folder.glob("src/*.cpp"))
        command = [sys.executable, ROOT / "scripts/cached_tidy.py", "-p", "build", *files]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.output = done.stdout + done.stderr
        counts = re.search(r"(\d+) cached, (\d+) linted, (\d+) failed", done.stdout)
        assert counts, self.output
        assert done.returncode == (counts[3] != "0")
        return tuple(map(int, counts.groups()))


@pytest.fixture
def project(tmp_path):
    """A project whose two files are in the cache."""
    project = Project(tmp_path / "first", tmp_path / "cache")
    assert project.lint() == (0, 2, 0)
    return project


def test_a_clone_in_another_folder_uses_the_results(project, tmp_path):
    assert Project(tmp_path / "another/deeper clone", tmp_path / "cache").lint() == (2, 0, 0)


@pytest.mark.parametrize(
    "name, text",
    [
        ("src/main.cpp", "int* pointer = 0;\n"),
        ("include/inner.hpp", "inline int* inner() { return 0; } // Only this comment differs.\n"),
        ("src/outer.hpp", "int* hides_the_other_header = 0;\n"),
    ],
)
def test_a_change_to_an_input_is_linted_and_its_finding_is_never_cached(project, name, text):
    project.write(name, text)
    for _ in range(2):
        assert project.lint() == (1, 1, 1)
        assert f"{name}:1:" in project.output and "modernize-use-nullptr" in project.output


def test_a_missing_header_fails(project):
    (project.folder / "include/inner.hpp").unlink()
    assert project.lint() == (1, 1, 1)


def test_new_flags_are_linted(project):
    project.configure("-DBAD")
    assert project.lint() == (0, 2, 1)


@pytest.mark.parametrize("name", [".clang-tidy", "src/.clang-tidy"])
def test_a_new_configuration_is_linted(project, name):
    project.write(name, "Checks: '-*,modernize-use-using'\nWarningsAsErrors: '*'\n")
    assert project.lint() == (0, 2, 1)


def test_another_clang_tidy_lints_everything_again(project):
    real = Path(shutil.which("clang-tidy")).resolve()
    project.write("bin/clang-tidy", f'#!/bin/sh\nexec {real} "$@"\n')
    (project.folder / "bin/clang-tidy").chmod(0o755)
    for name in ("clang", "clang-scan-deps"):
        (project.folder / "bin" / name).symlink_to(real.with_name(name))
    project.environment["PATH"] = f"{project.folder}/bin:{os.environ['PATH']}"
    assert project.lint() == (0, 2, 0)
    assert project.lint() == (2, 0, 0)
    project.write("bin/clang-tidy", f'#!/bin/sh\n# The next release.\nexec {real} "$@"\n')
    assert project.lint() == (0, 2, 0)


def test_a_file_with_no_compile_command_is_linted_every_time(project):
    project.write("src/extra.cpp", "int extra;\n")
    assert project.lint() == project.lint() == (2, 1, 0)


def test_old_entries_are_removed_unless_they_are_still_in_use(project, tmp_path):
    cache = tmp_path / "cache/clang-tidy"
    before = set(cache.iterdir())
    for entry in before:
        os.utime(entry, (0, 0))
    project.write("src/other.cpp", "int changed;\n")
    assert project.lint() == (1, 1, 0)
    after = set(cache.iterdir())
    assert (len(after), len(after & before)) == (2, 1)
