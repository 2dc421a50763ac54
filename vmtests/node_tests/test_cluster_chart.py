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
APP = '{namespace="shop",workload="checkout",container="app"}'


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
            "requests": True, "sizing": True,
            "networkPolicy": {"enabled": True}, "dashboard": {"enabled": True},
            "pluginUsers": [{"kind": "User", "name": "alice"}],
            # On Linux 5.10, the limit on locked memory has room for only one tracer.
            "extraCapabilities": ["SYS_RESOURCE"],
        }
        cluster.run(
            f"{helm.program()} install tracer {package('throttlescope', '.tgz')} -n monitoring -f -"
            " && kubectl rollout status -n monitoring daemonset/throttlescope --timeout=5m"
            " && kubectl create rolebinding view -n shop --clusterrole=view --group=staff",
            json.dumps(values),
        )
        yield laptop


def tracer_commands(laptop):
    script = "for pid in $(busybox pidof throttlescope); do cat /proc/$pid/cmdline; done"
    return re.findall(r"throttlescope\0(\w+)", laptop.cluster.nodes["node-a"].shell(script))


def query(node, text):
    address = f"127.0.0.1:9090/api/v1/query?query={quote(text)}"
    answer = node.shell(f"busybox wget -q -O - '{address}'")
    return json.loads(answer)["data"]["result"] if answer.startswith("{") else []


def wait_for_result(node, text):
    def log():
        return node.shell("journalctl -u prometheus -n 30 --no-pager")

    return wait_until(lambda: query(node, text), log, 300)


def test_prometheus_scrapes_the_chart(laptop):
    node = laptop.cluster.nodes["node-a"]
    # Debian builds Prometheus without the discovery of pods, so this does what that would do.
    name = laptop.pod_on("node-a", "app.kubernetes.io/name=throttlescope", "monitoring")
    pod = laptop.cluster.get(f"pod {name} -n monitoring")
    target = f"{pod['status']['podIP']}:{pod['metadata']['annotations']['prometheus.io/port']}"
    job = {"job_name": "pods", "honor_labels": True, "static_configs": [{"targets": [target]}]}
    settings = json.dumps({"global": {"scrape_interval": "2s"}, "scrape_configs": [job]})
    node.shell(
        f"echo '{settings}' >/tmp/prometheus.yml; systemd-run --unit prometheus"
        " prometheus --config.file /tmp/prometheus.yml --storage.tsdb.path /tmp/data"
    )

    [frozen] = wait_for_result(node, f"throttlescope_frozen_seconds_total{APP} > 2")
    [limit] = query(node, f"throttlescope_limit_cores{APP}")
    own_labels = '{namespace="monitoring",container="throttlescope"}'
    [own] = query(node, f"throttlescope_limit_cores{own_labels}")
    assert frozen["metric"]["pod"] == laptop.pod_on("node-a")
    assert float(limit["value"][1]) == 0.05
    # The LimitRange would have given the tracer 100m.
    assert float(own["value"][1]) == 2


def test_the_plugin_sizes_the_cluster_from_that_prometheus(laptop, tmp_path):
    node = laptop.cluster.nodes["node-a"]
    name = laptop.pod_on("node-a", "app.kubernetes.io/name=throttlescope", "monitoring")
    # A pod reaches its node at the first address of the pods' network.
    address = laptop.cluster.get(f"pod {name} -n monitoring")["status"]["podIP"].rsplit(".", 1)[0]
    # Prometheus needs two scrapes for an increase, and this counter is behind during a start-up.
    wait_for_result(node, f"increase(throttlescope_period_demand_cores_count{APP}[10m]) > 20")
    (tmp_path / "token").write_text("unused\n")
    arguments = (
        f"rightsize --prometheus http://{address}.1:9090 --node node-a --window 10m --min-data 1s"
        f" --token-file {tmp_path}/token --header 'X-Scope-OrgID: a' -n shop"
    )
    try:
        lines = laptop.run(f"{arguments} --context alice --tracer-namespace monitoring --json").out
        laptop.run(f"{arguments} checkout -c app -o patches.sh")
    finally:
        node.shell("systemctl stop prometheus")
    found = {one["name"]: one for one in map(json.loads, lines.splitlines())}
    app, proxy = found["shop/checkout/app"], found["shop/checkout/proxy"]
    assert app["section"] == "hurt" and app["data"]["hides_demand"]
    # The size of the limit depends on how long the spinner waits for this node's CPUs. It is
    # checked in vmtests/tests/test_sizing.py, where the spinner has a CPU of its own.
    assert app["recommendation"]["action"] == "raise_limit"
    assert proxy["section"] == "give_back" and proxy["today"]["request_range_millicores"] == [
        300,
        300,
    ]
    [line] = re.findall("^kubectl .*", (laptop.folder / "patches.sh").read_text(), re.M)
    laptop.cluster.run(f"{line} --dry-run=server")


def test_the_plugin_looks_for_a_prometheus_and_says_what_it_tried(laptop):
    assert "no Prometheus was found" in laptop.run("rightsize", status=2).err
    laptop.cluster.apply({
        "apiVersion": "v1", "kind": "Service",
        "metadata": {
            "name": "prometheus-operated", "namespace": "monitoring",
            "labels": {"operated-prometheus": "true"},
        },
        "spec": {"clusterIP": "None", "ports": [{"port": 9090}]},
    })
    # The wrong goal ends the run before it asks a name server, which this cluster does not have.
    run = laptop.run("rightsize --goal 'delay.p99<1ms'", status=2)
    assert "at http://prometheus-operated.monitoring.svc:9090." in run.err
    assert "Other goals need traces" in run.err


def test_a_plugin_user_gets_a_report_and_whole_traces_from_the_daemonset(laptop):
    arguments = "deploy/checkout -n shop --context alice --tracer-namespace monitoring"
    run = laptop.run(f"{arguments} -c app --duration 5s --json --save both")
    assert len(re.findall("Using the DaemonSet's pod monitoring/", run.err)) == 2
    assert "temporary" not in run.err
    rows = [row for row in run.json()["groups"] if row["workload"] == "shop/checkout/app"]
    assert sorted(row["host"] for row in rows) == ["node-a", "node-b"]
    for row in rows:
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
    run = laptop.run(f"{arguments} --temporary")
    # The DaemonSet's tracer has used up the memory that a second one could lock.
    assert "DaemonSet" not in run.err and "also needs the capability SYS_RESOURCE" in run.err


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


def test_stacks_use_the_daemonsets_pod_only_with_the_value_stacks(laptop):
    arguments = f"profile {laptop.pod_on('node-a')} -n shop -c app --duration 5s --top 1 --json"
    run = laptop.run(arguments)
    assert "The chart's value stacks" in run.err and "Starting a temporary pod" in run.err
    laptop.cluster.run(
        f"{helm.program()} upgrade tracer {package('throttlescope', '.tgz')} -n monitoring"
        " --reuse-values --set 'stacks=true,extraCapabilities={SYS_RESOURCE,SYS_ADMIN}'"
        " && kubectl rollout status -n monitoring daemonset/throttlescope --timeout=5m"
    )
    run = laptop.run(f"{arguments} --context alice --tracer-namespace monitoring")
    assert "Using the DaemonSet's pod" in run.err and "cannot be named" not in run.err
    assert "busybox" in {one["file"] for one in run.json()["functions"]}
