"""Installs the kubectl plugin from its archive, and runs it as a user of the real cluster would."""

import contextlib
import functools
import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

from api_server import programs, wait_until
from boots import not_tested
from cluster import NODES, STOCK_IMAGE, real_cluster
from guest.debian import Unavailable
from mac_tools import install_mac_tools

ROOT = Path(__file__).resolve().parents[2]
# An emulated node needs far longer than a real one to start a pod.
PATIENCE = "--pod-running-timeout 5m"
TIMEOUT_S = 400
QUOTA_US, PERIOD_US = 5_000, 100_000


@functools.cache
def packages():
    return subprocess.check_output([ROOT / "scripts/package", "all"], text=True).split()


def package(start, end):
    paths = [ROOT / path for path in packages()]
    [path] = [path for path in paths if path.name.startswith(start) and path.name.endswith(end)]
    return path


def container(name, script, cpu=None):
    # The shell is the container's first process, so it ignores SIGTERM.
    fields = {"name": name, "image": STOCK_IMAGE, "command": ["sh", "-c", script]}
    return fields | ({"resources": {"limits": {"cpu": cpu}}} if cpu else {})


def pod(name, node, *containers, **metadata):
    spec = {"nodeName": node, "terminationGracePeriodSeconds": 1, "containers": containers}
    metadata |= {"name": name, "namespace": "shop"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def checkout():
    """Returns a Deployment with one pod on each node. Its container `app` spins under a limit."""
    labels = {"app": "checkout"}
    apart = {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}
    spec = {
        "affinity": {
            "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]},
        },
        "containers": [
            container("app", "while :; do :; done", f"{1000 * QUOTA_US // PERIOD_US}m"),
            container("proxy", "sleep 1d", "300m"),
        ],
    }
    selector = {
        "matchLabels": labels,
        "matchExpressions": [
            {"key": "tier", "operator": "NotIn", "values": ["canary", "test"]},
            {"key": "app", "operator": "Exists"},
        ],
    }
    return {
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "checkout", "namespace": "shop"},
        "spec": {
            "replicas": len(NODES), "selector": selector,
            "template": {"metadata": {"labels": labels}, "spec": spec},
        },
    }


class Run:
    """A Run is one call of the plugin, in a process group of its own as in a terminal."""

    def __init__(self, command, folder, environment):
        self._files = [folder / "stdout", folder / "stderr"]
        with self._files[0].open("wb") as out, self._files[1].open("wb") as err:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out,
                stderr=err, start_new_session=True,
                # The tests may have been started in the background, where Ctrl-C is ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def out(self):
        return self._files[0].read_text()

    @property
    def err(self):
        return self._files[1].read_text()

    def json(self):
        return json.loads(self.out)

    def wait_for(self, text):
        has_ended = lambda: self.process.poll() is not None  # noqa: E731
        wait_until(lambda: text in self.err or has_ended(), lambda: self.err, TIMEOUT_S)
        assert text in self.err, self.err

    def signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def finish(self, status=0):
        assert self.process.wait(TIMEOUT_S) == status, self.err
        return self


class Laptop:
    """The plugin's PATH has only kubectl and the tools that macOS has too."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.path = cluster, folder, folder / "path"
        self.home, self.temporary = folder / "the plugin", folder / "temporary files"
        for one in (self.path, self.home, self.temporary):
            one.mkdir()
        archive = package("kubectl-throttlescope", ".tar.gz")
        subprocess.run(["tar", "-x", "-f", archive, "-C", self.home], check=True)
        (self.path / "kubectl-throttlescope").symlink_to("../the plugin/kubectl-throttlescope")
        (self.path / "kubectl").symlink_to(programs() / "kubectl")
        install_mac_tools(self.path)
        self.environment = cluster.shell.environment | {
            "PATH": str(self.path), "TMPDIR": str(self.temporary), "TZ": "UTC",
        }
        self.runs = []

    def start(self, arguments, shell=None, **environment):
        """With `shell`, that shell runs the plugin instead of /bin/sh."""
        program = [*shell, self.path / "kubectl-throttlescope"] if shell else [
            self.path / "kubectl", "throttlescope"
        ]
        command = [*program, *shlex.split(PATIENCE), *shlex.split(arguments)]
        self.runs.append(Run(command, self.folder, self.environment | environment))
        return self.runs[-1]

    def run(self, arguments, status=0, **settings):
        """Runs the plugin to its end, and checks that it has left nothing behind."""
        return self.finish(self.start(arguments, **settings), status)

    def finish(self, run, status=0):
        run.finish(status)
        assert self.tracer_objects() == []
        assert list(self.temporary.glob("kubectl-*")) == []
        return run

    def tracer_objects(self, kinds="pods,jobs"):
        label = "app.kubernetes.io/name=kubectl-throttlescope"
        return self.cluster.get(f"{kinds} -A -l {label}")["items"]

    def pod_on(self, node, label="app=checkout", namespace="shop"):
        pods = self.cluster.get(f"pods -n {namespace} -l {label}")["items"]
        [name] = [one["metadata"]["name"] for one in pods if one["spec"]["nodeName"] == node]
        return name

    def wait_until_running(self, name):
        self.cluster.run(f"kubectl wait -n shop --for=condition=Ready --timeout=5m pod/{name}")


@contextlib.contextmanager
def laptop_and_cluster(folder, with_image=False):
    """Yields a Laptop, whose cluster runs the Deployment shop/checkout."""
    images = [package("throttlescope", "image.tar")] if with_image else []
    with contextlib.ExitStack() as stack:
        try:
            cluster = stack.enter_context(real_cluster(folder, images))
        except Unavailable as error:
            not_tested("a cluster", error)
        cluster.add_namespace("shop")
        cluster.apply(checkout())
        cluster.run("kubectl rollout status -n shop deploy/checkout --timeout=5m")
        laptop = Laptop(cluster, folder)
        stack.callback(lambda: [run.signal(signal.SIGKILL) for run in laptop.runs])
        yield laptop


def assert_shows_the_spinner(group, seconds):
    """A thread that always wants a CPU gets its quota, and waits for the rest of the time."""
    assert (group["quota_us"], group["period_us"]) == (QUOTA_US, PERIOD_US)
    assert abs(group["periods"] - seconds * 1_000_000 / PERIOD_US) <= 2
    assert group["stalled_share"] > 0.5
