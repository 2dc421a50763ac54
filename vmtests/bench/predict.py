"""Measures how close `whatif` is to the kernel, and compares its speed with `report`."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import predictions
from guest.runner import BrokenGuest, run
from predictions import Figures

from .timing import THROTTLESCOPE, cost_of

BUSY_HOUR = "--limit 3 --rate 1000 --work 2ms --clump 20 --arrivals poisson --duration 1h"


def record(kernel: str) -> dict[str, bytes]:
    result = run(predictions.guest_for(kernel), predictions.SCRIPT)
    if result.status != 0:
        raise BrokenGuest(f"the recording failed:\n{result.output}")
    return result.files


def show(figures: Figures, measured: Figures) -> str:
    text = f"{figures.throttled_share:.1%}, {figures.stalled_s:.2f} s"
    return text if predictions.is_close(figures, measured) else f"**{text}**"


def accuracy() -> bool:
    print("Periods throttled, and time stalled. A miss is in bold.\n")
    print("| kernel | change | the kernel | from switches | from a plain trace |")
    print("| --- " * 5 + "|")
    all_close = True
    with ThreadPoolExecutor() as pool:
        for kernel, files in zip(predictions.KERNELS, pool.map(record, predictions.KERNELS)):
            traces = [predictions.recording_in(files, name) for name in ("switches", "plain")]
            for pair in predictions.pairs():
                measured = traces[1].measured(pair)
                best, plain = (trace.predicted(pair) for trace in traces)
                cells = [
                    kernel,
                    str(pair),
                    *(show(figures, measured) for figures in (measured, best, plain)),
                ]
                print(f"| {' | '.join(cells)} |")
                all_close = all_close and predictions.is_close(best, measured)
    return all_close


def speed() -> bool:
    print(f"Seconds on one host core, for the trace of: simulate {BUSY_HOUR}\n")
    print(f"{'trace':<10}{'report':>8}{'replay':>8}{'each setting':>14}{'peak MiB':>10}")
    slowest = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for name, option in (("plain", ""), ("switches", "--switches")):
            trace = Path(scratch) / name
            simulate = ["simulate", *BUSY_HOUR.split(), *option.split(), "--save", str(trace)]
            subprocess.run([str(THROTTLESCOPE), *simulate], check=True, capture_output=True)
            report = cost_of(THROTTLESCOPE, "report", trace, runs=1)
            replay = cost_of(THROTTLESCOPE, "whatif", trace, runs=1)
            three = cost_of(THROTTLESCOPE, "whatif", trace, "--limit", "2500m,3500m,4", runs=1)
            each = (three.seconds - replay.seconds) / 3
            slowest = max(slowest, each)
            print(
                f"{name:<10}{report.seconds:>8.1f}{replay.seconds:>8.1f}"
                f"{each:>14.1f}{three.peak_mib:>10.0f}"
            )
    return slowest < 5
