"""Boots each kernel, and prints a table of how its CPU bandwidth control behaves."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.built_kernels import RECIPES
from guest.cli import BROKEN_GUEST
from guest.debian import Unavailable
from guest.kernels import MATRIX, SERIES
from guest.runner import BrokenGuest, Guest

from . import tables
from .behaviours import SCENARIOS
from .checking import BEHAVIOURS, evaluate
from .evidence import Kernel, run_scenarios

FORMATS = {"text": tables.as_text, "json": tables.as_json, "junit": tables.as_junit}
EPILOG = f"""\
The exit status is 1 if a behaviour failed, and {BROKEN_GUEST} if a guest could not start
or crashed. A known difference between kernel models is not a failure.

examples:
  vmtests/verify
  vmtests/verify --kernel 7.3-rt --kernel 6.12-clang --kernel 6.12-hz100
  vmtests/verify --kernel 6.12 --kernel arch/x86/boot/bzImage --junit results.xml
"""


def measure_kernel(image: str, names: list[str] | None = None, append: str = "") -> Kernel:
    chosen = [behaviour for behaviour in BEHAVIOURS if not names or behaviour.name in names]
    needed = {name for behaviour in chosen for name in behaviour.scenarios}
    scenarios = {name: scenario for name, scenario in SCENARIOS.items() if name in needed}
    return run_scenarios(Guest(image, cpus=4, shift=2, kernel_arguments=append), scenarios)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vmtests/verify",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--kernel", action="append", metavar="IMAGE",
        help=f"an image with BTF, or one of {', '.join(MATRIX)}; can be repeated (all of them)")
    add("--only", action="append", metavar="NAME",
        choices=[behaviour.name for behaviour in BEHAVIOURS],
        help="check only this behaviour; can be repeated: %(choices)s")
    add("--append", default="", metavar="TEXT", help="add this to the kernel's command line")
    add("--format", choices=FORMATS, default="text", help="the output's format (%(default)s)")
    add("--json", dest="format", action="store_const", const="json", help="same as --format json")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML to this file")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    images = options.kernel or list(MATRIX)
    for image in images:
        if image not in (known := [*SERIES, *RECIPES]) and not Path(image).is_file():
            parser.error(f"kernel {image!r} is neither a file nor one of {', '.join(known)}")
    if options.junit and not options.junit.parent.is_dir():
        parser.error(f"--junit: there is no folder {str(options.junit.parent)!r}")

    kernels, status = [], 0
    print(f"Booting {', '.join(images)}. Each takes about a minute.", file=sys.stderr)
    with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        boots = [
            pool.submit(measure_kernel, image, options.only, options.append) for image in images
        ]
        for boot in boots:
            try:
                kernels.append(boot.result())
            except (Unavailable, BrokenGuest) as error:
                print(f"vmtests/verify: {error}", file=sys.stderr)
                status = BROKEN_GUEST
    outcomes = [
        (behaviour, [evaluate(behaviour, kernel) for kernel in kernels])
        for behaviour in BEHAVIOURS
        if not options.only or behaviour.name in options.only
    ]
    if kernels:
        sys.stdout.write(FORMATS[options.format](kernels, outcomes))
    for column, kernel in enumerate(kernels):
        if any(cells[column].result == "failed" for _, cells in outcomes):
            for result in kernel.results:
                print(f"{kernel.name} failed. {result.keep(kernel.name)}", file=sys.stderr)
    if options.junit:
        options.junit.write_text(tables.as_junit(kernels, outcomes))
    return status or int(any(cell.result == "failed" for _, cells in outcomes for cell in cells))
