"""Runs the unchanged files of deploy/ under real systemd and a real kubelet."""

import json
import re
import subprocess
from pathlib import Path

import yaml
from boots import on
from guest import helm
from metrics import samples
from real_node import node_boot

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"

UNIT = r"""
mv /usr/local/bin/throttlescope.service /etc/systemd/system
systemctl daemon-reload
attempt verify systemd-analyze verify --man=no throttlescope.service
systemctl start throttlescope
await busybox wget -q -O - 127.0.0.1:9779/healthz
grep -e ^Uid -e ^CapEff /proc/$(systemctl show -P MainPID throttlescope)/status >status
make_image work workload '["/workload","--duration","1h"]'
podman load --quiet -i /tmp/work.tar >/dev/null
podman run -d --network none --cpus 0.06 --name cache localhost/work:1 >/dev/null
systemd-run --quiet --unit shop -p CPUQuota=5% workload --duration 1h
await sh -c 'ls /var/lib/throttlescope/shop*.trace'
sleep 3
busybox wget -q -O metrics 127.0.0.1:9779/metrics
systemctl stop throttlescope
systemctl show -P Result throttlescope >result
journalctl -u throttlescope --no-pager >journal
attempt trace throttlescope report --json /var/lib/throttlescope/shop*.trace
"""

MANUAL = (DEPLOY.parent / "docs/deploying.md").read_text()
[STACKS_SETTINGS] = re.findall(r"```ini\n(.*?)```", MANUAL, re.S)
UNIT += f"""
mkdir /etc/systemd/system/throttlescope.service.d
echo '{STACKS_SETTINGS}' >/etc/systemd/system/throttlescope.service.d/override.conf
echo 'OPTIONS=--stacks --flight-dir /var/lib/throttlescope --trigger stall>50ms' \\
    >/etc/default/throttlescope
rm /var/lib/throttlescope/*
systemctl daemon-reload
systemctl start throttlescope
await sh -c 'ls /var/lib/throttlescope/shop*.trace'
systemctl stop throttlescope
journalctl -u throttlescope --no-pager >stacks.journal
attempt profile throttlescope profile --json /var/lib/throttlescope/shop*.trace
"""


def static_pod(daemonset):
    template = yaml.safe_load(daemonset)["spec"]["template"]
    template["metadata"]["name"] = "throttlescope"
    # The guest has no network for pods, and no registry.
    template["spec"]["hostNetwork"] = True
    template["spec"]["containers"][0] |= {"image": "localhost/tracer:1", "imagePullPolicy": "Never"}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", **template})


POD = rf"""
make_image work workload '["/workload","--duration","1h"]'
make_image tracer throttlescope '["/throttlescope"]'
start_kubelet work tracer
add_pod checkout <<END
apiVersion: v1
kind: Pod
metadata: {{name: checkout, namespace: shop}}
spec:
  hostNetwork: true
  containers:
  - {{name: app, image: "localhost/work:1", resources: {{limits: {{cpu: 50m}}}}}}
END
await is_running 1 workload
add_pod throttlescope <<'END'
{static_pod((DEPLOY / "daemonset.yaml").read_text())}
END
await sh -c 'cat /var/log/pods/*throttlescope*/*/*.log; ls /var/lib/throttlescope/shop*.trace'
busybox wget -q -O metrics 127.0.0.1:9779/metrics
grep -e ^Uid -e ^CapEff /proc/$(busybox pidof throttlescope)/status >status
cat /var/log/pods/*throttlescope*/*/*.log >log
attempt trace throttlescope report --json /var/lib/throttlescope/shop*.trace
"""


def pod_that_detects_runtimes():
    # A static pod cannot have a service account.
    values = "runtimes=true,requests=true,serviceAccount.create=false"
    command = [helm.program(), "template", DEPLOY / "chart", "--set", values]
    manifest = DEPLOY.parent / "build/runtimes-pod.json"
    manifest.write_text(static_pod(subprocess.check_output(command)))
    return manifest


