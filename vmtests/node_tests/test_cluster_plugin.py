"""Runs the kubectl plugin on a real cluster in which nothing is installed."""

import base64
import json
import re
import shlex
import signal
import subprocess
import zlib

import pytest
import tracefile
from api_server import programs, wait_until
from guest import go
from laptop import PATIENCE, assert_shows_the_spinner, container, laptop_and_cluster, pod
from mac_tools import SHELLS
from product import json_lines
from screens import terminal

END_RECORD = 5


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    with laptop_and_cluster(tmp_path_factory.mktemp("cluster")) as laptop:
        yield laptop


@pytest.fixture
def one_pod(laptop):
    return f"{laptop.pod_on('node-a')} -n shop"


def last_record(trace):
    return list(tracefile.records(trace.read_bytes()))[-1][0]


def test_a_pods_name_gives_its_report(laptop):
    name = laptop.pod_on("node-a")
    run = laptop.run(f"{name} -n shop --duration 5s", TZ="Asia/Kolkata")
    assert run.out.count(f"shop/{name}/app is saturated") == 1
    assert "kubectl -n shop set resources deployment/checkout -c app" in run.out
    assert f"kubectl throttlescope {name} -n shop --requests" in run.out
    assert "sudo" not in run.out and "--stall" not in run.out
    assert re.search(r"Traced on host 'node-a' for 5 s, from .* IST \(UTC\+05:30\)", run.out)
    assert run.err.splitlines() == [
        "Starting a temporary pod in the namespace 'shop' on node-a.",
        f"Tracing shop/{name} on node-a for 5s. Ctrl-C ends it sooner.",
        "Making the report.",
    ]


def test_replicas_on_two_nodes_give_one_report_and_whole_traces(laptop):
    arguments = "deploy/checkout -nshop -c app --duration=5s -o json --save both.trace"
    report = laptop.run(arguments, shell=SHELLS["bash"]).json()
    rows = {row["host"]: row for row in report["groups"] if row["workload"] == "shop/checkout/app"}
    assert set(rows) == {"node-a", "node-b"}
    assert not any("proxy" in row["workload"] for row in report["groups"])
    assert report["worst"]["groups"][0]["recommendation"]["action"] == "raise_limit"
    for node, row in rows.items():
        assert_shows_the_spinner(row, 5)
        trace = laptop.folder / f"both-{node}.trace"
        assert last_record(trace) == END_RECORD and trace.stat().st_mode & 0o777 == 0o600
        [here] = json_lines("report", trace, "--container", "app")
        assert here["complete"] and here["host"] == node
        assert row["stalls"] in [group["stalls"] for group in here["groups"]]


def test_a_page_covers_both_nodes_and_a_gate_fails_with_status_4(laptop):
    arguments = "-l app=checkout -A --duration 3s -o report.html --fail-if 'stalled_share>10%'"
    run = laptop.run(arguments, status=4, shell=SHELLS["zsh"])
    page = (laptop.folder / "report.html").read_text()
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert {row[1] for row in data["allTraces"]["rows"][1:]} == {"node-a", "node-b"}
    assert page.endswith("</html>\n") and run.out == ""
    assert "stalled_share" in run.err and "node-a.trace" in run.err and "node-b.trace" in run.err


def test_requests_are_counted_and_a_gate_that_holds_gives_status_0(laptop):
    server = container("web", "echo hello >/tmp/index.html; exec httpd -f -h /tmp", "200m")
    laptop.cluster.apply(pod("web", "node-a", server))
    laptop.wait_until_running("web")
    address = laptop.cluster.get("pod web -n shop")["status"]["podIP"]
    run = laptop.start("pod web -n shop --requests --json --duration 5m --fail-if latency.p50>9s")
    run.wait_for("Tracing")
    fetch = f"for i in $(seq 25); do busybox wget -q -O - http://{address}; done; sleep 2"
    assert laptop.cluster.nodes["node-a"].shell(fetch) == 25 * "hello\n"
    # Ctrl-C ends the trace, and the report still follows.
    run.signal(signal.SIGINT)
    [group] = laptop.finish(run).json()["groups"]
    assert group["requests"]["count"] == 25
    laptop.cluster.run("kubectl delete pod web -n shop")


