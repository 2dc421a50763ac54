"""Checks that requests which the tracer has no room for are counted as lost."""

import pytest
from boots import boot, length, on
from loads import (
    FOLDERS, HTTP, SETTINGS, Load, client_figures, h2load, h2load_requests, request_events,
    run_clients, start_servers,
)

STEADY = Load("steady", 10_000, "run_go", h2load(400, f"--h1 --rps 25 {HTTP}/work?rounds=50000"))
RING_SCRIPT = f"""
{start_servers([STEADY])}
start_tracer live --json --requests --ring-size 16K --save requests.trace
(sleep 1 && signal_tracer live STOP && sleep 2 && signal_tracer live CONT) &
{run_clients([STEADY])}
stop_tracers live
"""
RING = [boot("7.3", RING_SCRIPT, label="ring", folders=FOLDERS, **SETTINGS)]

# The probes keep unread arrivals in 16,384 buckets of four. With this many connections, about 17
# arrivals are expected to find their bucket full.
CONNECTIONS = 12_000
CROWD = Load(
    "crowd", 200_000, f"run_nginx backlog={CONNECTIONS} 'keepalive_timeout 0;'",
    h2load(CONNECTIONS, f"--h1 {HTTP}/small", connections=CONNECTIONS),
)
TABLE_SCRIPT = f"""
ulimit -n {2 * CONNECTIONS}
echo {CONNECTIONS} >/proc/sys/net/core/somaxconn
{start_servers([CROWD])}
start_tracer live --json --requests --ring-size 16M
sleep 3
killall -STOP nginx
(sleep 5 && killall -CONT nginx) &
{run_clients([CROWD])}
stop_tracers live
"""
TABLE = [boot("6.12", TABLE_SCRIPT, label="table", folders=FOLDERS, **SETTINGS)]

pytestmark = pytest.mark.full


@on(RING)
def test_a_full_ring_buffer_makes_the_summary_incomplete(guest):
    summary, count = guest.summary(), guest.group("steady")["requests"]["count"]
    assert not summary["complete"] and summary["lost"]["events"] > 0
    # The reader was stopped for half of the run.
    assert 150 < count < client_figures(guest, STEADY).count - 100


@on(RING)
def test_no_request_is_paired_across_the_loss(guest):
    longest = max(latency for _, latency in h2load_requests(guest, "steady"))
    assert 0 < max(map(length, request_events(guest, "steady"))) <= longest


@on(TABLE)
def test_each_request_is_either_timed_or_counted_as_lost(guest):
    summary, count = guest.summary(), guest.group("crowd")["requests"]["count"]
    assert summary["lost"]["events"] == 0 and 0 < summary["lost"]["requests"] < 100
    assert count + summary["lost"]["requests"] == client_figures(guest, CROWD).count == CONNECTIONS
    assert not summary["complete"]
