"""Provokes each refusal of the kubectl plugin on a real cluster. No pod may be left after any."""

import json
import re
import signal

import pytest
from api_server import wait_until
from laptop import assert_shows_the_spinner, container, laptop_and_cluster, pod
from mac_tools import SHELLS

HOSTILE = "x'; touch hacked; $(touch hacked) `touch hacked` \"\\"
QUICK = "-c app --duration 3s --json"


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    with laptop_and_cluster(tmp_path_factory.mktemp("cluster")) as laptop:
        yield laptop


@pytest.fixture
def one_pod(laptop):
    return f"{laptop.pod_on('node-a')} -n shop"


def grant(laptop, run):
    """Runs the commands that the plugin has printed, as the administrator."""
    commands = re.findall(r"^  (kubectl .*)", run.err, re.M)
    assert commands, run.err
    laptop.cluster.run(f"set -e; cd {laptop.folder}\n" + "\n".join(commands))


def allow(laptop, user, namespace, verbs, resources):
    name = f"{user}-{len(resources)} -n {namespace}"
    laptop.cluster.run(
        f"kubectl create role {name} --verb={verbs} --resource={resources} && kubectl create"
        f" rolebinding {name} --role={name.split()[0]} --user={user}"
    )


def limit_range(namespace, **limits):
    return {
        "apiVersion": "v1", "kind": "LimitRange",
        "metadata": {"name": "limits", "namespace": namespace},
        "spec": {"limits": [{"type": "Container", **limits}]},
    }


@pytest.mark.parametrize("arguments, words", [
    ("checkout -n shop", ["not found", "deploy/checkout"]),
    ("deploy/checkout", ["not found", "'default'"]),
    ("-l app=other -n shop", ["no pod matches 'app=other'"]),
    ("deploy checkout -n shop -c db", ["'db'", "The containers are app, proxy."]),
    ("deploy/checkout -n shop --node node-c", ["The nodes are node-a, node-b."]),
    ("deploy/checkout -n shop --max-nodes 1", ["2 nodes"]),
    ("deploy/checkout -n shop --context nowhere", ["nowhere"]),
    ("deploy/checkout -n shop --kubeconfig nowhere", ["nowhere"]),
    ("thing/checkout -n shop", ["resource type"]),
    ("serviceaccount/default -n shop", ["selects no pods"]),
    ("record deploy/checkout -n shop -o -", ["only one trace"]),
])
def test_a_wrong_target_is_wrong_usage(laptop, arguments, words):
    run = laptop.run(arguments, status=2)
    assert run.out == "" and all(word in run.err for word in words), run.err


def test_the_printed_grants_take_a_user_with_no_rights_to_a_report(laptop):
    """The user's name comes from the cluster, and must stay text in those commands."""
    user = "--as " + "'" + HOSTILE.replace("'", "'\\''") + "'"
    arguments = f"deploy/checkout -n shop --node node-a {user} {QUICK}"
    run = laptop.run(arguments, status=3)
    assert 'cannot get resource "deployments"' in run.err
    grant(laptop, run)
    run = laptop.run(arguments, status=3)
    assert 'cannot create resource "pods"' in run.err and "You may not exec into" in run.err
    grant(laptop, run)
    laptop.cluster.run("kubectl wait -n throttlescope --for=create serviceaccount/default")
    run = laptop.run(arguments)
    assert "in the namespace 'throttlescope'" in run.err
    assert_shows_the_spinner(run.json()["groups"][0], 3)
    assert not (laptop.folder / "hacked").exists()
    laptop.cluster.run("kubectl delete namespace throttlescope")


@pytest.mark.parametrize("shell", SHELLS)
def test_after_a_refusal_by_pod_security_the_counters_are_shown(laptop, shell):
    laptop.cluster.add_namespace("strict", "baseline")
    arguments = "deploy/checkout -n shop --tracer-namespace strict"
    run = laptop.run(arguments, status=3, shell=SHELLS[shell])
    assert 'violates PodSecurity "baseline:latest"' in run.err
    assert "kubectl label namespace strict --overwrite" in run.err
    assert "cannot tell how long each stall was" in run.out
    # One node has cgroup v1, and the other v2.
    rows = re.findall(r"/app +50m +(\d+)m +(\d+) of (\d+) +([\d.]+) s", run.out)
    assert len(rows) == 2 and len(re.findall(r"/proxy +300m", run.out)) == 2, run.out
    for usage, throttled, periods, seconds in (map(float, row) for row in rows):
        assert 45 <= usage <= 55 and periods >= 50 and throttled >= 0.9 * periods
        assert 0.5 * periods / 10 < seconds


def test_counters_are_not_passed_off_as_json(laptop, one_pod):
    laptop.cluster.add_namespace("strict", "baseline")
    run = laptop.run(f"{one_pod} --tracer-namespace strict --json", status=3)
    assert run.out == "" and "periods throttled" in run.err


def test_no_pod_is_made_for_a_user_who_could_not_remove_it(laptop, one_pod):
    allow(laptop, "bob", "shop", "get,list,create", "pods,pods/exec")
    run = laptop.run(f"record {one_pod} --context bob -o bob.trace", status=3)
    assert "you may not delete pods there" in run.err and "Starting" not in run.err
    assert not (laptop.folder / "bob.trace").exists()


