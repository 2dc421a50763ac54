"""Compares the size of a busy node's trace, and the cost of `report`, with JSON and jq."""

import gzip
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import tracefile
from guest.runner import BrokenGuest, Guest, run

from .timing import THROTTLESCOPE, cost_of

# Fifty groups get batches of work at random times, and each batch exhausts the quota.
BUSY_NODE = """
for group in $(seq 50); do
    make_group service-$group 10000
    work service-$group --pattern poisson --seed $group --threads 4 --clump 4 --work 4ms \
        --every 400ms --duration 1h >/dev/null &
done
sleep 1
"""
RECORDING = (
    BUSY_NODE
    + """
throttlescope report --save busy.trace --duration 5s --fail-if 'lost.events>0' >/dev/null
"""
)

STALL_TOTALS = """reduce (inputs | select(.type == "stall")) as $stall
    ({}; .[$stall.path] += $stall.end_ns - $stall.start_ns)"""


def record_busy_node() -> bytes:
    result = run(Guest("6.12", cpus=8, shift=0, memory_mib=1024), RECORDING)
    if result.status != 0:
        raise BrokenGuest(f"the recording failed:\n{result.output}")
    return result.files["busy.trace"]


def write_repeated(trace: bytes, times: int, path: Path) -> int:
    """Writes copies of the trace one after another, and returns the number of events.

    Records hold only time differences, so each copy needs only new chunk headers.
    """
    *body, end = tracefile.chunks(trace)
    span = end.last_ns - body[0].first_ns
    events = 0
    with path.open("wb") as file:
        file.write(trace[: tracefile.FILE_HEADER_BYTES])
        for copy in range(times):
            for chunk in body + [end] * (copy == times - 1):
                first, last = chunk.first_ns + copy * span, chunk.last_ns + copy * span
                file.write(
                    replace(chunk, events_before=events, first_ns=first, last_ns=last).packed()
                )
                events += chunk.events
    return events


def main() -> bool:
    trace = record_busy_node()
    with tempfile.TemporaryDirectory() as scratch:
        path, exported = Path(scratch) / "trace", Path(scratch) / "json"
        few = write_repeated(trace, 1, path)
        export = [str(THROTTLESCOPE), "events", str(path), "--json", "-o", str(exported)]
        subprocess.run(export, check=True, capture_output=True)
        size, peer_size = len(trace) / few, len(gzip.compress(exported.read_bytes())) / few
        peer = cost_of("jq", "-n", STALL_TOTALS, exported)

        print(
            "A trace of 50 groups that stall on 8 CPUs, repeated to length; one host core.\n"
        )
        print(f"{'':<24}{'events':>12}{'bytes each':>12}{'events/s':>12}{'peak MiB':>10}")
        print(
            f"{'gzipped JSON, and jq':<24}{few:>12,}{peer_size:>12.1f}"
            f"{few / peer.seconds / 1e6:>10.2f} M{peer.peak_mib:>10.1f}"
        )
        peaks, speeds = [], []
        for wanted in (5_000_000, 50_000_000):
            events = write_repeated(trace, wanted // few + 1, path)
            cost = cost_of(THROTTLESCOPE, "report", path)
            peaks.append(cost.peak_mib)
            speeds.append(events / cost.seconds)
            print(
                f"{'trace, and report':<24}{events:>12,}{size:>12.1f}"
                f"{speeds[-1] / 1e6:>10.2f} M{cost.peak_mib:>10.1f}"
            )
    # The peak moves by some pages from run to run.
    return size <= 10 and min(speeds) >= 5e6 and peaks[1] < min(64, peaks[0] + 0.5)
