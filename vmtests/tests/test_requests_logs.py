"""Compares the logs of real nginx, k6 and OpenTelemetry with --requests on the same run."""

import json

import pytest
from boots import MS, boot, on
from guest import servers
from loads import (
    FOLDERS, HTTP, SETTINGS, Load, assert_agrees, client_figures, h2load, on_host, run_clients,
    start_servers,
)

K6 = Load(
    "go", 10_000, "run_go",
    "k6 run --quiet --no-usage-report --address '' --vus 4 --iterations 300 --out json=$NAME.k6.json"
    f" --env URL={HTTP}/work?rounds=200000 /etc/servers/k6.js",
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
