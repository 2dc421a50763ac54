"""The real Helm installs the chart on a real API server, which then judges the chart's pod."""

import json
import subprocess
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from api_server import api_server
from boots import not_tested
from guest import helm
from guest.debian import Unavailable

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"

Object = dict[str, Any]
Done = subprocess.CompletedProcess[str]
Shell = Callable[..., Done]


class Namespace:
    def __init__(self, shell: Shell, helm_program: Path) -> None:
        self.name = f"test-{uuid.uuid4().hex[:8]}"
        self._shell = shell
        self._helm = helm_program
        self.kubectl(f"create namespace {self.name}")

    def try_kubectl(self, arguments: str, stdin: str = "") -> Done:
        return self._shell(f"kubectl -n {self.name} {arguments}", stdin)

    def kubectl(self, arguments: str, stdin: str = "") -> str:
        done = self.try_kubectl(arguments, stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def add_limit_ranges(self, rules: list[Object]) -> None:
        for number, rule in enumerate(rules):
            limit_range = {
                "apiVersion": "v1",
                "kind": "LimitRange",
                "metadata": {"name": f"range-{number}"},
                "spec": {"limits": [{"type": "Container"} | rule]},
            }
            self.kubectl("create -f -", json.dumps(limit_range))

    def try_install(self, **values: Any) -> Done:
        command = f"upgrade --install tracer '{DEPLOY}/chart' -n {self.name} --values -"
        return self._shell(f"'{self._helm}' {command}", json.dumps(values))

    def install(self, **values: Any) -> str:
        """Returns the chart's notes."""
        done = self.try_install(**values)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def admitted_resources(self) -> Object:
        """Creates the DaemonSet's pod, as its controller would."""
        daemonset = json.loads(self.kubectl("get daemonset throttlescope -o json"))
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "tracer"}}
        pod["spec"] = daemonset["spec"]["template"]["spec"]
        admitted = json.loads(self.kubectl("create --dry-run=server -o json -f -", json.dumps(pod)))
        return admitted["spec"]["containers"][0]["resources"]


@pytest.fixture(scope="module")
def shell(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shell]:
    try:
        with api_server(tmp_path_factory.mktemp("cluster")) as running:
            yield running
    except Unavailable as error:
        not_tested("Kubernetes", error)


@pytest.fixture(params=helm.VERSIONS)
def namespace(shell: Shell, request: pytest.FixtureRequest) -> Namespace:
    return Namespace(shell, helm.program(request.param))


def cpu(**quantities: str) -> Object:
    return {key: {"cpu": quantity} for key, quantity in quantities.items()}


def test_a_limit_range_would_throttle_the_plain_manifest(namespace: Namespace) -> None:
    namespace.add_limit_ranges([cpu(default="100m")])
    namespace.kubectl(f"apply -f '{DEPLOY}/daemonset.yaml'")
    assert namespace.admitted_resources()["limits"]["cpu"] == "100m"


@pytest.mark.parametrize(
    "rules, limit",
    [
        ([], None),
        ([{"default": {"memory": "64Mi"}}], None),
        ([cpu(defaultRequest="500m")], None),
        ([cpu(default="100m")], "2"),
        ([cpu(default="100m", max="1k")], "2"),
        ([cpu(default="100m", max="1.5")], "1500m"),
        ([cpu(max="1")], "1"),
        ([cpu(default="100m", max="8"), cpu(max="1200m") | {"type": "Pod"}], "1200m"),
        ([cpu(maxLimitRequestRatio="100")], "2"),
    ],
    ids=str,
)
def test_the_admitted_pod_has_a_large_cpu_limit_or_none(
    namespace: Namespace, rules: list[Object], limit: str | None
) -> None:
    namespace.add_limit_ranges(rules)
    notes = namespace.install()
    resources = namespace.admitted_resources()
    assert resources["limits"].get("cpu") == limit
    assert resources["limits"]["memory"] == "512Mi" and resources["requests"]["cpu"] == "20m"
    assert ("LimitRange" in notes) == (limit is not None)


def test_the_added_limit_does_not_become_the_request(namespace: Namespace) -> None:
    namespace.add_limit_ranges([cpu(default="100m")])
    namespace.install(resources=None)
    assert namespace.admitted_resources() == cpu(limits="2", requests="0")


def test_a_maximum_below_one_cpu_installs_nothing(namespace: Namespace) -> None:
    namespace.add_limit_ranges([cpu(default="100m"), cpu(max="999m")])
    done = namespace.try_install()
    assert done.returncode != 0
    assert "The LimitRange range-1 allows a CPU limit of at most 999m" in done.stderr
    assert namespace.kubectl("get daemonsets -o name") == ""


@pytest.mark.parametrize(
    "rule, request_",
    [(cpu(min="100m"), "100m"), (cpu(default="1", maxLimitRequestRatio="3"), "667m")],
    ids=str,
)
def test_the_request_that_a_refusal_suggests_is_admitted(
    namespace: Namespace, rule: Object, request_: str
) -> None:
    namespace.add_limit_ranges([rule])
    assert f"set resources.requests.cpu={request_}." in namespace.try_install().stderr
    namespace.install(resources=cpu(requests=request_))
    assert namespace.admitted_resources()["requests"]["cpu"] == request_


def test_the_users_own_small_limit_is_kept_with_a_warning(namespace: Namespace) -> None:
    namespace.add_limit_ranges([cpu(max="500m")])
    assert "is below 1 CPU" in namespace.install(resources={"limits": {"cpu": 0.5}})
    assert namespace.admitted_resources()["limits"]["cpu"] == "500m"


def test_the_server_accepts_every_built_in_kind_of_object(namespace: Namespace) -> None:
    namespace.install(
        runtimes=True,
        requests=True,
        extraCapabilities=["SYS_ADMIN"],
        seLinuxType="spc_t",
        priorityClassName="system-node-critical",
        image={"pullSecrets": ["registry"]},
        serviceAccount={"openShiftSCC": "privileged"},
        dashboard={"enabled": True},
        networkPolicy={"enabled": True, "from": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
        pluginUsers=[{"kind": "User", "name": "alice"}, {"kind": "ServiceAccount", "name": "ci"}],
    )
    kinds = "daemonsets,serviceaccounts,configmaps,networkpolicies,roles,rolebindings"
    names = namespace.kubectl(f"get {kinds} -l app.kubernetes.io/name=throttlescope -o name")
    assert len(names.split()) == 8
    assert namespace.admitted_resources()["requests"]["cpu"] == "20m"


def test_the_plain_manifests_are_valid_and_one_can_replace_the_other(namespace: Namespace) -> None:
    for name in ("daemonset", "openshift", "networkpolicy"):
        namespace.kubectl(f"apply --validate=strict -f '{DEPLOY}/{name}.yaml'")
    path = "{.spec.template.spec.serviceAccountName}"
    assert namespace.kubectl(f"get daemonset throttlescope -o jsonpath={path}") == "throttlescope"
    # kubectl auth can-i cannot name a kind of object that only OpenShift has.
    scc = {"group": "security.openshift.io", "resource": "securitycontextconstraints"}
    review = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SubjectAccessReview",
        "spec": {
            "user": f"system:serviceaccount:{namespace.name}:throttlescope",
            "resourceAttributes": scc
            | {"namespace": namespace.name, "name": "privileged", "verb": "use"},
        },
    }
    answer = json.loads(namespace.kubectl("create -o json -f -", json.dumps(review)))
    assert answer["status"]["allowed"] is True
