"""Describes loads on real servers, builds a guest's script from them, and reads the results."""

import csv
import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from boots import MS, US
from guest import servers
from guest.initramfs import BUILD

FOLDERS = (servers.scripts, servers.debian_programs, servers.go_server)
# With one CPU the client preempts the server at once. With two, it could wait a tick for QEMU.
SETTINGS = {"cpus": 1, "shift": 0, "memory_mib": 1024}

HTTP, HTTP6, HTTPS = "http://127.0.0.1:$PORT", "http://[::1]:$PORT", "https://127.0.0.1:$PORT"


@dataclass(frozen=True)
class Load:
    """A Load is one server in a group of its own, and one run of a client against it."""

    name: str  # of the group, and of the client's files
    quota_us: int
    server: str  # a function of servers/root/etc/servers/functions.sh, and its arguments
    client: str  # a command, in which $PORT is the server's port and $NAME is the name

    @property
    def generator(self):
        return self.client.split()[0]


def hey(requests, options, connections=4):
    return f"hey -n {requests} -c {connections} -o csv {options}"


def h2load(requests, options, connections=4):
    return f"h2load -n {requests} -c {connections} --log-file $NAME.log {options}"


def ab(requests, options, connections=4):
    assert requests > 50, "with fewer requests, ab reads its p99 from beyond the end of its array"
    return f"ab -q -n {requests} -c {connections} -e $NAME.csv {options}"


def redis_benchmark(requests, options):
    return f"redis-benchmark -n {requests} -c 8 --csv -p $PORT {options}"


def each(loads):
    """Runs a test once for each load, which the test gets as its argument `load`."""
    return pytest.mark.parametrize("load", list(loads), ids=lambda load: load.name)


def start_servers(loads):
    """Returns the lines that start the servers. The first one listens on port 8000, and so on."""
    lines = [". /etc/servers/functions.sh"]
    lines += [f"make_group {load.name} {load.quota_us}" for load in loads]
    for port, load in enumerate(loads, 8000):
        lines.append(f"start_server {load.name} {port} {load.server}")
    return "\n".join(lines)


def run_clients(loads, ending=""):
    """Returns the lines that run the clients in turn, or at the same time if `ending` is &."""
    return "\n".join(
        f"aim_at {load.name}; client {load.client} >$NAME.client {ending}" for load in loads
    )


@dataclass(frozen=True)
class Figures:
    count: int
    p50_ns: float
    p99_ns: float


def figures_of(latencies):
    ordered = sorted(latencies)
    p50, p99 = (ordered[math.ceil(share * len(ordered)) - 1] for share in (0.5, 0.99))
    return Figures(len(ordered), p50, p99)


def h2load_requests(guest, name):
    """Returns each request's start, in Unix time, and its latency."""
    rows = [line.split() for line in guest.text(f"{name}.log").splitlines()]
    assert {status for _, status, _ in rows} == {"200"}
    return [(int(start) * US, int(latency) * US) for start, _, latency in rows]


def events_by_connection(guest, name):
    connections = {}
    for event in sorted(request_events(guest, name), key=lambda event: event["start_ns"]):
        connections.setdefault(event["connection"], []).append(event)
    return list(connections.values())


def h2load_latencies_with_handshakes(guest, name):
    """Adds the TLS handshake to the first request of each connection, as throttlescope does.

    h2load does not log when a connection began, so that time comes from the trace. The loads that
    open a connection for each request check it against a client's clock.
    """
    times = [[start, start + latency] for start, latency in h2load_requests(guest, name)]
    for first, *_ in events_by_connection(guest, name):
        end = first["unix_ns"] + first["end_ns"] - first["start_ns"]
        min(times, key=lambda one: abs(one[1] - end))[0] = first["unix_ns"]
    return [end - start for start, end in times]


def k6_latencies(text):
    points = [line for line in map(json.loads, text.splitlines()) if line["type"] == "Point"]
    timed = [point["data"] for point in points if point["metric"] == "http_req_duration"]
    assert {point["tags"]["status"] for point in timed} == {"200"}
    return [point["value"] * MS for point in timed]


def client_figures(guest, load):
    """Returns what the load generator measured on its own clock."""
    output = guest.text(f"{load.name}.client").splitlines()
    if load.generator == "hey":
        rows = list(csv.DictReader(output))
        assert {row["status-code"] for row in rows} == {"200"}
        return figures_of(float(row["response-time"]) * 1000 * MS for row in rows)
    if load.generator == "h2load" and HTTPS in load.client:
        return figures_of(h2load_latencies_with_handshakes(guest, load.name))
    if load.generator == "h2load":
        return figures_of(latency for _, latency in h2load_requests(guest, load.name))
    if load.generator == "k6":
        return figures_of(k6_latencies(guest.text(f"{load.name}.k6.json")))
    if load.generator == "ab":
        totals = dict(map(str.strip, line.split(":", 1)) for line in output if ":" in line)
        assert totals["Failed requests"] == "0" and "Non-2xx responses" not in totals
        table = dict(csv.reader(guest.text(f"{load.name}.csv").splitlines()))
        p50, p99 = (float(table[percent]) * MS for percent in ("50", "99"))
        return Figures(int(totals["Complete requests"]), p50, p99)
    [row] = csv.DictReader(output)
    p50, p99 = (float(row[f"{name}_latency_ms"]) * MS for name in ("p50", "p99"))
    return Figures(int(load.client.split()[2]), p50, p99)


def assert_same_count(group, count):
    assert group["requests"]["count"] == pytest.approx(count, rel=0.01)


def assert_agrees(group, client):
    """Asserts that the count is within 1% of the client's, and p50 and p99 within 5% or 1 ms."""
    assert_same_count(group, client.count)
    assert group["latency"]["p50_ns"] == pytest.approx(client.p50_ns, rel=0.05, abs=MS)
    assert group["latency"]["p99_ns"] == pytest.approx(client.p99_ns, rel=0.05, abs=MS)


def assert_shaped_by_stalls(group, client):
    """Every quota is under a fifth of its period, so a stall lasts for most of a period."""
    assert client.p99_ns > 50 * MS
    assert group["requests"]["stalled"] >= client.count / 100


def on_host(guest, *arguments, status=0):
    """Runs throttlescope on the guest's files. That is far quicker here than in the guest."""
    with tempfile.TemporaryDirectory() as folder:
        for name in guest.result.files.keys() & set(arguments):
            (Path(folder) / name).write_bytes(guest.result.files[name])
        command = [BUILD / "throttlescope", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def report(guest, name, *options):
    """Returns the text report on one group of requests.trace, without its line breaks."""
    done = on_host(guest, "report", "requests.trace", "--cgroup", f"/{name}", *options)
    return " ".join(done.stdout.split())


def request_events(guest, name):
    options = ("--json", "--type", "request", "--cgroup", f"/{name}")
    lines = on_host(guest, "events", "requests.trace", *options).stdout.splitlines()
    return [event for event in map(json.loads, lines) if event["type"] == "request"]
