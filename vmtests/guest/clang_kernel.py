"""Builds a small Linux 6.12 with clang and ThinLTO, which inline other functions than GCC does.

No package has such a kernel, although Talos and others ship one. A build takes about ten minutes of
one core.
"""

import os
import shutil
import sys
import tempfile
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


def _build(folder: Path) -> None:
    run_tool(Path(__file__).parents[2] / "scripts/setup", "clang-kernel")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        unpack(scratch, "trixie", [SOURCE])
        run_tool("tar", "-xf", scratch / f"usr/src/{SOURCE}.tar.xz", folder=scratch)
        source = scratch / SOURCE
        print("Building a kernel with clang, which takes about ten minutes", file=sys.stderr)

        def make(target: str) -> None:
            run_tool("make", "LLVM=-19", f"-j{os.cpu_count()}", target, folder=source)

        make("tinyconfig")
        changes = [("-d", option) for option in OFF] + [("-e", option) for option in ON]
        run_tool("scripts/config", *(word for change in changes for word in change), folder=source)
        run_tool("scripts/config", "--set-val", "NR_CPUS", str(MAX_CPUS), folder=source)
        make("olddefconfig")
        chosen = (source / ".config").read_text().splitlines()
        if missing := [option for option in ON if f"CONFIG_{option}=y" not in chosen]:
            raise Unavailable(f"the kernel's configuration did not take {', '.join(missing)}")
        make("bzImage")
        shutil.copy(source / "arch/x86/boot/bzImage", folder / "image")


def clang_kernel() -> Path:
    return cached(f"linux-clang-{digest([SOURCE, str(MAX_CPUS), *ON, *OFF])}", _build) / "image"
