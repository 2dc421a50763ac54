"""Boots a guest, runs a script in it, and returns the script's output and files."""

import contextlib
import os
import re
import shlex
import subprocess
import tarfile
import tempfile
import threading
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from .failures import keep_files
from .initramfs import make_initramfs
from .kernels import architecture_of, find_kernel
from .qemu import qemu_command

# The log level shows warnings. KASLR would make each boot differ. Three things are turned off for
# their CPU time: crypto self-tests take whole CPUs for seconds after the boot, 6.18's memory
# monitor takes a millisecond ten times a second, and jitter entropy takes a second of each boot.
# The TSC is the clock that real nodes use, and it is quick to emulate.
COMMAND_LINE = (
    "console=ttyS0 loglevel=5 panic=-1 nokaslr mitigations=off cryptomgr.notests"
    " damon_stat.enabled=0 tsc=reliable clocksource=tsc initcall_blacklist=jent_mod_init"
)

BOOT_DATE = "2025-01-01T00:00:00"

# The kernel patches its scheduler when the first quota is set, and when the last one is lifted.
# With parallel CPUs, QEMU can keep a stale copy of code that runs meanwhile, which crashes the
# guest. The quota of a removed group still counts, so this patches once, while the CPUs are idle.
KEEP_QUOTAS_ON = "mkdir $CG/first; set_limit first 100000; rmdir $CG/first\n"

KERNEL_WARNING = re.compile(r"WARNING:|BUG:|Oops:|Kernel panic|detected stall|Call Trace:")


class BrokenGuest(Exception):
    """The guest did not finish, or its kernel logged a warning. The script's result is unknown."""


@dataclass(frozen=True)
class Guest:
    kernel: str  # a series of the matrix, or an image's path
    cpus: int = 2
    cgroup: int = 2
    # Without `parallel` or `kvm`, this is an icount guest: its clock advances 2**shift ns with each
    # instruction, whatever the host is doing. Only parallel CPUs run probes at the same time.
    parallel: bool = False
    shift: int = 3
    kvm: bool = False
    memory_mib: int = 512
    kernel_arguments: str = ""
    qemu_arguments: tuple[str, ...] = ()
    # These are copied to /bin with their libraries. A function can fetch or build a program first.
    programs: tuple[Path | Callable[[], Path], ...] = ()
    # Each function returns a folder, whose contents are copied to the root of the file system.
    folders: tuple[Callable[[], Path], ...] = ()
    # This returns the disk image of a whole system, which the guest boots instead of busybox.
    disk: Callable[[], Path] | None = None
    timeout_s: float = 900
    # make_group puts each group's refills this long after a tick. With None, the kernel chooses.
    refill_phase_us: int | None = None


@dataclass(frozen=True)
class Result:
    status: int  # the script's exit status
    output: str = field(repr=False)
    files: dict[str, bytes] = field(repr=False)  # what the script left in /out
    logs: dict[str, bytes] = field(repr=False)  # the console, output, script and QEMU command
    wall_s: float  # how long QEMU ran

    def keep(self, name: str) -> str:
        """Saves the guest's files after a failure, and returns a sentence that says where."""
        return _keep(name, self.logs, self.files)


def _keep(name: str, logs: dict[str, bytes], files: dict[str, bytes]) -> str:
    return keep_files(name, logs | {f"out/{file}": contents for file, contents in files.items()})


def _acceleration(guest: Guest) -> list[str]:
    if guest.kvm:
        return ["-accel", "kvm", "-cpu", "host"]
    if guest.parallel:
        return ["-accel", "tcg,thread=multi"]
    # QEMU's random numbers and the date would otherwise come from the host.
    return [
        *("-accel", "tcg,thread=single", "-icount", f"shift={guest.shift},sleep=off"),
        *("-seed", "1", "-rtc", f"base={BOOT_DATE},clock=vm"),
    ]


def _disk(guest: Guest) -> list[str]:
    if guest.disk is None:
        return []
    # NVMe is the only kind of disk for which Debian's cloud kernels need no module.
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
    if "-rt" in guest.kernel:
        # With PREEMPT_RT a thread serves the serial port. While it sends a large file, the kernel
        # can take the port's interrupts for ones that nobody handles, and turn them off.
        words.append("noirqdebug")
    if guest.refill_phase_us is not None:
        words.append(f"REFILL_PHASE_US={guest.refill_phase_us}")
    if guest.disk is not None:
        words += ["DISK=/dev/nvme0n1", f"systemd.unified_cgroup_hierarchy={guest.cgroup - 1}"]
    return " ".join(words)


