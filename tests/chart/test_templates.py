"""The real Helm renders the chart. vmtests/node_tests gives the chart to a real API server."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
import yaml
from boots import not_tested
from guest import helm as helm_programs
from guest import prometheus
from guest.debian import Unavailable
from product import ROOT, throttlescope

DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "chart"
SCRAPERS = [{"namespaceSelector": {"matchLabels": {"team": "metrics"}}}]
EVERYTHING = {
    "podMonitor": {"enabled": True},
    "alerts": {"enabled": True},
    "dashboard": {"enabled": True},
    "networkPolicy": {"enabled": True, "from": SCRAPERS},
    "pluginUsers": [{"kind": "Group", "name": "on-call"}],
    "serviceAccount": {"openShiftSCC": "privileged"},
}

Object = dict[str, Any]


@pytest.fixture(params=helm_programs.VERSIONS)
def helm(request: pytest.FixtureRequest) -> Path:
    try:
        return helm_programs.program(request.param)
    except Unavailable as error:
        not_tested("Helm", error)


def run(*command: str | Path, values: Object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*command, "--values", "-"], input=json.dumps(values), capture_output=True, text=True
    )


def render(helm: Path, **values: Any) -> dict[str, Object]:
    """Returns the objects by KIND/NAME."""
    done = run(helm, "template", "any-name", CHART, values=values)
    assert (done.returncode, done.stderr) == (0, "")
    objects = filter(None, yaml.safe_load_all(done.stdout))
    return {f"{one['kind']}/{one['metadata']['name']}": one for one in objects}


def pod_and_container(helm: Path, **values: Any) -> tuple[Object, Object]:
    pod = render(helm, **values)["DaemonSet/throttlescope"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    return pod, container


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_helms_linter_has_no_warning(helm: Path, values: Object) -> None:
    done = run(helm, "lint", "--strict", CHART, values=values)
    assert done.returncode == 0, done.stdout


def test_the_generated_files_are_not_stale(helm: Path, tmp_path: Path) -> None:
    for folder in ("deploy", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    environment = os.environ | {"PATH": f"{helm.parent}:{os.environ['PATH']}"}
    subprocess.run([tmp_path / "scripts/manifests"], env=environment, check=True)
    diff = subprocess.run(["diff", "-ru", DEPLOY, tmp_path / "deploy"], capture_output=True)
    assert diff.returncode == 0, f"Run scripts/manifests.\n{diff.stdout.decode()}"


def test_the_chart_has_the_binarys_version(helm: Path) -> None:
    version = throttlescope("--version").stdout.split()[-1]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["version"] == version
    assert pod_and_container(helm)[1]["image"] == f"localhost/throttlescope:{version}"


def test_by_default_there_is_only_a_daemonset_with_two_capabilities(helm: Path) -> None:
    assert set(render(helm)) == {"DaemonSet/throttlescope", "ServiceAccount/throttlescope"}
    pod, container = pod_and_container(helm)
    security = container["securityContext"]
    assert security["capabilities"] == {"drop": ["ALL"], "add": ["BPF", "PERFMON"]}
    assert "seLinuxOptions" not in security and "hostPID" not in pod
    assert pod["automountServiceAccountToken"] is False
    assert "cpu" not in container["resources"]["limits"]


def test_the_node_is_named_without_a_file_that_some_nodes_lack(helm: Path) -> None:
    pod, container = pod_and_container(helm)
    assert {volume["hostPath"]["path"] for volume in pod["volumes"]} == {
        "/sys/fs/cgroup", "/var/log/pods", "/var/log/containers", "/var/lib/throttlescope"
    }
    source = {"fieldRef": {"fieldPath": "spec.nodeName"}}
    assert container["env"] == [{"name": "THROTTLESCOPE_NODE_NAME", "valueFrom": source}]


def test_the_plain_daemonset_can_replace_the_released_one() -> None:
    daemonset = yaml.safe_load((DEPLOY / "daemonset.yaml").read_text())
    assert daemonset["metadata"]["name"] == "throttlescope"
    assert "namespace" not in daemonset["metadata"]
    labels = {"app.kubernetes.io/name": "throttlescope"}
    assert daemonset["spec"]["selector"] == {"matchLabels": labels}
    pod = daemonset["spec"]["template"]["spec"]
    assert "serviceAccountName" not in pod and pod["containers"][0]["name"] == "throttlescope"


def test_the_binary_knows_every_option_that_the_chart_gives_it(helm: Path) -> None:
    command, *options = pod_and_container(helm, requests=True)[1]["args"]
    assert "--requests" in options and "--requests" not in pod_and_container(helm)[1]["args"]
    known = throttlescope(command, "--help").stdout.split()
    assert [option for option in options if option.split("=")[0] not in known] == []


def test_stacks_adds_the_option_and_the_rights_that_names_need(helm: Path) -> None:
    pod, container = pod_and_container(helm, stacks=True)
    assert pod["hostPID"] and "--stacks" in container["args"]
    added = container["securityContext"]["capabilities"]["add"]
    assert added == ["BPF", "PERFMON", "SYS_PTRACE", "DAC_READ_SEARCH", "SYSLOG"]


def test_runtimes_adds_the_hosts_processes_and_each_capability_once(helm: Path) -> None:
    more = ["SYS_PTRACE", "SYS_RESOURCE"]
    pod, container = pod_and_container(helm, runtimes=True, extraCapabilities=more)
    assert pod["hostPID"] is True
    assert sorted(container["securityContext"]["capabilities"]["add"]) == [
        "BPF", "DAC_READ_SEARCH", "PERFMON", "SYS_PTRACE", "SYS_RESOURCE"
    ]


@pytest.mark.parametrize(
    "text", ["true", "1e3", "a: b # c", "x\n---\nkind: Secret", "{{ .Release.Name }}", "'\"\\ é<&"]
)
def test_a_users_text_stays_text(helm: Path, text: str) -> None:
    values = EVERYTHING | {
        "image": {"pullSecrets": [text]},
        "extraArgs": [text],
        "seLinuxType": text,
        "priorityClassName": text,
        "nodeSelector": {"pool": text},
        "tolerations": [{"key": text}],
        "podAnnotations": {"note": text},
        "serviceAccount": {"name": text, "openShiftSCC": text},
        "pluginUsers": [{"kind": "User", "name": text}],
        **{key: {"enabled": True, "labels": {"team": text}} for key in ("podMonitor", "alerts")},
    }
    objects = render(helm, **values)
    assert len(objects) == len(render(helm, **EVERYTHING))
    template = objects["DaemonSet/throttlescope"]["spec"]["template"]
    pod, [container] = template["spec"], template["spec"]["containers"]
    found = [
        pod["imagePullSecrets"][0]["name"],
        container["args"][-1],
        container["securityContext"]["seLinuxOptions"]["type"],
        pod["priorityClassName"],
        pod["nodeSelector"]["pool"],
        pod["tolerations"][0]["key"],
        template["metadata"]["annotations"]["note"],
        pod["serviceAccountName"],
        objects[f"ServiceAccount/{text}"]["metadata"]["name"],
        objects["Role/throttlescope-scc"]["rules"][0]["resourceNames"][0],
        objects["RoleBinding/throttlescope-plugin"]["subjects"][0]["name"],
        objects["PodMonitor/throttlescope"]["metadata"]["labels"]["team"],
        objects["PrometheusRule/throttlescope"]["metadata"]["labels"]["team"],
    ]
    assert set(found) == {text}


def test_an_image_can_be_in_a_registry_with_a_port(helm: Path) -> None:
    image = {"repository": "registry.test:5000/tools/tracer", "tag": "1.10", "pullPolicy": "Always"}
    container = pod_and_container(helm, image=image)[1]
    assert container["image"] == "registry.test:5000/tools/tracer:1.10"
    assert container["imagePullPolicy"] == "Always"


@pytest.mark.parametrize(
    "values, named",
    [
        ({"podmonitor": {"enabled": True}}, "podmonitor"),
        ({"alerts": {"enable": True}}, "enable"),
        ({"requests": "false"}, "requests"),
        ({"requests": {"cpu": "1"}}, "requests"),
        ({"image": {"tag": 1.10}}, "tag"),
        ({"image": {"repository": "registry.test/tracer:1"}}, "repository"),
        ({"image": {"pullPolicy": "never"}}, "pullPolicy"),
        ({"extraArgs": "--requests"}, "extraArgs"),
        ({"extraCapabilities": ["CAP_SYS_ADMIN"]}, "extraCapabilities"),
        ({"resources": {"limit": {"cpu": 1}}}, "limit"),
        ({"resources": {"limits": {"memory": "512m"}}}, "memory"),
        ({"pluginUsers": [{"kind": "user", "name": "alice"}]}, "kind"),
        ({"networkPolicy": {"from": [{"podSelector": {"app": "prometheus"}}]}}, "app"),
        ({"serviceAccount": {"create": False, "openShiftSCC": "privileged"}}, "default account"),
    ],
)
def test_a_mistyped_value_is_refused_by_name(helm: Path, values: Object, named: str) -> None:
    done = run(helm, "template", CHART, values=values)
    assert done.returncode != 0 and named in done.stderr


@pytest.mark.parametrize("key", ["resources", "nodeSelector", "tolerations", "podAnnotations"])
def test_null_removes_a_default(helm: Path, key: str) -> None:
    pod, container = pod_and_container(helm, **{key: None})
    template = render(helm, **{key: None})["DaemonSet/throttlescope"]["spec"]["template"]
    found = pod | container | {"podAnnotations": template["metadata"].get("annotations")}
    assert not found.get(key)


def test_a_network_policy_with_no_peers_admits_nobody(helm: Path) -> None:
    def policy(peers: list[Object]) -> Object:
        objects = render(helm, networkPolicy={"enabled": True, "from": peers})
        return objects["NetworkPolicy/throttlescope"]["spec"]

    assert policy([])["policyTypes"] == ["Ingress"] and "ingress" not in policy([])
    [rule] = policy(SCRAPERS)["ingress"]
    assert rule == {"from": SCRAPERS, "ports": [{"port": 9779, "protocol": "TCP"}]}


def test_plugin_users_may_only_find_pods_and_exec_into_them(helm: Path) -> None:
    objects = render(helm, **EVERYTHING)
    role = objects["Role/throttlescope-plugin"]
    rights = {(*rule["resources"], verb) for rule in role["rules"] for verb in rule["verbs"]}
    assert rights == {
        ("pods", "get"), ("pods", "list"), ("pods/exec", "get"), ("pods/exec", "create")
    }
    binding = objects["RoleBinding/throttlescope-plugin"]
    assert binding["roleRef"]["name"] == role["metadata"]["name"]
    assert binding["subjects"] == EVERYTHING["pluginUsers"]


def test_grafanas_sidecar_gets_the_dashboard(helm: Path) -> None:
    config_map = render(helm, **EVERYTHING)["ConfigMap/throttlescope-dashboard"]
    assert config_map["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert config_map["data"] == {"throttlescope.json": (DEPLOY / "dashboard.json").read_text()}


def test_the_prometheus_rule_passes_the_tests_of_the_alerts(helm: Path, tmp_path: Path) -> None:
    try:
        promtool = prometheus.promtool()
    except Unavailable as error:
        not_tested("Prometheus", error)
    rules = render(helm, **EVERYTHING)["PrometheusRule/throttlescope"]["spec"]
    (tmp_path / "alerts.yaml").write_text(yaml.safe_dump(rules))
    tests = shutil.copy(DEPLOY / "alerts_test.yaml", tmp_path)
    done = subprocess.run([promtool, "test", "rules", tests], capture_output=True, text=True)
    assert done.returncode == 0 and "SUCCESS" in done.stdout, done.stdout + done.stderr


def test_sizing_adds_the_option_and_the_recording_rules(helm: Path) -> None:
    assert "--sizing" in pod_and_container(helm, sizing=True)[1]["args"]
    assert "--sizing" not in pod_and_container(helm)[1]["args"]
    name = "PrometheusRule/throttlescope-sizing"
    assert name not in render(helm, **EVERYTHING)
    rules = render(helm, sizing=True, **EVERYTHING)[name]["spec"]
    assert rules == yaml.safe_load(throttlescope("rightsize", "--print-rules").stdout)