def test_the_pod_has_the_fewest_privileges_and_record_ends_on_ctrl_c(laptop, one_pod):
    run = laptop.start(f"record {one_pod} -o pod.trace")
    run.wait_for("until Ctrl-C")
    [tracer] = laptop.tracer_objects("pods")
    status = laptop.cluster.nodes["node-a"].shell(
        "for pid in $(busybox pidof throttlescope); do grep -e ^CapEff -e ^Seccomp: -e ^NSpid"
        " /proc/$pid/status; done"
    )
    run.signal(signal.SIGINT)
    laptop.finish(run)
    assert set(re.findall(r"CapEff:\s+(\w+)", status)) == {f"{1 << 38 | 1 << 39:016x}"}
    assert set(re.findall(r"Seccomp:\s+(\w+)", status)) == {"2"}
    assert all(len(pids.split()) == 2 for pids in re.findall(r"NSpid:(.*)", status))
    mounts = tracer["spec"]["containers"][0]["volumeMounts"]
    assert [one["name"] for one in mounts if not one.get("readOnly")] == ["work"]
    assert last_record(laptop.folder / "pod.trace") == END_RECORD
    assert "'pod.trace' exists" in laptop.run(f"record {one_pod} -o pod.trace", status=2).err


def test_a_node_that_needs_another_capability_gets_a_second_pod(laptop, one_pod):
    # Debian allows kprobes only with CAP_SYS_ADMIN.
    assert laptop.cluster.nodes["node-a"].shell("cat /proc/sys/kernel/perf_event_paranoid") == "3\n"
    run = laptop.run(f"{one_pod} -c app --attach kprobe --duration 3s --json")
    assert "also needs the capability SYS_ADMIN" in run.err
    assert_shows_the_spinner(run.json()["groups"][0], 3)


def test_with_runtimes_the_pod_sees_the_nodes_processes(laptop):
    server = container("go", "exec /programs/go-old 1h", "100m")
    server["volumeMounts"] = [{"name": "programs", "mountPath": "/programs"}]
    server["securityContext"] = {"runAsUser": 1000}
    manifest = pod("go", "node-a", server)
    manifest["spec"]["volumes"] = [{"name": "programs", "hostPath": {"path": "/usr/local/bin"}}]
    laptop.cluster.apply(manifest)
    laptop.wait_until_running("go")
    [group] = laptop.run("go -n shop --runtimes --duration 5s --json").json()["groups"]
    assert [runtime["kind"] for runtime in group["runtimes"]] == ["go"]
    laptop.cluster.run("kubectl delete pod go -n shop")


def test_a_profile_names_a_pods_code_and_the_report_has_a_flame_graph(laptop):
    server = container("spin", "exec /programs/split-static 9000000", "100m")
    server["volumeMounts"] = [{"name": "programs", "mountPath": "/programs"}]
    server["securityContext"] = {"runAsUser": 1000}
    manifest = pod("spin", "node-a", server)
    manifest["spec"]["volumes"] = [{"name": "programs", "hostPath": {"path": "/usr/local/bin"}}]
    laptop.cluster.apply(manifest)
    laptop.wait_until_running("spin")

    run = laptop.run("profile spin -n shop --duration 10s -o cpu.pprof --save spin.trace")
    assert "also needs the capability SYS_ADMIN" in run.err and "cannot be named" not in run.err
    assert " seventy\n" in go.run_go("1.19", "tool", "pprof", "-top", laptop.folder / "cpu.pprof")
    [found] = json_lines("profile", laptop.folder / "spin.trace")
    assert found["name"] == "shop/spin/spin" and found["unnamed_share"] < 0.1

    laptop.run("spin -n shop --stacks --duration 5s -o spin.html")
    page = (laptop.folder / "spin.html").read_text()
    [group] = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["groups"]
    assert b"seventy" in zlib.decompress(base64.b64decode(group["profile"]["names"]))
    laptop.cluster.run("kubectl delete pod spin -n shop")


