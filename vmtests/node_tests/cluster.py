"""Runs a real cluster: the control plane on this machine, and a kubelet in each of two guests."""

import contextlib
import functools
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api_server import api_server, free_port, kubeconfig, wait_until
from guest import network, node, prometheus, stacks
from guest.runner import Guest, run
from real_node import SOFTWARE

JOIN = (Path(__file__).parent / "join.sh").read_text()
# Each node has a kernel and a version of cgroups.
NODES = {"node-a": ("6.12", 2), "node-b": ("5.10", 1)}
STOCK_IMAGE = "busybox:1.37"
START_TIMEOUT_S = 600


class Node:
    def __init__(self, name, number, server_port, images):
        self.name, self.kubelet_port, self.shell_port = name, free_port(), free_port()
        ports = (self.kubelet_port, self.shell_port)
        forwards = ",".join(f"hostfwd=tcp:127.0.0.1:{port}-:{port}" for port in ports)
        kernel, cgroup = NODES[name]
        drivers = functools.partial(network.drivers, kernel)
        self.guest = Guest(
            kernel, cgroup=cgroup, parallel=True, memory_mib=2560, disk=node.disk, timeout_s=7200,
            programs=(node.kubelet, drivers, prometheus.server, stacks.static_split, *images),
            kernel_arguments="net.ifnames=0",
            qemu_arguments=(
                *("-netdev", f"user,id=net,{forwards}"),
                *("-device", "virtio-net-pci,netdev=net,romfile="),
            ),
        )
        archives = " ".join(f"/usr/local/bin/{image.name}" for image in images)
        self.script = SOFTWARE + JOIN + f"""
start_network {number}
echo '{kubeconfig(f"https://10.0.2.2:{server_port}")}' >/etc/kubernetes/config
make_busybox_image {STOCK_IMAGE}
join_cluster {name} {self.kubelet_port} /tmp/stock.tar {archives}
take_commands {self.shell_port}
"""

    def manifest(self):
        addresses = [("InternalIP", "10.0.2.15"), ("Hostname", "127.0.0.1")]
        return {
            "apiVersion": "v1", "kind": "Node",
            "metadata": {"name": self.name, "labels": {"kubernetes.io/hostname": self.name}},
            "status": {"addresses": [{"type": kind, "address": at} for kind, at in addresses]},
        }

    def shell(self, script):
        """Runs a script on the node as root, and returns its output."""
        with socket.create_connection(("127.0.0.1", self.shell_port), timeout=300) as connection:
            connection.sendall(f"(\n{script}\n) </dev/null 2>&1; exit\n".encode())
            return connection.makefile().read()


class Cluster:
    def __init__(self, shell, nodes):
        self.shell, self.nodes = shell, nodes

    def run(self, command, stdin=""):
        done = self.shell(command, stdin)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def get(self, what):
        return json.loads(self.run(f"kubectl get {what} -o json"))

    def apply(self, *objects):
        self.run("kubectl apply -f -", "\n".join(map(json.dumps, objects)))

    def add_namespace(self, name, level="privileged"):
        labels = {"pod-security.kubernetes.io/enforce": level}
        metadata = {"name": name, "labels": labels}
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        self.run(f"kubectl wait -n {name} --for=create serviceaccount/default")


@contextlib.contextmanager
def _booted(nodes):
    """Yields a function that raises the error of a guest that has ended."""
    cancel = threading.Event()
    with ThreadPoolExecutor(len(nodes)) as pool:
        boots = [pool.submit(run, one.guest, one.script, None, cancel) for one in nodes]

        def check():
            for boot in filter(lambda boot: boot.done(), boots):
                raise AssertionError(f"a node has stopped:\n{boot.result().output}")

        try:
            yield check
            check()
            for one in nodes:
                one.shell("touch /tmp/stop")
            # This raises an error if a kernel has logged a warning.
            for boot in boots:
                boot.result(timeout=120)
        finally:
            cancel.set()


@contextlib.contextmanager
def real_cluster(folder, images):
    """Yields a Cluster whose nodes are ready. They have the images of those archives too."""
    with api_server(folder, with_controllers=True) as shell:
        nodes = [Node(name, number, shell.port, images) for number, name in enumerate(NODES)]
        cluster = Cluster(shell, {one.name: one for one in nodes})
        cluster.run("kubectl create -f -", "\n".join(json.dumps(one.manifest()) for one in nodes))
        with _booted(nodes) as check:
            ready = "kubectl wait --for=condition=Ready --timeout=0 nodes --all"
            wait_until(
                lambda: check() or shell(ready).returncode == 0,
                lambda: shell("kubectl describe nodes").stdout,
                START_TIMEOUT_S,
            )
            yield cluster
