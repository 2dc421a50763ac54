"""Times the naming of addresses in large programs, beside addr2line."""

import random
import re
import subprocess
import tempfile
from pathlib import Path

from guest.cache import cached
from guest.initramfs import BUILD
from guest.jvms import conda_package

from .icount import program, row
from .timing import cost_of

ADDRESSES = 10_000
TARGET_SECONDS, TARGET_MIB = 2, 64
FUNCTIONS = 1_500_000
REAL = {
    "MongoDB (C++)": ("mongodb", "8.0.23", "mongod"),
    "kube-apiserver (Go)": ("kubernetes-server", "1.34.3", "kube-apiserver"),
}


def real_program(package: str, version: str, name: str) -> Path:
    def fetch(folder: Path) -> None:
        with conda_package(package, version) as prefix:
            (folder / name).write_bytes((prefix / "bin" / name).read_bytes())

    return cached(f"{name}-{version}", fetch) / name


def program_of_symbols() -> Path:
    """Returns 200 MB that are nearly all symbols, which is the worst case for that size."""
    def make(folder: Path) -> None:
        with open(folder / "all.s", "w") as source:
            source.write(".globl _start\n_start:\n")
            for number in range(FUNCTIONS):
                name = f"_ZN4shop9inventory{'9warehouse' * 6}16function{number:08}ERKSt6vectorIiE"
                source.write(f".globl {name}\n.type {name},@function\n")
                source.write(f"{name}: .skip 6\n.size {name},6\n")
        command = ["gcc", "-nostdlib", "-static", "all.s", "-o", "all"]
        subprocess.run(command, cwd=folder, check=True)
        (folder / "all.s").unlink()

    return cached(f"symbols-{FUNCTIONS}", make) / "all"


def addresses_in(path: Path) -> str:
    sections = subprocess.run(["readelf", "-SW", path], capture_output=True, text=True).stdout
    [(start, size)] = re.findall(r" \.text +PROGBITS +(\w+) \w+ (\w+)", sections)
    chosen = random.Random(1).sample(range(int(size, 16)), ADDRESSES)
    return "".join(f"{int(start, 16) + offset:x}\n" for offset in chosen)


def main() -> bool:
    print(f"Naming {ADDRESSES:,} random addresses, from a file that is in the page cache.\n")
    print(row("program", "size", "named", "throttlescope", "addr2line", header=True))
    programs = {label: real_program(*package) for label, package in REAL.items()}
    programs[f"{FUNCTIONS:,} empty functions"] = program_of_symbols()
    meets_targets = True
    for label, path in programs.items():
        with tempfile.NamedTemporaryFile("w") as addresses:
            print(addresses_in(path), end="", file=addresses, flush=True)
            command = (BUILD / "name_addresses", path, addresses.name)
            names = subprocess.check_output(command).splitlines()
            ours = cost_of(*command)
            theirs = cost_of(program("addr2line"), "-fCe", path, f"@{addresses.name}", runs=1)
        costs = (f"{one.seconds:.2f} s, {one.peak_mib:.0f} MiB" for one in (ours, theirs))
        named = sum(map(bool, names)) / ADDRESSES
        print(row(label, f"{path.stat().st_size / 1e6:.0f} MB", f"{named:.0%}", *costs), flush=True)
        meets_targets &= ours.seconds < TARGET_SECONDS and ours.peak_mib < TARGET_MIB
        meets_targets &= named > 0.9
    return meets_targets
