"""Makes a Debian 13 system in the cache, and runs commands in it.

Without root, this needs user namespaces, and a range for the user in /etc/subuid and /etc/subgid.
As a program, this module runs its arguments there, in the repository's folder.
"""

import os
import sys
import tempfile
from pathlib import Path

from .cache import cache_root, cached, digest
from .debian import KEYRING, Unavailable, mirror, run_tool

REPOSITORY = Path(__file__).resolve().parents[2]
SETUP = REPOSITORY / "scripts/setup"
PURPOSES = ["build", "unit-tests"]


def root() -> Path:
    """Returns a minimal system, to which its own run of scripts/setup has added the compilers."""
    def make(folder: Path) -> None:
        print("Fetching Debian 13", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            # Without root, the files of a folder would belong to subordinate users, and could not
            # be deleted. The files that come out of an archive belong to the caller.
            archive = Path(scratch) / "root.tar"
            run_tool(
                "mmdebstrap", "--variant=apt", f"--keyring={KEYRING}",
                f"--customize-hook=upload '{SETUP}' /setup",
                f'--customize-hook=chroot "$1" bash /setup {" ".join(PURPOSES)}',
                "trixie", archive, mirror(),
            )
            run_tool("tar", "-xf", archive, "--no-same-owner", "--exclude=./dev/*", folder=folder)

    return cached(f"debian-13-{digest(run_tool(SETUP, '--list', *PURPOSES).split())}", make)


def command_in_root(command: list[str]) -> list[str]:
    """Returns a command line for which only the repository and the cache can be written."""
    system = root()
    # In a PID namespace, the compilers end when the command is killed.
    arguments = ["bwrap", "--unshare-pid", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for name in ("usr", "etc", "var"):
        arguments += ["--ro-bind", str(system / name), f"/{name}"]
    # A unit test describes this machine, which includes counting its CPUs.
    arguments += ["--ro-bind", "/sys/devices/system/cpu", "/sys/devices/system/cpu"]
    for name in ("bin", "sbin", "lib", "lib64"):
        arguments += ["--symlink", f"usr/{name}", f"/{name}"]
    for folder in (REPOSITORY, cache_root()):
        arguments += ["--bind", str(folder), str(folder)]
    arguments += ["--die-with-parent", "--clearenv", "--setenv", "PATH", "/usr/bin:/usr/sbin"]
    arguments += ["--setenv", "THROTTLESCOPE_CACHE", str(cache_root())]
    return [*arguments, "--chdir", str(REPOSITORY), *command]


if __name__ == "__main__":
    try:
        os.execvp("bwrap", command_in_root(sys.argv[1:]))
    except Unavailable as error:
        sys.exit(f"Debian 13 could not be fetched: {error}")
