"""Compares the logs of real nginx, k6 and OpenTelemetry with --requests on the same run."""

import json

import pytest
from boots import MS, US, boot, on
from guest import servers
from loads import (
    FOLDERS, HTTP, SETTINGS, Load, assert_agrees, assert_shaped_by_stalls, client_figures, each,
    figures_of, h2load, on_host, run_clients, start_servers,
)

K6 = Load(
    "go", 10_000, "run_go",
    "k6 run --quiet --no-usage-report --address '' --vus 4 --iterations 300"
    f" --out json=$NAME.k6.json --env URL={HTTP}/work?rounds=200000 /etc/servers/k6.js",
)
NGINX = Load(
    "nginx", 3_000, "run_nginx '' 'access_log /out/access.log timed;'",
    h2load(400, f"--h1 {HTTP}/small"),
)
NODE = Load("node", 15_000, "run_node_with_opentelemetry", h2load(300, f"--h1 {HTTP}/?rounds=5000"))
LOADS = [K6, NGINX, NODE]

SCRIPT = f"""
make_group collector
{start_servers(LOADS)}
traced_node=$!
start_server collector 4318 node /etc/servers/collector.js
start_tracer record record --requests -o requests.trace
{run_clients(LOADS)}
sleep 0.5 # A stall can come between the last reply and the end of its span.
stop_tracers record
set_limit node max
kill $traced_node
wait $traced_node
attempt live throttlescope report --json requests.trace
"""
PROGRAMS = (*FOLDERS, servers.node, servers.opentelemetry, servers.k6)
BOOTS = [boot("6.12", SCRIPT, label="logs", folders=PROGRAMS, **SETTINGS)]

# k6 needs micromamba, and the SDK needs npm.
pytestmark = pytest.mark.full


def nginx_latencies(text):
    return [float(line.split()[-1]) * 1000 * MS for line in text.splitlines()]


def otlp_latencies(text):
    return [
        int(span["endTimeUnixNano"]) - int(span["startTimeUnixNano"])
        for batch in map(json.loads, text.splitlines())
        for resource in batch["resourceSpans"]
        for scope in resource["scopeSpans"]
        for span in scope["spans"]
    ]


def zipkin_latencies(text):
    return [span["duration"] * US for batch in map(json.loads, text.splitlines()) for span in batch]


def read_with_log(guest, load, log):
    """Returns the group with the log's requests, and the notes on standard error."""
    options = ("--json", "--cgroup", f"/{load.name}", "--request-log", log)
    done = on_host(guest, "report", "requests.trace", *options)
    [group] = json.loads(done.stdout)["groups"]
    assert group["requests"]["source"] == "log"
    return group, done.stderr


@on(BOOTS)
@each(LOADS)
def test_the_sockets_agree_with_the_client(guest, load):
    group, client = guest.group(load.name), client_figures(guest, load)
    assert_agrees(group, client)
    assert_shaped_by_stalls(group, client)


@on(BOOTS)
def test_a_clients_log_gives_the_same_answer_as_the_sockets(guest):
    logged, notes = read_with_log(guest, K6, "go.k6.json")
    assert_agrees(logged, client_figures(guest, K6))
    assert logged["tail"]["cause"] == guest.group("go")["tail"]["cause"] == "limit"
    assert "The two agree." in notes


@on(BOOTS)
@pytest.mark.parametrize(
    "load, log, latencies_in",
    [
        pytest.param(NGINX, "access.log", nginx_latencies, id="nginx"),
        pytest.param(NODE, "otlp.json", otlp_latencies, id="otlp"),
        pytest.param(NODE, "zipkin.json", zipkin_latencies, id="zipkin"),
    ],
)
def test_a_servers_own_log_is_read_and_its_lower_latency_is_explained(
    guest, load, log, latencies_in
):
    written, client = figures_of(latencies_in(guest.text(log))), client_figures(guest, load)
    assert written.count == client.count and written.p99_ns < 0.75 * client.p99_ns
    logged, notes = read_with_log(guest, load, log)
    assert_agrees(logged, written)
    assert logged["tail"]["cause"] == "hidden"
    assert "starts its clock only when it reads a request" in notes
    # The report gives a bound for the true p99, which the client knows.
    assert 0.95 * client.p99_ns <= logged["tail"]["max_p99_ns"] <= 2 * client.p99_ns