def test_without_jobs_a_lost_pod_stops_and_the_next_run_removes_it(laptop, one_pod):
    allow(laptop, "carol", "shop", "get,list,watch,create,delete", "pods,pods/exec")
    arguments = f"record {one_pod} --context carol -o lost.trace"
    lost = laptop.start(arguments, TMPDIR=str(laptop.folder))
    lost.wait_for("Tracing")
    assert [one["kind"] for one in laptop.tracer_objects()] == ["Pod"]
    lost.signal(signal.SIGKILL)
    wait_until(
        lambda: laptop.tracer_objects()[0]["status"]["phase"] == "Succeeded", laptop.tracer_objects
    )
    run = laptop.run(f"{one_pod} --context carol {QUICK}")
    assert_shows_the_spinner(run.json()["groups"][0], 3)


def test_a_limit_range_does_not_throttle_the_tracer(laptop, one_pod):
    laptop.cluster.add_namespace("limited")
    laptop.cluster.apply(limit_range(
        "limited", default={"cpu": "100m", "memory": "16Mi"}, max={"memory": "256Mi"},
    ))
    run = laptop.start(f"record {one_pod} --tracer-namespace limited -o limited.trace")
    run.wait_for("Tracing")
    files = laptop.cluster.nodes["node-a"].shell(
        "set -- $(busybox pidof throttlescope);"
        " cd /sys/fs/cgroup$(cut -d : -f 3 /proc/$1/cgroup) && cat cpu.max cpu.stat"
    )
    run.signal(signal.SIGINT)
    laptop.finish(run)
    assert files.startswith("200000 100000\n") and "\nnr_throttled 0\n" in files


def test_the_pod_fits_a_quota_and_a_ratio_of_limit_to_request(laptop, one_pod):
    laptop.cluster.add_namespace("ratio")
    laptop.cluster.apply(limit_range(
        "ratio", max={"cpu": "1500m"}, min={"cpu": "50m"}, default={"cpu": "100m"},
        maxLimitRequestRatio={"cpu": "4"},
    ))
    laptop.cluster.run("kubectl create quota limits -n ratio --hard=limits.cpu=4")
    run = laptop.run(f"{one_pod} --tracer-namespace ratio {QUICK}")
    assert_shows_the_spinner(run.json()["groups"][0], 3)


def test_a_limit_range_that_would_throttle_the_tracer_is_named(laptop, one_pod):
    laptop.cluster.add_namespace("tight")
    laptop.cluster.apply(limit_range("tight", max={"cpu": "200m"}))
    run = laptop.run(f"record {one_pod} --tracer-namespace tight -o tight.trace", status=3)
    assert "a CPU limit of only 200m" in run.err and "Starting" not in run.err


def test_a_full_node_is_named(laptop, one_pod):
    filler = container("filler", "sleep 1d")
    # The node has two CPUs, and the containers of the Deployment have requested 350m.
    filler["resources"] = {"requests": {"cpu": "1650m"}}
    laptop.cluster.apply(pod("filler", "node-a", filler))
    laptop.wait_until_running("filler")
    run = laptop.run(f"record {one_pod} -o full.trace", status=3)
    laptop.cluster.run("kubectl delete pod filler -n shop")
    assert "the node is full" in run.err and "resource: cpu" in run.err


def test_a_failed_pull_is_named(laptop, one_pod):
    run = laptop.run(f"record {one_pod} -o pull.trace --image localhost/missing:1", status=3)
    assert "localhost/missing:1 cannot be pulled" in run.err and "--image" in run.err


def test_an_image_without_a_shell_is_named(laptop, one_pod):
    run = laptop.run(f"record {one_pod} -o shell.trace --image localhost/pause:1", status=3)
    assert "The image needs sh" in run.err


def test_text_from_the_cluster_stays_text(laptop):
    """No kubelet runs this node, so the test can write the status of the tracer's pod."""
    annotations = {"kubernetes.io/config.mirror": HOSTILE}
    laptop.cluster.apply(pod("odd", "node-c", container("app", "true"), annotations=annotations))
    run = laptop.start("record odd -n shop -o odd.trace")
    [tracer] = wait_until(lambda: laptop.tracer_objects("pods"), lambda: run.err)
    status = {"phase": "Failed", "reason": "Odd $(touch hacked)", "message": f"\x1b[2J{HOSTILE}\nx"}
    laptop.cluster.run(
        f"kubectl patch pod -n shop {tracer['metadata']['name']} --subresource=status"
        " --patch-file /dev/stdin",
        json.dumps({"status": status}),
    )
    laptop.finish(run, 3)
    assert "$(touch hacked) `touch hacked`" in run.err and "\x1b" not in run.err
    assert not (laptop.folder / "hacked").exists()


def test_a_node_that_does_not_answer_is_named(laptop):
    laptop.cluster.apply(pod("silent", "node-d", container("app", "true")))
    run = laptop.run("record silent -n shop -o silent.trace --pod-running-timeout 4s", status=3)
    assert "did not start on node-d within 4 s" in run.err


def test_a_fargate_pod_is_refused_without_a_try(laptop):
    labels = {"eks.amazonaws.com/fargate-profile": "shop"}
    laptop.cluster.apply(pod("far", "fargate-1", container("app", "true"), labels=labels))
    run = laptop.run("record far -n shop -o far.trace", status=3)
    assert "Fargate" in run.err and "Starting" not in run.err


# This test comes last, because only a reboot ends a lockdown.
def test_a_node_that_cannot_be_traced_is_named_and_the_other_is_reported(laptop):
    lockdown = "/sys/kernel/security/lockdown"
    node = laptop.cluster.nodes["node-a"]
    assert "[confidentiality]" in node.shell(f"echo confidentiality >{lockdown}; cat {lockdown}")
    run = laptop.run(f"deploy/checkout -n shop {QUICK}", status=3)
    assert re.search("cannot trace node-a: .*confidentiality", run.err)
    assert "leaves out the pods on node-a" in run.err
    assert run.json()["host"] == "node-b"
    assert_shows_the_spinner(run.json()["groups"][0], 3)
