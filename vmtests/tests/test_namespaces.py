"""Runs the tracer in a container, whose namespaces hide the node's paths and shift its clock."""

import shutil
from pathlib import Path

import pytest
from boots import MS, boot, on

SCRIPT = r"""
make_group box
make_group box/tracer
make_group box/tracer/self
make_group box/tracer/app 20000
make_group outside 20000
work box/tracer/app --duration 1h &
work outside --duration 1h &
sleep 0.2
# The process's cgroup becomes the namespace's root. On v2, only a leaf can hold a process.
contained() {
    sh -c "echo 0 >$CG/$1/cgroup.procs; exec /bin/unshare -C -m sh -c '$2'"
}
options=$([ $CGROUP = 1 ] && echo "cgroup -o cpu,cpuacct" || echo cgroup2)
own_mount="umount $CG; mount -t $options none $CG"
trace="throttlescope --json --duration 300ms"
attempt own_root contained box/tracer/app "$own_mount; $trace --cgroup /"
attempt true_path contained box/tracer/app "$own_mount; $trace --cgroup /box/tracer/app"
attempt host_path contained box/tracer/self "$trace --cgroup outside"
attempt host_pid contained box/tracer/self "$trace --pid $(cat $CG/outside/cgroup.procs)"
attempt shifted /bin/unshare -T --monotonic 5000 -f \
    throttlescope --json --duration 1s --cgroup outside
"""

UNSHARE = (Path(shutil.which("unshare") or "/usr/bin/unshare"),)
BOOTS = [
    boot("5.10", SCRIPT, cgroup=1, shift=1, programs=UNSHARE),
    boot("6.12", SCRIPT, shift=1, programs=UNSHARE),
]


@on(BOOTS)
@pytest.mark.parametrize(
    "name, path",
    [
        ("own_root", "/box/tracer/app"),
        ("true_path", "/box/tracer/app"),
        ("host_path", "/outside"),
        ("host_pid", "/outside"),
    ],
)
def test_paths_are_the_nodes_own_in_a_cgroup_namespace(guest, name, path):
    assert guest.status(name) == 0, guest.text(f"{name}.err")
    assert guest.paths(name) == {path}


@on(BOOTS)
def test_a_time_namespace_changes_nothing(guest):
    assert guest.summary("shifted")["start_ns"] < 5000_000 * MS
    assert guest.group("outside", "shifted")["periods"] == 10
