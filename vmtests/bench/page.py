"""Measures the size and loading time of the HTML report for an hour of 200 groups."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import tracefile
from guest.initramfs import BUILD
from guest.runner import BrokenGuest, Guest, run

from .timing import THROTTLESCOPE, cost_of
from .trace import write_repeated

# The recording starts and ends idle, so that copies of it can be joined.
RECORDING = r"""
for group in $(seq 200); do make_group service-$group $((10000 + group % 5 * 5000)); done
start_tracer record record -o node.trace
for group in $(seq 200); do
    work service-$group --pattern poisson --seed $group --threads 4 --clump 4 \
        --work $((2 + group % 7))ms --every 1s --duration 8s >/dev/null &
    jobs="$jobs $!"
done
wait $jobs
sleep 0.5
stop_tracers record
"""
OPENING = '''
import sys
from screens import browser
with browser() as driver:
    driver.get(sys.argv[1])
    painted = """
        const done = arguments[0];
        const check = () => document.querySelector("[aria-busy=true]")
            ? requestAnimationFrame(check)
            : requestAnimationFrame(() => setTimeout(() => done(performance.now())));
        check();"""
    print(driver.execute_async_script(painted) / 1000)
'''


def record_node() -> bytes:
    result = run(Guest("6.12", cpus=8, shift=0, memory_mib=2048), RECORDING)
    if result.status != 0:
        raise BrokenGuest(f"the recording failed:\n{result.output}")
    return result.files["node.trace"]


def seconds_to_open(page: Path) -> float:
    command = [sys.executable, "-c", OPENING, page.as_uri()]
    folder = BUILD.parent / "tests" / "commands"
    return float(json.loads(subprocess.check_output(command, cwd=folder)))


def write_recorded_hour(trace: Path) -> None:
    recording = record_node()
    first, *_, last = tracefile.chunks(recording)
    write_repeated(recording, math.ceil(3600e9 / (last.last_ns - first.first_ns)), trace)


def write_simulated_hour(trace: Path) -> None:
    subprocess.run([BUILD / "simulated_node", trace], check=True)


def stalls_on(page: Path) -> tuple[int, int]:
    """Returns how many stalls the groups had, and how many groups kept all of theirs."""
    groups = json.loads(page.read_text().split('id="data">')[1].split("</script>")[0])["groups"]
    tiles = (tile for group in groups for tile in group["tiles"] if tile["label"] == "stalls")
    return int(sum(tile["value"] for tile in tiles)), sum(one["hasAllStalls"] for one in groups)


def main() -> bool:
    passed = True
    for title, write in (
        ("copies of a recording", write_recorded_hour),
        ("a simulation that never repeats", write_simulated_hour),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            trace, page, text = (Path(scratch) / one for one in ("trace", "page.html", "text.txt"))
            write(trace)
            print(f"An hour of 200 groups, from {title}. HTML is compared with text.\n")
            print(f"{'':<8}{'MB':>8}{'to make, s':>12}{'peak MiB':>10}{'to open, s':>12}")
            for path in (text, page):
                cost = cost_of(THROTTLESCOPE, "report", trace, "-o", path, runs=1)
                megabytes, opening = path.stat().st_size / 1e6, seconds_to_open(path)
                print(
                    f"{path.stem:<8}{megabytes:>8.2f}{cost.seconds:>12.1f}"
                    f"{cost.peak_mib:>10.0f}{opening:>12.2f}"
                )
            stalls, whole = stalls_on(page)
            print(f"\nThere are {stalls:,} stalls. The page has every stall of {whole} groups.\n")
        passed = passed and megabytes < 10 and opening < 2
    return passed
