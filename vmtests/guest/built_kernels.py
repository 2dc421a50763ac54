"""Builds small kernels from Debian's source of Linux 6.12, in configurations that no package has.

A build takes about ten minutes of one core.
"""

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .cache import cached, digest
from .debian import Unavailable, run_tool, unpack

SOURCE = "linux-source-6.12"
MAX_CPUS = 64
# These are added to tinyconfig, and the second list is taken away.
ON = """
64BIT SMP ACPI PCI PRINTK BUG TTY SERIAL_8250 SERIAL_8250_CONSOLE BLK_DEV_INITRD KERNEL_GZIP
BINFMT_ELF BINFMT_SCRIPT PROC_FS PROC_SYSCTL SYSFS DEVTMPFS SHMEM TMPFS UNIX98_PTYS MULTIUSER FUTEX
EPOLL SIGNALFD TIMERFD EVENTFD POSIX_TIMERS FILE_LOCKING FHANDLE ADVISE_SYSCALLS NAMESPACES PID_NS
NET UNIX INET HIGH_RES_TIMERS NO_HZ_IDLE HZ_1000
CGROUPS CGROUP_SCHED FAIR_GROUP_SCHED CFS_BANDWIDTH CGROUP_CPUACCT SCHEDSTATS
BPF_SYSCALL BPF_JIT BPF_EVENTS MODULES KALLSYMS KPROBES KPROBE_EVENTS PERF_EVENTS FTRACE
FUNCTION_TRACER DYNAMIC_FTRACE UNWINDER_ORC DEBUG_KERNEL DEBUG_INFO_DWARF4 DEBUG_INFO_BTF
CC_OPTIMIZE_FOR_PERFORMANCE LTO_CLANG_THIN
""".split()
OFF = """
CC_OPTIMIZE_FOR_SIZE LTO_NONE HZ_250 HZ_PERIODIC KERNEL_XZ DEBUG_INFO_NONE UNWINDER_GUESS SLUB_TINY
IPV6 WIRELESS ETHTOOL_NETLINK INET_DIAG
""".split()


@dataclass(frozen=True)
class Recipe:
    compiler: str
    on: list[str]
    off: list[str]

    def image(self) -> Path:
        name = f"linux-{self.compiler}-{digest([SOURCE, str(MAX_CPUS), *self.on, *self.off])}"
        return cached(name, self._build) / "image"

    def _build(self, folder: Path) -> None:
        run_tool(Path(__file__).parents[2] / "scripts/setup", "clang-kernel")
        toolchain = ["LLVM=-19"] if self.compiler == "clang" else []
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            unpack(scratch, "trixie", [SOURCE])
            run_tool("tar", "-xf", scratch / f"usr/src/{SOURCE}.tar.xz", folder=scratch)
            source = scratch / SOURCE
            print(f"Building a kernel with {self.compiler}, in about ten minutes", file=sys.stderr)

            def make(target: str) -> None:
                run_tool("make", *toolchain, f"-j{os.cpu_count()}", target, folder=source)

            make("tinyconfig")
            changes = [("-d", option) for option in self.off] + [("-e", each) for each in self.on]
            words = [word for change in changes for word in change]
            run_tool("scripts/config", *words, "--set-val", "NR_CPUS", str(MAX_CPUS), folder=source)
            make("olddefconfig")
            chosen = (source / ".config").read_text().splitlines()
            if missing := [option for option in self.on if f"CONFIG_{option}=y" not in chosen]:
                raise Unavailable(f"the kernel's configuration did not take {', '.join(missing)}")
            make("bzImage")
            shutil.copy(source / "arch/x86/boot/bzImage", folder / "image")


# Clang with ThinLTO inlines other functions than GCC does. Talos and others ship such a kernel.
CLANG = "6.12-clang"
# This kernel has the longest tick. Without SCHEDSTATS, it also lacks CONFIG_SCHED_INFO.
HZ_100 = "6.12-hz100"
RECIPES = {
    CLANG: Recipe("clang", ON, OFF),
    HZ_100: Recipe(
        "gcc",
        [option for option in ON if option not in ("HZ_1000", "LTO_CLANG_THIN", "SCHEDSTATS")]
        + ["HZ_100"],
        [option for option in OFF if option != "LTO_NONE"],
    ),
}
