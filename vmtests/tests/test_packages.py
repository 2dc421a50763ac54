"""Unpacks and runs the packages in a guest that has no other copy of throttlescope."""

import functools
import subprocess
from pathlib import Path

from boots import boot, on

ROOT = Path(__file__).resolve().parents[2]


@functools.cache
def packages():
    return subprocess.check_output([ROOT / "scripts/package"], text=True).split()


def package(ending):
    [path] = [path for path in packages() if path.endswith(ending)]
    return ROOT / path


SCRIPT = r"""
rm /bin/throttlescope
mkdir /opt
dpkg-deb -x /bin/*.deb /
tar -x -z -f /bin/*.tar.gz -C /opt
find /usr /opt -type f >files
cp /usr/share/doc/throttlescope/THIRD-PARTY-NOTICES deb.notices
cp /opt/*/share/doc/throttlescope/THIRD-PARTY-NOTICES tarball.notices
attempt deb /usr/bin/throttlescope live --json --limit 250m -- workload --duration 500ms
attempt tarball /opt/*/bin/throttlescope live --json --limit 250m -- workload --duration 500ms
"""

FILES = tuple(functools.partial(package, ending) for ending in ("amd64.deb", "amd64.tar.gz"))
BOOTS = [boot("6.1", SCRIPT, label="packages", programs=FILES)]


@on(BOOTS)
def test_the_deb_and_the_tarball_each_trace(guest):
    for name in ("deb", "tarball"):
        [group] = guest.summary(name)["groups"]
        assert guest.status(name) == 0 and group["stalls"]["count"] >= 4


@on(BOOTS)
def test_the_deb_puts_its_files_where_debian_looks(guest):
    assert set(guest.text("files").split()) >= {
        "/usr/lib/systemd/system/throttlescope.service",
        "/usr/share/man/man8/throttlescope.8",
        "/usr/share/bash-completion/completions/throttlescope",
        "/usr/share/zsh/vendor-completions/_throttlescope",
    }


@on(BOOTS)
def test_the_deb_and_the_tarball_each_have_the_notices(guest):
    for name in ("deb", "tarball"):
        assert Path("/usr/share/common-licenses/LGPL-2.1").read_text() in guest.text(
            f"{name}.notices"
        )