def test_top_shows_the_pod_and_a_report_has_colours_on_a_terminal(laptop, one_pod):
    names = ("PATH", "KUBECONFIG", "HOME", "TMPDIR", "NO_PROXY")
    plugin = [*(f"{name}={laptop.environment[name]}" for name in names), "kubectl", "throttlescope"]
    with terminal(columns=120, rows=60) as tmux:

        def wait_for(text):
            wait_until(lambda: text in tmux.screen(), tmux.screen, 400)

        def run(arguments):
            command = shlex.join(["env", *plugin, *f"{arguments} {one_pod} {PATIENCE}".split()])
            (laptop.folder / "line").write_text(f"clear; {command}; echo status $?\n")
            tmux.run(".", laptop.folder / "line")

        run("top")
        wait_for("saturated")
        assert "/app" in tmux.screen()
        tmux.press("q")
        wait_for("status 0")
        run("--duration 2s")
        wait_for("Traced on host")
        wait_for("status 0")
        assert re.search(r"\x1b\[[\d;]+m\S+ is saturated", tmux.screen("-e"))
        assert "throttlescope-end" not in tmux.screen()
    assert laptop.tracer_objects() == []


def test_a_wrong_gate_is_refused_before_anything_is_recorded(laptop, one_pod):
    run = laptop.run(f"{one_pod} --fail-if 'stalls.p99>20' --duration 1h", status=2)
    assert "--fail-if" in run.err and "Tracing" not in run.err


def test_a_trace_that_exec_cuts_short_is_reported(laptop, one_pod):
    """This kubectl loses the end of a recording and succeeds, as the real one sometimes does."""
    folder = laptop.folder / "lossy"
    folder.mkdir()
    (folder / "kubectl").write_text(f"""#!/bin/sh
case "$*" in
*" record "*) {programs()}/kubectl "$@" | head -c 2000 ;;
*) exec {programs()}/kubectl "$@" ;;
esac
""")
    (folder / "kubectl").chmod(0o755)
    run = laptop.run(
        f"record {one_pod} -o cut.trace --duration 1m", status=1, PATH=f"{folder}:{laptop.path}"
    )
    assert "was cut short after 2000 bytes" in run.err
    assert (laptop.folder / "cut.trace").stat().st_size == 2000


@pytest.mark.parametrize("shell", SHELLS)
def test_ctrl_c_while_tracing_still_gives_a_whole_report(laptop, one_pod, shell):
    run = laptop.start(f"{one_pod} --duration 1h --json", shell=SHELLS[shell])
    run.wait_for("Tracing")
    run.signal(signal.SIGINT)
    assert laptop.finish(run).json()["complete"]


def test_a_recording_is_kept_if_its_report_cannot_be_written(laptop, one_pod):
    run = laptop.run(f"{one_pod} --duration 1s -o /dev/full", status=1)
    [trace] = laptop.temporary.glob("throttlescope-traces.*/node-a.trace")
    assert str(trace.parent) in run.err and last_record(trace) == END_RECORD


def test_ctrl_c_while_the_pod_starts_leaves_nothing(laptop, one_pod):
    # With these preferences, kubectl would ask before it deletes anything.
    asks = {"name": "interactive", "default": "true"}
    (laptop.folder / "kuberc").write_text(json.dumps({
        "apiVersion": "kubectl.config.k8s.io/v1beta1", "kind": "Preference",
        "defaults": [{"command": "delete", "options": [asks]}],
    }))
    run = laptop.start(one_pod, KUBERC="kuberc")
    run.wait_for("Starting")
    assert laptop.tracer_objects() != []
    run.signal(signal.SIGINT)
    assert laptop.finish(run, 130).out == ""


# A laptop that sleeps leaves its connections open, and one that is killed closes them.
@pytest.mark.parametrize("loss", [signal.SIGSTOP, signal.SIGKILL], ids=["asleep", "killed"])
def test_the_cluster_removes_the_pod_of_a_lost_laptop(laptop, one_pod, loss):
    run = laptop.start(f"record {one_pod} -o lost-{loss.name}.trace")
    run.wait_for("Tracing")
    run.signal(loss)
    wait_until(lambda: not laptop.tracer_objects(), laptop.tracer_objects, 300)
    assert laptop.cluster.nodes["node-a"].shell("busybox pidof throttlescope") == ""
    run.signal(signal.SIGKILL)
    run.process.wait()
    subprocess.run(["find", laptop.temporary, "-mindepth", "1", "-delete"], check=True)
