"""Runs a real Kubernetes control plane on this machine's loopback address."""

import contextlib
import json
import os
import socket
import subprocess
import time

from guest.servers import from_conda_forge

PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
PROGRAMS = ["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubectl", "etcd"]
# Each user has a context of the same name. Only admin has any rights at the start.
USERS = ["admin", "alice", "bob", "carol", "dave", "erin"]
# Nothing here reacts to a node that is slow to report, as an emulated node is.
CONTROLLERS = """
    deployment replicaset daemonset statefulset job ttl-after-finished garbagecollector namespace
    serviceaccount resourcequota root-ca-cert-publisher clusterrole-aggregation
""".split()
TIMEOUT_S = 120


def programs():
    return from_conda_forge(PACKAGES, PROGRAMS) / "bin"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kubeconfig(server):
    cluster = {"server": server, "insecure-skip-tls-verify": True}
    return json.dumps({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "admin",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": user, "user": {"token": f"{user}-token"}} for user in USERS],
        "contexts": [{"name": one, "context": {"cluster": "test", "user": one}} for one in USERS],
    })


def wait_until(condition, what, timeout_s=TIMEOUT_S):
    """Returns the condition's first true result. `what` returns the message for a timeout."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, what()
        time.sleep(1)
    return result


@contextlib.contextmanager
def _running(command, log):
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            yield
        finally:
            process.kill()


class Shell:
    """Calling a Shell runs a command, in which kubectl talks to the server as admin."""

    def __init__(self, folder):
        self.port = free_port()
        (folder / "config").write_text(kubeconfig(f"https://127.0.0.1:{self.port}"))
        self.environment = os.environ | {
            "PATH": f"{programs()}:{os.environ['PATH']}",
            "KUBECONFIG": str(folder / "config"),
            "HOME": str(folder),
            "NO_PROXY": "127.0.0.1",
        }

    def __call__(self, command, stdin=""):
        return subprocess.run(
            command, shell=True, env=self.environment, input=stdin, capture_output=True, text=True
        )


@contextlib.contextmanager
def api_server(folder, with_controllers=False):
    """Yields a Shell. Without the controllers, objects are stored and nothing acts on them."""
    shell, tools = Shell(folder), programs()
    client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens").write_text("".join(
        f"{user}-token,{user},{user},{'system:masters' if user == 'admin' else 'staff'}\n"
        for user in USERS
    ))
    subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)
    etcd = [
        tools / "etcd", "--data-dir", folder / "etcd", "--listen-peer-urls", peer,
        "--listen-client-urls", client, "--advertise-client-urls", client,
    ]
    unused = "TaintNodesByCondition" if with_controllers else "ServiceAccount"
    server = [
        tools / "kube-apiserver", f"--etcd-servers={client}", f"--cert-dir={folder}",
        "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={shell.port}",
        "--endpoint-reconciler-type=none", f"--token-auth-file={folder}/tokens",
        f"--service-account-key-file={folder}/key", "--service-account-issuer=https://test",
        f"--service-account-signing-key-file={folder}/key", "--authorization-mode=RBAC",
        "--kubelet-preferred-address-types=Hostname", f"--disable-admission-plugins={unused}",
    ]
    as_client = [f"--kubeconfig={folder}/config", "--leader-elect=false", "--secure-port=0"]
    manager = [
        tools / "kube-controller-manager", *as_client, f"--controllers={','.join(CONTROLLERS)}",
        f"--root-ca-file={folder}/apiserver.crt",
    ]
    with contextlib.ExitStack() as stack:
        stack.enter_context(_running(etcd, folder / "etcd.log"))
        stack.enter_context(_running(server, folder / "server.log"))
        wait_until(
            lambda: shell("kubectl get --raw /readyz").returncode == 0,
            lambda: (folder / "server.log").read_text()[-3000:],
        )
        if with_controllers:
            stack.enter_context(_running(manager, folder / "manager.log"))
            scheduler = [tools / "kube-scheduler", *as_client]
            stack.enter_context(_running(scheduler, folder / "scheduler.log"))
        yield shell
