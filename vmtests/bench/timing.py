"""Times a program on this machine."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from guest.initramfs import BUILD

THROTTLESCOPE = BUILD / "throttlescope"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def cost_of(*command: str | Path, runs: int = 3) -> Cost:
    """Returns the cost of the quickest of several runs on one core."""
    core = str(min(os.sched_getaffinity(0)))
    costs = []
    for _ in range(runs):
        # A direct child would inherit this process's peak memory, so `time` starts the program.
        with tempfile.NamedTemporaryFile("r") as figures:
            timed = ["taskset", "-c", core, "/usr/bin/time", "-f", "%e %M", "-o", figures.name]
            subprocess.run(
                [*timed, *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            seconds, kib = figures.read().split()
        costs.append(Cost(float(seconds), int(kib) / 1024))
    return min(costs, key=lambda cost: cost.seconds)
