"""A copy of a node's files, for --host-root."""

import hashlib


class FakeNode:
    def __init__(self, root, kernel="6.1.0", cpus=4):
        self.root = root
        self.write("sys/fs/cgroup/cgroup.controllers", "cpu memory")
        self.write("sys/devices/system/cpu/online", f"0-{cpus - 1}")
        self.write("proc/sys/kernel/osrelease", kernel)
        self.write("etc/hostname", "node-7")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(f"{text}\n")

    def cgroup(self, path, quota="max", weight=100):
        counters = "usage_usec 0\nnr_periods 0\nnr_throttled 0\nthrottled_usec 0"
        for name, text in (("max", f"{quota} 100000"), ("weight", weight), ("stat", counters)):
            self.write(f"sys/fs/cgroup/{path}/cpu.{name}", text)

    def pod(self, name, quota, weight, qos="burstable", **containers):
        """Each container is its quota and its weight."""
        uid = hashlib.sha256(name.encode()).hexdigest()[:24] + "-0-0-0-0-0-0"
        path = f"kubepods/{qos}/pod{uid}"
        self.cgroup(path, quota, weight)
        self.cgroup(f"{path}/{'0' * 64}", weight=1)
        self.write(f"var/log/pods/shop_{name}_{uid}/log", "")
        for container, values in containers.items():
            digits = hashlib.sha256(f"{name}/{container}".encode()).hexdigest()
            self.cgroup(f"{path}/{digits}", *values)
            self.write(f"var/log/containers/{name}_shop_{container}-{digits}.log", "")
