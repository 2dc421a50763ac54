"""One boot: a script goes in, and its output and files come out."""

import os
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .initramfs import make_initramfs
from .kernels import architecture_of, find_kernel
from .qemu import qemu_command

# The log level lets warnings through. Crypto self-tests would take whole CPUs for seconds after the
# boot, 6.18's memory monitor a millisecond ten times a second, and gathering entropy from the CPU's
# jitter a second of each boot. The clock is the one that real nodes use, and quick to emulate.
COMMAND_LINE = (
    "console=ttyS0 loglevel=5 panic=-1 mitigations=off cryptomgr.notests damon_stat.enabled=0"
    " tsc=reliable clocksource=tsc initcall_blacklist=jent_mod_init"
)

KERNEL_TROUBLE = re.compile(r"WARNING:|BUG:|Oops:|Kernel panic|detected stall|Call Trace:")


class BrokenGuest(Exception):
    """The guest did not get to its end, or its kernel complained. No verdict on the script."""


@dataclass(frozen=True)
class Guest:
    kernel: str  # a series of the matrix, or an image's path
    cpus: int = 2
    cgroup: int = 2
    # Counted, the guest's clock advances 2**shift ns with each instruction, whatever the host is
    # doing. Only parallel CPUs run probes at the same time.
    parallel: bool = False
    shift: int = 3
    kvm: bool = False
    memory_mib: int = 512
    kernel_arguments: str = ""
    # Copied to /bin, with their libraries. A function finds one that may not be there.
    programs: tuple[Path | Callable[[], Path], ...] = ()
    # Makes the image of a whole system, to be booted in place of busybox alone.
    disk: Callable[[], Path] | None = None
    timeout_s: float = 900


@dataclass(frozen=True)
class Result:
    status: int  # the script's
    output: str
    files: dict[str, bytes]  # what it left in /out


def _acceleration(guest: Guest) -> list[str]:
    if guest.kvm:
        return ["-accel", "kvm", "-cpu", "host"]
    if guest.parallel:
        return ["-accel", "tcg,thread=multi"]
    return ["-accel", "tcg,thread=single", "-icount", f"shift={guest.shift},sleep=off"]


def _disk(guest: Guest) -> list[str]:
    if guest.disk is None:
        return []
    # NVMe is the one disk that Debian's cloud kernels need no module for.
    drive = f"file={guest.disk()},format=raw,if=none,id=root,snapshot=on"
    return ["-drive", drive, "-device", "nvme,drive=root,serial=root"]


def _serial_ports(architecture: str, ends: list[str]) -> list[str]:
    device = "pci-serial" if architecture == "arm64" else "isa-serial"
    return [
        word
        for number, end in enumerate(ends)
        for word in ("-chardev", f"{end},id=s{number}", "-device", f"{device},chardev=s{number}")
    ]


def _kernel_arguments(guest: Guest) -> str:
    words = [COMMAND_LINE, f"CGROUP={guest.cgroup}", guest.kernel_arguments]
    if guest.disk is not None:
        words += ["DISK=/dev/nvme0n1", f"systemd.unified_cgroup_hierarchy={guest.cgroup - 1}"]
    return " ".join(words)


def _unpack(archive: Path) -> dict[str, bytes]:
    files = {}
    with tarfile.open(archive) as members:
        for member in members:
            if member.isfile() and (contents := members.extractfile(member)):
                files[os.path.normpath(member.name)] = contents.read()
    return files


def run(guest: Guest, script: str, stream: IO[bytes] | None = None) -> Result:
    """Runs `script` with `sh -e`, in /out. Its output goes to `stream` as it comes, if given."""
    kernel = find_kernel(guest.kernel)
    architecture = architecture_of(kernel)
    programs = [program() if callable(program) else program for program in guest.programs]
    with tempfile.TemporaryDirectory(prefix="throttlescope-guest-") as name:
        scratch = Path(name)
        console, archive = scratch / "console", scratch / "out.tar"
        console.touch()
        command = [
            *qemu_command(architecture),
            *_acceleration(guest),
            *("-m", str(guest.memory_mib), "-smp", str(guest.cpus)),
            *("-nodefaults", "-display", "none", "-no-reboot", "-kernel", str(kernel)),
            *("-initrd", str(make_initramfs(script, programs, scratch, architecture))),
            *("-append", _kernel_arguments(guest)),
            *_disk(guest),
            *_serial_ports(architecture, [f"file,path={console}", "stdio", f"file,path={archive}"]),
        ]

        def broken(reason: str, output: bytes | None) -> BrokenGuest:
            log = console.read_text(errors="replace")[-6000:]
            said = (output or b"").decode(errors="replace")[-3000:]
            return BrokenGuest(f"the {guest.kernel} guest {reason}\n{log}\n{said}".strip())

        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stream or subprocess.PIPE,
                stderr=subprocess.PIPE,
                timeout=guest.timeout_s,
            )
        except subprocess.TimeoutExpired as late:
            raise broken(f"did not end within {guest.timeout_s:g} s", late.stdout) from None
        if done.returncode != 0:
            raise broken(f"could not run: {done.stderr.decode().strip()}", done.stdout)
        if KERNEL_TROUBLE.search(console.read_text(errors="replace")):
            raise broken("has a kernel warning", done.stdout)
        try:
            files = _unpack(archive)
            status = int(files.pop(".status"))
        except (tarfile.TarError, KeyError):
            raise broken("ended before its script did", done.stdout) from None
        return Result(status, (done.stdout or b"").decode(errors="replace"), files)
