"""Installs the Helm chart on a real cluster, scrapes it, and uses its pods through the plugin."""

import json
import re
import signal
from urllib.parse import quote

import pytest
import tracefile
from api_server import wait_until
from guest import helm
from laptop import assert_shows_the_spinner, laptop_and_cluster, package
from product import json_lines

END_RECORD = 5
# Prometheus finds the pod through the API server, by the annotations that the chart gives it.
PROMETHEUS = """
global: {scrape_interval: 2s}
scrape_configs:
- job_name: pods
  honor_labels: true
  kubernetes_sd_configs:
  - role: pod
    kubeconfig_file: /etc/kubernetes/config
    selectors: [{role: pod, field: spec.nodeName=node-a}]
  relabel_configs:
  - {source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scrape], regex: "true", action: keep}
"""  # noqa: E501


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    with laptop_and_cluster(tmp_path_factory.mktemp("cluster"), with_image=True) as laptop:
        cluster = laptop.cluster
        cluster.add_namespace("monitoring")
        cluster.apply({
            "apiVersion": "v1", "kind": "LimitRange",
            "metadata": {"name": "limits", "namespace": "monitoring"},
            "spec": {"limits": [{"type": "Container", "default": {"cpu": "100m"}}]},
        })
        values = {
            "requests": True, "networkPolicy": {"enabled": True}, "dashboard": {"enabled": True},
            "pluginUsers": [{"kind": "User", "name": "alice"}],
        }
        cluster.run(
            f"{helm.program()} install tracer {package('throttlescope', '.tgz')} -n monitoring -f -"
            " && kubectl rollout status -n monitoring daemonset/throttlescope --timeout=5m"
            " && kubectl create rolebinding view -n shop --clusterrole=view --group=staff",
            json.dumps(values),
        )
        yield laptop


def tracer_commands(laptop):
    script = "for pid in $(busybox pidof throttlescope exe); do tr '\\0' ' ' </proc/$pid/cmdline; echo; done"  # noqa: E501
    return [line.split()[1] for line in laptop.cluster.nodes["node-a"].shell(script).splitlines()]


def test_prometheus_scrapes_the_chart(laptop):
    node = laptop.cluster.nodes["node-a"]
    node.shell(
        f"cat >/tmp/prometheus.yml <<'END'\n{PROMETHEUS}\nEND\nsystemd-run --unit prometheus"
        " prometheus --config.file /tmp/prometheus.yml --storage.tsdb.path /tmp/data"
    )

    def query(text):
        answer = node.shell(f"busybox wget -q -O - '127.0.0.1:9090/api/v1/query?query={quote(text)}'")
        return json.loads(answer)["data"]["result"] if answer.startswith("{") else []

    def log():
        return node.shell("journalctl -u prometheus -n 30 --no-pager")

    app = '{namespace="shop",workload="checkout",container="app"}'
    [frozen] = wait_until(lambda: query(f"throttlescope_frozen_seconds_total{app} > 2"), log, 300)
    [limit] = query(f"throttlescope_limit_cores{app}")
    [own] = query('throttlescope_limit_cores{namespace="monitoring"}')
    node.shell("systemctl stop prometheus")
    assert frozen["metric"]["pod"] == laptop.pod_on("node-a")
    assert float(limit["value"][1]) == 0.05
    # The LimitRange would have given the tracer 100m.
    assert float(own["value"][1]) == 2


def test_a_plugin_user_gets_a_report_and_whole_traces_from_the_daemonset(laptop):
    arguments = "deploy/checkout -n shop --context alice --tracer-namespace monitoring"
    run = laptop.run(f"{arguments} -c app --duration 5s --json --save both")
    assert len(re.findall("Using the DaemonSet's pod monitoring/", run.err)) == 2
    assert "temporary" not in run.err
    assert {row["host"] for row in run.json()["groups"]} == {"node-a", "node-b"}
    for row in run.json()["groups"]:
        assert_shows_the_spinner(row, 5)
        trace = laptop.folder / f"both-{row['host']}.trace"
        assert list(tracefile.records(trace.read_bytes()))[-1][0] == END_RECORD
        assert json_lines("report", trace)[0]["complete"]
    wait_until(lambda: tracer_commands(laptop) == ["serve"], lambda: tracer_commands(laptop))
    assert laptop.cluster.nodes["node-a"].shell(
        "ls /proc/$(busybox pidof throttlescope)/root/dev/shm"
    ) == ""


def test_the_daemonset_is_found_in_any_namespace_and_temporary_avoids_it(laptop):
    arguments = f"{laptop.pod_on('node-b')} -n shop --duration 2s"
    assert "Using the DaemonSet's pod monitoring/" in laptop.run(arguments).err
    assert "DaemonSet" not in laptop.run(f"{arguments} --temporary").err


def test_a_user_who_may_not_exec_is_told_the_narrow_grant(laptop):
    laptop.cluster.run("kubectl create clusterrolebinding bob --clusterrole=view --user=bob")
    arguments = f"record {laptop.pod_on('node-a')} -n shop --context bob --duration 2s -o bob.trace"
    run = laptop.run(arguments, status=3)
    commands = re.findall(r"^  (kubectl .*)", run.err, re.M)
    assert len(commands) == 2 and all("-n monitoring" in command for command in commands)
    laptop.cluster.run(" && ".join(commands))
    assert "Using the DaemonSet's pod" in laptop.run(arguments).err


def test_tracing_in_the_daemonsets_pod_ends_when_the_laptop_is_lost(laptop):
    arguments = f"record {laptop.pod_on('node-a')} -n shop -o lost.trace"
    run = laptop.start(arguments, TMPDIR=str(laptop.folder))
    run.wait_for("Tracing")
    assert sorted(tracer_commands(laptop)) == ["plugin", "plugin", "record", "serve"]
    run.signal(signal.SIGSTOP)
    wait_until(lambda: tracer_commands(laptop) == ["serve"], lambda: tracer_commands(laptop))
    # The laptop wakes up.
    run.signal(signal.SIGCONT)
    assert "was cut short" in laptop.finish(run, 1).err
