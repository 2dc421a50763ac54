"""Runs clang-tidy on each file, unless an earlier run on the same input had no findings.

Run it from the top of the checkout. The key of a file covers the bytes of the file and of all that
it includes, the compiler's flags, the .clang-tidy files and clang-tidy itself. The key does not
cover the checkout's path, so every clone shares the results.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from guest.cache import cache_root

MAX_UNUSED_SECONDS = 30 * 24 * 3600
JOBS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Command:
    """A Command says how one file is compiled."""

    file: Path
    directory: str
    arguments: tuple[str, ...]


def read_commands(build: Path, files: list[Path]) -> list[Command]:
    """Returns the files' commands, from either kind of compilation database."""
    if (flags_file := build / "compile_flags.txt").exists():
        flags = flags_file.read_text().splitlines()
        return [Command(file, str(build), ("clang", *flags, "-c", str(file))) for file in files]
    commands = (
        Command(
            Path(entry["directory"], entry["file"]).resolve(),
            entry["directory"],
            tuple(shlex.split(entry["command"])),
        )
        for entry in json.loads((build / "compile_commands.json").read_text())
    )
    return [command for command in commands if command.file in files]


def find_inputs(tidy: Path, commands: list[Command]) -> dict[Command, list[Path]]:
    """Returns the files that clang-tidy reads. A command that cannot be scanned is left out."""
    # The scanner must see what clang-tidy sees: Clang's own headers, and the analyzer's macro.
    database = [
        {
            "directory": command.directory,
            "file": str(command.file),
            "arguments": [
                str(tidy.with_name("clang")),
                *command.arguments[1:],
                *("-D__clang_analyzer__", "-MD", "-MT", str(index)),
            ],
        }
        for index, command in enumerate(commands)
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(database, file)
        file.flush()
        scanner = [str(tidy.with_name("clang-scan-deps")), f"-compilation-database={file.name}"]
        rules = subprocess.run([*scanner, f"-j={JOBS}"], capture_output=True, text=True).stdout
    inputs = {}
    for rule in rules.replace("\\\n", " ").splitlines():
        index, names = rule.split(":", 1)
        command = commands[int(index)]
        words = re.findall(r"(?:\\.|\S)+", names)
        paths = [real_path(command.directory, re.sub(r"\\(.)", r"\1", word)) for word in words]
        configs = {config for path in paths for config in config_files(path.parent)}
        inputs[command] = paths + sorted(configs)
    return inputs


@functools.cache
def real_path(directory: str, name: str) -> Path:
    return Path(directory, name).resolve()


@functools.cache
def config_files(folder: Path) -> list[Path]:
    candidates = (parent / ".clang-tidy" for parent in (folder, *folder.parents))
    return [path for path in candidates if path.is_file()]


def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def hash_tool(tidy: Path) -> str:
    """Returns a hash of clang-tidy, and of this script, which chooses clang-tidy's options."""
    banner = subprocess.check_output([tidy, "--version"], text=True)
    version = [line for line in banner.splitlines() if "version" in line]
    return " ".join([*version, hash_file(tidy), hash_file(Path(__file__))])


class Linter:
    def __init__(self, tidy: Path, build: Path, files: list[Path], cache: Path) -> None:
        self._tidy = tidy
        self._build = build
        self._cache = cache
        self._tool = hash_tool(tidy)
        self._commands = read_commands(build, files)
        self._inputs = find_inputs(tidy, self._commands)
        self._hash_once = functools.cache(hash_file)

    def _entry(self, file: Path, hash_input: Callable[[Path], str]) -> Path | None:
        """Returns the file's place in the cache, or None if its inputs are not all known."""
        commands = [command for command in self._commands if command.file == file]
        if not commands or any(command not in self._inputs for command in commands):
            return None
        parts = [self._tool]
        for command in commands:
            parts += [command.directory, *command.arguments]
            parts += [f"{path} {hash_input(path)}" for path in self._inputs[command]]
        key = re.sub(re.escape(os.getcwd()) + r"(?![\w.-])", ".", "\0".join(parts))
        return self._cache / hashlib.sha256(key.encode()).hexdigest()

    def is_known_clean(self, file: Path) -> bool:
        entry = self._entry(file, self._hash_once)
        if entry is None or not entry.exists():
            return False
        entry.touch()
        return True

    def lint(self, file: Path) -> bool:
        """Runs clang-tidy, prints its findings, and returns whether it passed."""
        done = subprocess.run(
            [self._tidy, "--quiet", "-p", self._build, file],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        # clang-tidy prints a count of the warnings that it suppressed in system headers.
        findings = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", done.stdout)
        print(findings, end="", flush=True)
        if done.returncode == 0 and not findings:
            entry = self._entry(file, self._hash_once)
            # If an input was edited during the run, it is not known which version was linted.
            if entry is not None and entry == self._entry(file, hash_file):
                entry.touch()
        return done.returncode == 0


def prune(entries: Iterable[Path]) -> None:
    for entry in entries:
        if time.time() - entry.stat().st_mtime > MAX_UNUSED_SECONDS:
            entry.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-p", dest="build", type=Path, required=True, help="the build folder")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    tidy = shutil.which("clang-tidy")
    if tidy is None:
        parser.error("clang-tidy is not installed: run scripts/setup lint")

    cache = cache_root() / "clang-tidy"
    cache.mkdir(exist_ok=True)
    files = [file.resolve() for file in options.files]
    linter = Linter(Path(tidy).resolve(), options.build.resolve(), files, cache)
    changed = [file for file in files if not linter.is_known_clean(file)]
    with ThreadPoolExecutor(JOBS) as pool:
        failed = list(pool.map(linter.lint, changed)).count(False)
    prune(cache.iterdir())
    print(f"clang-tidy: {len(files) - len(changed)} cached, {len(changed)} linted, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