# The Go program runs as another user, whose files in /proc need both added capabilities.
RUNTIMES = r"""
make_image go go-old '["/go-old"]'
make_image tracer throttlescope '["/throttlescope"]'
start_kubelet go tracer
add_pod checkout <<END
apiVersion: v1
kind: Pod
metadata: {name: checkout, namespace: shop}
spec:
  hostNetwork: true
  securityContext: {runAsUser: 1000}
  containers:
  - name: app
    image: "localhost/go:1"
    env: [{name: GOMAXPROCS, value: "7"}]
    resources: {limits: {cpu: 500m}}
END
add_pod throttlescope </usr/local/bin/runtimes-pod.json
await is_running 1 go-old
await busybox wget -q -O - 127.0.0.1:9779/healthz
grep -e ^Uid -e ^CapEff /proc/$(busybox pidof throttlescope)/status >status
tracer=$(ctr -n k8s.io containers list -q 'labels."io.kubernetes.container.name"==throttlescope')
attempt limits ctr -n k8s.io tasks exec --exec-id limits $tracer \
    /throttlescope limits --host-root /host --json
"""

SERVICE = (DEPLOY / "throttlescope.service",)
UNITS = [node_boot(kernel, UNIT, "unit", programs=SERVICE) for kernel in ("6.12", "5.10")]
PODS = [node_boot("6.12", POD, "daemonset", with_kubelet=True)]
RUNTIME_PODS = [
    node_boot("6.12", RUNTIMES, "chart", with_kubelet=True, programs=(pod_that_detects_runtimes,))
]
CAP_DAC_READ_SEARCH, CAP_SYS_PTRACE, CAP_PERFMON, CAP_BPF = 1 << 2, 1 << 19, 1 << 38, 1 << 39


def user_and_capabilities(guest):
    user, capabilities = (line.split()[1] for line in guest.text("status").splitlines())
    return int(user), int(capabilities, 16)


@on(UNITS)
def test_the_unit_runs_without_root_and_names_services_and_containers(guest):
    user, capabilities = user_and_capabilities(guest)
    assert user != 0 and capabilities == CAP_BPF | CAP_PERFMON | CAP_DAC_READ_SEARCH
    found = samples(guest.text("metrics"))
    assert found['frozen_seconds_total{group="shop.service",unit="shop.service"}'] > 1
    assert found['limit_cores{group="cache",container="cache"}'] == 0.06
    assert guest.summary("trace")["groups"][0]["name"] == "shop.service"
    assert guest.text("result") == "success\n"
    assert "throttlescope" not in guest.text("verify.err")


@on(UNITS)
def test_the_unit_names_code_with_the_settings_in_the_manual(guest):
    assert "cannot be named" not in guest.text("stacks.journal")
    [found] = guest.records("profile.out")
    assert any(one["file"] == "workload" and one["name"] for one in found["functions"])


@on(PODS)
def test_the_daemonsets_pod_has_two_capabilities_and_names_another_pod(guest):
    assert user_and_capabilities(guest)[1] == CAP_BPF | CAP_PERFMON
    labels = (
        'group="shop/checkout-guest/app",namespace="shop",workload="checkout",'
        'pod="checkout-guest",container="app"'
    )
    found = samples(guest.text("metrics"))
    assert found[f"limit_cores{{{labels}}}"] == 0.05
    assert found[f"frozen_seconds_total{{{labels}}}"] > 1
    summary = guest.summary("trace")
    assert (summary["host"], summary["groups"][0]["name"]) == ("guest", "shop/checkout-guest/app")


@on(RUNTIME_PODS)
def test_with_runtimes_the_charts_pod_reads_another_users_go_program(guest):
    added = CAP_SYS_PTRACE | CAP_DAC_READ_SEARCH
    assert user_and_capabilities(guest)[1] == CAP_BPF | CAP_PERFMON | added
    groups = {group["name"]: group for group in guest.records("limits.out")[0]["groups"]}
    [runtime] = groups["shop/checkout-guest/app"]["runtimes"]
    assert (runtime["kind"], runtime["threads"]) == ("go", 7)
