"""Gives the patches of `rightsize` to a real API server, and reads back what they changed."""

import json

import pytest
from api_server import api_server
from boots import not_tested
from fleet.containers import HOUR, START, Container, Load, load_hours
from fleet.server import running
from guest.debian import Unavailable
from product import json_lines, throttlescope

QUIET, BURSTY = Load(0.1, 0.4), Load(0.4, 2)
MEMORY = {"memory": "64Mi"}
# Each has a kind, its pod's name, and containers with a load, a CPU request and a limit in cores.
WORKLOADS = {
    "shop/web": (
        "Deployment",
        "5d8f7c9b4-x2k9q",
        {"app": (BURSTY, 0.5, 0.6), "proxy": (QUIET, 1, 4)},
    ),
    "shop/db": ("StatefulSet", "0", {"app": (BURSTY, 0.6, 0.6)}),
    "shop/backup": ("CronJob", "29384756-q7x4z", {"app": (QUIET, 2, 4)}),
    "shop/agent": ("DaemonSet", "w9z2c", {"app": (QUIET, 1, None), "sidecar": (BURSTY, 0.1, 0.5)}),
    "shop/no-request": ("Deployment", "5d8f7c9b4-x2k9q", {"app": (BURSTY, None, 0.5)}),
    "staging/web": ("Deployment", "5d8f7c9b4-x2k9q", {"app": (QUIET, 1, 4)}),
}
GUARANTEED = "shop/db"


def manifest(name, kind, containers):
    def container(name, request, limit):
        resources = {
            key: MEMORY | ({"cpu": str(cores)} if cores else {})
            for key, cores in (("requests", request), ("limits", limit))
        }
        more = {"restartPolicy": "Always"} if name == "sidecar" else {}
        return {"name": name, "image": "none", "resources": resources, **more}

    made = [container(one, *settings[1:]) for one, settings in containers.items()]
    pod = {
        "containers": [one for one in made if "restartPolicy" not in one],
        "initContainers": [one for one in made if "restartPolicy" in one],
    }
    template = {"metadata": {"labels": {"app": "a"}}, "spec": pod}
    version, spec = "apps/v1", {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    if kind == "CronJob":
        pod["restartPolicy"] = "Never"
        version, spec = "batch/v1", {
            "schedule": "@daily",
            "jobTemplate": {"spec": {"template": template}},
        }
    metadata = dict(zip(("namespace", "name"), name.split("/")))
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}


MANIFESTS = json.dumps(
    {
        "apiVersion": "v1",
        "kind": "List",
        "items": [
            manifest(name, kind, containers) for name, (kind, _, containers) in WORKLOADS.items()
        ],
    }
)
GET = "kubectl get deploy,sts,ds,cronjob,hpa -A -o json"


def run(shell, command, stdin=""):
    done = shell(command, stdin)
    assert done.returncode == 0, f"{command}\n{stdin}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    try:
        with api_server(tmp_path_factory.mktemp("api-server")) as shell:
            run(shell, "kubectl create namespace shop && kubectl create namespace staging")
            run(shell, "kubectl create -f -", MANIFESTS)
            run(shell, "kubectl -n shop autoscale deploy/web --max=5 --cpu-percent=80")
            yield shell
    except Unavailable as error:
        not_tested("an API server", error)


@pytest.fixture(scope="module")
def command(shell, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    (folder / "objects").write_text(run(shell, GET))
    pods = [
        Container(
            f"{name}-{pod}/{one}", name.split("/")[1], lambda hour, load=load: load,
            lambda hour, limit=limit: limit,
            settings={"qos": "Guaranteed"} if name == GUARANTEED else {},
        )
        for name, (_, pod, containers) in WORKLOADS.items()
        for one, (load, _, limit) in containers.items()
    ]
    with running(folder) as server:
        load_hours(server, pods, range(2))
        yield (
            "rightsize", "--prometheus", server.url, f"--to={START + 2 * HOUR}", "--window=2h",
            f"--workloads={folder}/objects",
        )


def settings_in(shell):
    """Returns the CPU request and the limit that each container's pods would get."""
    def millicores(resources, key):
        assert resources[key]["memory"] == "64Mi"
        cpu = resources[key].get("cpu")
        return cpu and (int(cpu[:-1]) if cpu.endswith("m") else 1000 * int(cpu))

    found = {}
    for item in json.loads(run(shell, GET.replace(",hpa", "")))["items"]:
        spec = item["spec"]
        for inner in ("jobTemplate", "template"):
            spec = spec[inner]["spec"] if inner in spec else spec
        for one in spec["containers"] + spec.get("initContainers", []):
            request, limit = (millicores(one["resources"], key) for key in ("requests", "limits"))
            name = "{namespace}/{name}/".format(**item["metadata"]) + one["name"]
            found[name] = request or limit, limit
    return found


@pytest.mark.parametrize("form", ["kubectl", "kustomize"])
def test_the_patches_are_accepted_and_set_what_was_recommended(shell, command, tmp_path, form):
    run(shell, "kubectl replace --force -f -", MANIFESTS)
    before = settings_in(shell)
    found = json_lines(*command)
    patches = throttlescope(*command, "--format", form).stdout
    if form == "kubectl":
        run(shell, "sh -e", patches)
    else:
        (tmp_path / "sizes").mkdir()
        (tmp_path / "sizes/kustomization.yaml").write_text(patches)
        (tmp_path / "all.json").write_text(MANIFESTS)
        (tmp_path / "kustomization.yaml").write_text("resources: [all.json]\ncomponents: [sizes]\n")
        run(shell, f"kubectl apply -k {tmp_path}")
    after = settings_in(shell)

    def wanted(part):
        return {
            one["name"]: (one[part]["request_millicores"], one[part]["limit_millicores"])
            for one in found
        }

    assert before == wanted("today") and after == wanted("recommendation")
    assert all(before[name] != after[name] for name in before)
    assert len(set(after[f"{GUARANTEED}/app"])) == 1


def test_the_autoscalers_target_is_worked_out_for_the_whole_pod(command):
    found = {one["name"]: one["recommendation"] for one in json_lines(*command, "--pod=shop/web")}
    after = sum(one["request_millicores"] for one in found.values())
    [effect] = found["shop/web/proxy"]["side_effects"]
    assert f"{0.8 * after:.0f}m instead of 1200m" in effect


def test_a_component_for_one_namespace_works_when_kustomize_sets_that_namespace(
    shell, command, tmp_path
):
    (tmp_path / "sizes").mkdir()
    throttlescope(*command, "-n", "staging", "-o", tmp_path / "sizes/kustomization.yaml")
    web = json.loads(MANIFESTS)["items"][-1]
    del web["metadata"]["namespace"]
    (tmp_path / "web.json").write_text(json.dumps(web))
    (tmp_path / "kustomization.yaml").write_text(
        "namespace: staging\nresources: [web.json]\ncomponents: [sizes]\n"
    )
    assert "cpu: 120m" in run(shell, f"kubectl kustomize {tmp_path}")
