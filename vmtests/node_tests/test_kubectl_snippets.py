"""Gives each kubectl command of a report to a real API server, and reads back what it changed.

The trace comes from cgroups and log files that are laid out as a kubelet lays them out.
"""

import hashlib
import json
from dataclasses import dataclass

import pytest
from api_server import api_server
from boots import boot, not_tested, on
from guest.debian import Unavailable
from loads import on_host

BURSTY = "--pattern even --threads 2 --clump 2 --work 30ms --every 400ms --duration 4s"


@dataclass(frozen=True)
class Pod:
    name: str
    controller: str | None  # The tool cannot know the kind of every controller.
    is_guaranteed: bool = False
    own_limit: int | None = None
    starts: bool = False

    def spec(self):
        def resources(millicores):
            limits = {"cpu": f"{millicores}m", "memory": "64Mi"}
            return {"limits": limits, "requests": limits if self.is_guaranteed else {"cpu": "50m"}}

        containers = [
            {"name": name, "image": "none", "resources": resources(millicores)}
            for name, millicores in (("app", 300), ("proxy", 100))
        ]
        own = {"resources": {"limits": {"cpu": f"{self.own_limit}m"}}} if self.own_limit else {}
        return {"containers": containers, **own}

    def manifests(self):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": self.name}}
        if self.controller is None:
            return [pod | {"spec": self.spec()}]
        kind, name = self.controller.split("/")
        template = {"metadata": {"labels": {"app": name}}, "spec": self.spec()}
        version = "apps/v1"
        spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
        if kind == "CronJob":
            template["spec"]["restartPolicy"] = "Never"
            job = {"spec": {"template": template}}
            version, spec = "batch/v1", {"schedule": "@daily", "jobTemplate": job}
        controller = {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        return [pod | {"spec": self.spec()}, controller]

    def script(self):
        digits = hashlib.sha256(self.name.encode()).hexdigest()
        uid = "-".join(digits[start:end] for start, end in UID_PARTS)
        pod = f"kubepods/{'' if self.is_guaranteed else 'burstable/'}pod{uid}"
        lines = [f"make_group {pod} {100 * (self.own_limit or 400)}"]
        lines.append(f"mkdir -p /var/log/pods/shop_{self.name}_{uid}")
        for name, quota, start in (("app", 30_000, "a"), ("proxy", 10_000, "b")):
            container = start + digits[1:]
            lines.append(f"touch /var/log/containers/{self.name}_shop_{name}-{container}.log")
            lines.append(f"make_group {pod}/{container} {quota}")
        app = f"{pod}/a{digits[1:]}"
        if not self.starts:
            return "\n".join([*lines, f"work {app} {BURSTY} >/dev/null\n"])
        idle = "--pattern sleepy --work 50us --every 200ms --duration 4s"
        runs = [f"work {app} --duration 2s >/dev/null", f"work {app} {idle} >/dev/null\n"]
        return "\n".join(lines + runs)


UID_PARTS = [(0, 8), (8, 12), (12, 16), (16, 20), (20, 32)]
PODS = [
    Pod("web-5d8f7c9b4-x2k9q", "Deployment/web"),
    Pod("db-0", "StatefulSet/db", is_guaranteed=True),
    Pod("backup-29384756-q7x4z", "CronJob/backup"),
    Pod("agent-w9z2c", None, is_guaranteed=True),
    Pod("shared-6b7c8d9f5-k4m2p", "Deployment/shared", own_limit=350),
    Pod("java-7f9c6d5b8-z8v4n", "Deployment/java", starts=True),
]
SCRIPT = (
    "mkdir -p /var/log/containers\nmake_group kubepods\nmake_group kubepods/burstable\n"
    "start_tracer tracer record -o pods.trace\n"
    + "".join(pod.script() for pod in PODS)
    + "stop_tracers tracer"
)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    try:
        with api_server(tmp_path_factory.mktemp("api-server")) as run:
            run("kubectl create namespace shop").check_returncode()
            yield run
    except Unavailable as error:
        not_tested("an API server", error)


def millicores(resources):
    cpu = resources.get("limits", {}).get("cpu")
    return cpu and (int(cpu[:-1]) if cpu.endswith("m") else 1000 * int(cpu))


@on([boot("6.12", SCRIPT, label="pods", cpus=2, refill_phase_us=None)])
@pytest.mark.parametrize("pod", PODS, ids=lambda pod: pod.name)
def test_each_command_is_accepted_and_sets_the_recommended_limit(guest, shell, pod):
    groups = json.loads(on_host(guest, "report", "pods.trace", "--json").stdout)["groups"]
    [found] = [one["recommendation"] for one in groups if one["name"] == f"shop/{pod.name}/app"]
    assert found["action"] == ("raise_startup_limit" if pod.starts else "raise_limit")
    lasting = {"kubectl"} if pod.controller and not pod.starts else set()
    at_once = set() if pod.own_limit else {"kubectl_resize"}
    assert found["paste"].keys() & {"kubectl", "kubectl_resize"} == lasting | at_once

    manifests = json.dumps({"apiVersion": "v1", "kind": "List", "items": pod.manifests()})
    for choice in (found, *found["alternatives"]):
        for key in choice["paste"].keys() & {"kubectl", "kubectl_resize"}:
            created = shell("kubectl -n shop replace --force -f -", manifests)
            assert created.returncode == 0, created.stderr
            done = shell(choice["paste"][key])
            assert done.returncode == 0, (choice["paste"][key], done.stderr)

            target = pod.controller if key == "kubectl" else f"pod/{pod.name}"
            spec = json.loads(shell(f"kubectl -n shop get {target} -o json").stdout)["spec"]
            for inner in ("jobTemplate", "template"):
                spec = spec[inner]["spec"] if inner in spec else spec
            app, proxy = (container["resources"] for container in spec["containers"])
            assert (millicores(app), millicores(proxy)) == (choice["limit_millicores"], 100)
            assert app["limits"]["memory"] == "64Mi"
            if pod.is_guaranteed and choice["limit_millicores"]:
                assert app["requests"] == app["limits"]
            if pod.own_limit:
                raised = choice["limit_millicores"] and choice["limit_millicores"] + 50
                assert millicores(spec["resources"]) == raised
