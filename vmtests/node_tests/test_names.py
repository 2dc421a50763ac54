"""Checks that cgroups get the names that systemd, Docker, Podman and the kubelet gave them."""

from boots import on
from real_node import node_boot

CONTAINERS = r"""
make_image work workload '["/workload","--duration","1h"]'
start_tracer live --json --save live.trace
start_tracer late --json --container 'w?b' --container free --unit my-app@*
systemd-run --quiet --unit "$(systemd-escape --template my-app@.service 'a b')" -p CPUQuota=5% \
    workload --duration 1h
podman load --quiet -i /tmp/work.tar >/dev/null
podman run -d --network none --cpus 0.06 --name cache localhost/work:1 >cache.id
systemctl start docker
docker load --quiet -i /tmp/work.tar >/dev/null
docker run -d --network none --cpus 0.07 --name web localhost/work:1 >web.id
docker run -d --network none --name free localhost/work:1 \
    --pattern sleepy --work 1ms --every 50ms >/dev/null
sleep 4
attempt limits throttlescope limits --json
attempt text throttlescope limits
attempt nobody /usr/bin/setpriv --reuid 65534 --regid 65534 --clear-groups \
    throttlescope limits --json

make_image tracer throttlescope '["/throttlescope"]'
docker load --quiet -i /tmp/tracer.tar >/dev/null
attempt inside docker run --network none --cpus 1.5 localhost/tracer:1 limits --json
attempt beside docker run --network none --privileged --cgroupns private --pid host -v /:/host:ro \
    localhost/tracer:1 report --json --host-root /host --container web --duration 1s
docker rm -f web >/dev/null
sleep 2
stop_tracers live late
"""

PODS = r"""
make_image work workload '["/workload","--duration","1h"]'
start_kubelet work
start_tracer live --json --save live.trace -n shop
pod() {
    printf 'apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: %s}\n' "$1" "$2"
    printf 'spec:\n  hostNetwork: true\n  containers:\n'
}
container() {
    printf '  - {name: %s, image: "localhost/work:1", imagePullPolicy: Never, resources: %s}\n' \
        "$@"
}
{ pod checkout shop; container app '{requests: {cpu: 100m}, limits: {cpu: 120m}}'; } |
    add_pod checkout
{
    pod search shop
    container index '{limits: {cpu: 50m, memory: 64Mi}}'
    container proxy '{limits: {cpu: 30m, memory: 64Mi}}'
} | add_pod search
{ pod other default; container app '{limits: {cpu: 20m}}'; } | add_pod other
await is_running 4 workload
sleep 4
attempt limits throttlescope limits --json
attempt text throttlescope limits
attempt conversion throttlescope limits --json --request 100m --limit 120m
for pid in $(busybox pidof workload); do cat /proc/$pid/cgroup; done >cgroups
stop_tracers live
"""

DOCKERS = [
    node_boot("6.12", CONTAINERS, "containers"),
    node_boot("6.1", CONTAINERS, "containers", cgroup=1),
]
KUBELETS = [
    node_boot("6.12", PODS, "pods", with_kubelet=True),
    node_boot("6.1", PODS, "pods", with_kubelet=True, cgroup=1),
]


def by_name(guest, tracer):
    return {group["name"]: group for group in guest.records(f"{tracer}.out")[-1]["groups"]}


@on(DOCKERS)
def test_a_service_and_containers_have_their_names_and_limits(guest):
    for tracer in ("live", "limits"):
        groups = by_name(guest, tracer)
        assert groups["my-app@a b.service"]["quota_us"] == 5000
        assert groups["my-app@a b.service"]["labels"] == {"unit": r"my-app@a\x20b.service"}
        for name, runtime, quota in (("cache", "podman", 6000), ("web", "docker", 7000)):
            assert groups[name]["quota_us"] == quota and groups[name]["throttled_periods"] > 0
            assert groups[name]["labels"] == {
                "container": name,
                "container_id": guest.text(f"{name}.id").strip(),
                "runtime": runtime,
            }
    assert by_name(guest, "live")["web"]["removed"]


@on(DOCKERS)
def test_selectors_match_what_starts_later_even_with_no_limit(guest):
    groups = by_name(guest, "late")
    assert set(groups) == {"web", "free", "my-app@a b.service"}
    assert groups["free"]["quota_us"] is None and groups["free"]["usage_ns"] > 0
    assert "matched nothing" in guest.text("late.err")


@on(DOCKERS)
def test_limits_needs_no_root_and_works_inside_the_container(guest):
    assert f"docker/{guest.text('web.id')[:12]}" in by_name(guest, "nobody")
    [own] = by_name(guest, "inside").values()
    assert own["quota_us"] == 150_000 and own["usage_ns"] is not None


@on(DOCKERS)
def test_with_the_hosts_root_a_container_traces_and_names_another(guest):
    assert by_name(guest, "beside")["web"]["path"] == by_name(guest, "limits")["web"]["path"]
    assert by_name(guest, "beside")["web"]["stalls"]["count"] > 0


@on(KUBELETS)
def test_pods_have_their_names_and_a_pod_with_one_container_is_one_row(guest):
    shop = {
        "shop/checkout-guest/app",
        "shop/search-guest",
        "shop/search-guest/index",
        "shop/search-guest/proxy",
    }
    assert set(by_name(guest, "live")) == shop
    assert set(by_name(guest, "limits")) == shop | {"default/other-guest/app"}
    for tracer in ("live", "limits"):
        app = by_name(guest, tracer)["shop/checkout-guest/app"]
        assert f":{app['path']}\n" in guest.text("cgroups")
        assert (
            app["labels"].items()
            >= {
                "namespace": "shop",
                "workload": "checkout",
                "pod": "checkout-guest",
                "container": "app",
                "qos": "Burstable",
                "runtime": "containerd",
            }.items()
        )
        assert by_name(guest, tracer)["shop/search-guest"]["labels"]["qos"] == "Guaranteed"


@on(KUBELETS)
def test_the_conversions_are_what_the_kubelet_and_the_runtime_wrote(guest):
    app = by_name(guest, "limits")["shop/checkout-guest/app"]
    [expected] = guest.records("conversion.out")
    assert app["quota_us"] == expected["quota_us"] == 12_000
    assert app["weight"] == expected["shares" if guest.settings.cgroup == 1 else "weight_linear"]
    [request] = app["request_millicores"]
    assert request["min"] <= 100 <= request["max"]
