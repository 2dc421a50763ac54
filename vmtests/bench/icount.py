"""Runs icount guests in which an instruction takes a nanosecond, and parses their files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from guest.debian import Unavailable
from guest.runner import BrokenGuest, Guest, run

KERNELS = ["6.1", "6.12", "7.3"]

FUNCTIONS = r"""
mark() { workload --duration 1us --tally /tmp/tally >>${1:-marks}; }
memory_of() {
    awk '/^(VmHWM|RssAnon):/ {print $1, $2}' /proc/$1/status
    for file in $(grep -l ^map_type /proc/$1/fdinfo/*); do
        awk '/^memlock/ {bytes = $2} /^map_id/ {id = $2} END {print id, bytes}' $file
    done | sort -u | awk '{sum += $2} END {print "maps", sum + 0}'
}
sleep 5 # The kernel finishes some work only after the boot.
"""


def program(name: str) -> Path:
    if path := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return Path(path)
    raise Unavailable(f"{name} is not installed: run scripts/setup bench")


def bpftrace_files() -> tuple[Path, Path]:
    """Returns bpftrace, and the script with which it makes a histogram of throttles."""
    return program("bpftrace"), Path(__file__).parent / "throttles.bt"


def run_icount(guest: Guest, script: str, shift: int = 0) -> dict[str, bytes]:
    result = run(replace(guest, shift=shift, timeout_s=3600), FUNCTIONS + script)
    if result.status != 0:
        raise BrokenGuest(f"the benchmark failed on {guest.kernel}:\n{result.output}")
    return result.files


def parse_marks(text: bytes) -> list[tuple[int, int]]:
    """Returns each mark's time, and how many loop iterations the workloads had made by then."""
    reports = map(json.loads, text.splitlines())
    return [(report["threads"][0]["end_ns"], report["threads"][0]["tally"]) for report in reports]


def parse_figures(text: bytes) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, text.decode().splitlines())}


def peak_mib(memory: dict[str, float]) -> float:
    """Returns the process's peak memory plus its BPF maps. Mapped pages of a map count twice."""
    return memory["VmHWM:"] / 2**10 + memory["maps"] / 2**20


def row(*cells: str | float, header: bool = False) -> str:
    """Returns a row of a Markdown table."""
    texts = [
        cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"
        for cell in cells
    ]
    return f"| {' | '.join(texts)} |" + ("\n" + "| --- " * len(cells) + "|" if header else "")
