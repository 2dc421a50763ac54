"""Runs a command or a shell script as root in a guest that has throttlescope and the workload."""

import argparse
import shlex
import sys
from pathlib import Path

from .debian import Unavailable
from .kernels import MATRIX
from .runner import BrokenGuest, Guest, run

BROKEN_GUEST = 125

EPILOG = f"""\
The exit status is the script's, or {BROKEN_GUEST} if the guest could not start or crashed.
Scripts can use the functions of vmtests/guest/helpers.sh.

examples:
  vmtests/run -- throttlescope doctor
  vmtests/run --kernel 5.10 --cgroup v1 -- throttlescope --limit 250m -- workload
  vmtests/run --kernel ./bzImage --cpus 8 --parallel --script test.sh --out results
"""


def _microseconds(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of microseconds")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vmtests/run",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--kernel", default="6.12", help=f"an image, or one of {', '.join(MATRIX)} (6.12)")
    add("--cpus", type=int, default=Guest.cpus, metavar="N", help="(%(default)s)")
    add("--cgroup", choices=["v1", "v2", "1", "2"], default="v2", help="(%(default)s)")
    add("--memory", type=int, default=Guest.memory_mib, metavar="MIB", help="(%(default)s)")
    add("--parallel", action="store_true", help="run the CPUs at once, on the host's clock")
    add("--shift", type=int, default=Guest.shift, metavar="N",
        help="without --parallel, an instruction takes 2^N ns (%(default)s)")
    add("--refill-phase", type=_microseconds, metavar="US",
        help="make_group puts refills this many microseconds after a tick (the kernel chooses)")
    add("--kvm", action="store_true", help="use KVM instead of emulation")
    add("--append", default="", metavar="TEXT", help="add this to the kernel's command line")
    add("--program", type=Path, action="append", default=[], metavar="FILE",
        help="copy this to /bin too, with its libraries")
    add("--timeout", type=float, default=Guest.timeout_s, metavar="SECONDS", help="(%(default)s)")
    add("--script", type=argparse.FileType(), metavar="FILE", help="a shell script, or -")
    add("--out", type=Path, metavar="DIR", help="copy the guest's /out to this folder")
    add("command", nargs="*", help="a command after --, instead of a script")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if bool(options.script) == bool(options.command):
        parser.error("give either --script FILE or -- COMMAND")
    guest = Guest(
        kernel=options.kernel,
        cpus=options.cpus,
        cgroup=int(options.cgroup[-1]),
        parallel=options.parallel,
        shift=options.shift,
        kvm=options.kvm,
        memory_mib=options.memory,
        kernel_arguments=options.append,
        programs=tuple(options.program),
        timeout_s=options.timeout,
        refill_phase_us=options.refill_phase,
    )
    script = options.script.read() if options.script else shlex.join(options.command)
    try:
        result = run(guest, script, stream=sys.stdout.buffer)
    except (Unavailable, BrokenGuest) as error:
        print(f"vmtests/run: {error}", file=sys.stderr)
        return BROKEN_GUEST
    except KeyboardInterrupt:
        return 130
    for name, contents in result.files.items() if options.out else ():
        (options.out / name).parent.mkdir(parents=True, exist_ok=True)
        (options.out / name).write_bytes(contents)
    return result.status
