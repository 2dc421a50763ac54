"""Runs a real Kubernetes API server on this machine's loopback address, with no node."""

import contextlib
import os
import socket
import subprocess
import time

from guest.servers import from_conda_forge

PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
TIMEOUT_S = 120


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def _running(command, log):
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def api_server(folder):
    """Yields a function that runs a shell command, in which kubectl talks to the server."""
    programs = from_conda_forge(PACKAGES, ["kube-apiserver", "kubectl", "etcd"]) / "bin"
    client, peer = (f"http://127.0.0.1:{_free_port()}" for _ in range(2))
    port = _free_port()
    (folder / "tokens").write_text("secret,admin,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)
    environment = os.environ | {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "KUBECONFIG": str(folder / "config"),
        "HOME": str(folder),
        "NO_PROXY": "127.0.0.1",
    }

    def shell(command, stdin=""):
        return subprocess.run(
            command, shell=True, env=environment, input=stdin, capture_output=True, text=True
        )

    shell(
        f"kubectl config set-cluster test --server https://127.0.0.1:{port}"
        " --insecure-skip-tls-verify && kubectl config set-credentials admin --token secret"
        " && kubectl config set-context test --cluster test --user admin"
        " && kubectl config use-context test"
    ).check_returncode()
    etcd = [
        programs / "etcd", "--data-dir", folder / "etcd", "--listen-peer-urls", peer,
        "--listen-client-urls", client, "--advertise-client-urls", client,
    ]
    server = [
        programs / "kube-apiserver", f"--etcd-servers={client}", f"--cert-dir={folder}",
        "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}",
        "--endpoint-reconciler-type=none", f"--token-auth-file={folder}/tokens",
        f"--service-account-key-file={folder}/key", "--service-account-issuer=https://test",
        f"--service-account-signing-key-file={folder}/key",
        "--disable-admission-plugins=ServiceAccount",
    ]
    with _running(etcd, folder / "etcd.log"), _running(server, folder / "server.log"):
        deadline = time.monotonic() + TIMEOUT_S
        while shell("kubectl get --raw /readyz").returncode != 0:
            assert time.monotonic() < deadline, (folder / "server.log").read_text()[-3000:]
            time.sleep(1)
        yield shell
