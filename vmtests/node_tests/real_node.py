"""Describes boots of the node that has systemd and container runtimes."""

from pathlib import Path

from boots import boot
from guest import node

SOFTWARE = (Path(__file__).parent / "software.sh").read_text()


def node_boot(kernel, script, label, with_kubelet=False, cpus=2, programs=(), **settings):
    programs += (node.kubelet,) if with_kubelet else ()
    return boot(kernel, SOFTWARE + script, label=label, disk=node.disk, programs=programs,
                cpus=cpus, parallel=True, memory_mib=2048, **settings)