def _unpack(archive: Path) -> dict[str, bytes]:
    """Returns the archive's files, or none if the guest did not send the whole archive."""
    files = {}
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if member.isfile() and (contents := members.extractfile(member)):
                    files[os.path.normpath(member.name)] = contents.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error):
        return {}
    return files


def _command(guest: Guest, script: str, scratch: Path) -> list[str]:
    kernel = find_kernel(guest.kernel)
    architecture = architecture_of(kernel)
    programs = [program() if callable(program) else program for program in guest.programs]
    folders = [folder() for folder in guest.folders]
    # A pipe could fill up, and the guest would then wait for the host. A file never does.
    ports = [f"file,path={scratch / name}" for name in ("console", "output", "out.tar")]
    return [
        *qemu_command(architecture),
        *_acceleration(guest),
        *("-m", str(guest.memory_mib), "-smp", str(guest.cpus)),
        *("-nodefaults", "-display", "none", "-no-reboot", "-kernel", str(kernel)),
        *("-initrd", str(make_initramfs(script, programs, folders, scratch, architecture))),
        *("-append", _kernel_arguments(guest)),
        *_disk(guest),
        *guest.qemu_arguments,
        *_serial_ports(architecture, ports),
    ]


def _run_qemu(
    command: list[str],
    timeout_s: float,
    output: Path,
    stream: IO[bytes] | None,
    cancel: threading.Event | None,
) -> str:
    """Copies `output` to `stream` while QEMU runs. Returns what went wrong, if anything did."""
    deadline = time.monotonic() + timeout_s
    qemu = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    with qemu, output.open("rb") as written:
        try:
            while time.monotonic() < deadline:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    messages = qemu.communicate(timeout=0.1)[0].decode(errors="replace").strip()
                    return f"could not run: {messages}" if qemu.returncode != 0 else ""
                _copy(written, stream)
                if cancel is not None and cancel.is_set():
                    return "was cancelled"
            return f"did not finish within {timeout_s:g} s"
        finally:
            qemu.kill()
            _copy(written, stream)


def _copy(source: IO[bytes], stream: IO[bytes] | None) -> None:
    if stream is not None:
        stream.write(source.read())
        stream.flush()


def run(
    guest: Guest,
    script: str,
    stream: IO[bytes] | None = None,
    cancel: threading.Event | None = None,
) -> Result:
    """Runs `script` with `sh -e`, in /out. If `stream` is given, the output goes there live.

    Another thread can set `cancel`, which ends the guest as a broken one.
    """
    if guest.parallel and guest.disk is None:
        script = KEEP_QUOTAS_ON + script
    with tempfile.TemporaryDirectory(prefix="throttlescope-guest-") as name:
        scratch = Path(name)
        for port in ("console", "output"):
            (scratch / port).touch()
        command = _command(guest, script, scratch)
        start = time.monotonic()
        problem = _run_qemu(command, guest.timeout_s, scratch / "output", stream, cancel)
        wall_s = time.monotonic() - start
        console, output = (scratch / "console").read_bytes(), (scratch / "output").read_bytes()
        files = _unpack(scratch / "out.tar")

    logs = {
        "console.txt": console,
        "output.txt": output,
        "script.sh": script.encode(),
        "qemu-command.txt": f"{shlex.join(command)}\n".encode(),
    }
    console_text, output_text = console.decode(errors="replace"), output.decode(errors="replace")
    if not problem and KERNEL_WARNING.search(console_text):
        problem = "has a kernel warning"
    if not problem and ".status" not in files:
        problem = "stopped before its script finished"
    if problem:
        parts = [f"the {guest.kernel} guest {problem}", console_text[-6000:], output_text[-3000:]]
        parts.append(_keep(guest.kernel, logs, files))
        raise BrokenGuest("\n".join(part.strip() for part in parts if part.strip()))
    return Result(int(files.pop(".status")), output_text, files, logs, wall_s)
