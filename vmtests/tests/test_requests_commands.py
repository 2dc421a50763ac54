"""Checks what the commands do with the requests of real servers."""

import pytest
from boots import MS, boot, length, on
from loads import (
    FOLDERS, HTTP, SETTINGS, Load, assert_agrees, client_figures, h2load, h2load_requests,
    on_host, report, request_events, run_clients, start_servers,
)
from metrics import samples

THROTTLED = Load("throttled", 10_000, "run_go", h2load(200, f"--h1 {HTTP}/work?rounds=200000"))
SLEEPY = Load("sleepy", 90_000, "run_go", h2load(300, f"--h1 {HTTP}/sleep"))
QUICK = Load("quick", 100_000, "run_nginx", h2load(100, f"--h1 {HTTP}/small"))
UNSELECTED = Load("unselected", 3_000, "run_nginx", h2load(100, f"--h1 {HTTP}/small"))
BLOCKED = Load("blocked", 100_000, "run_redis", "")
LOADS = [THROTTLED, SLEEPY, QUICK, UNSELECTED]

SCRIPT = f"""
{start_servers([*LOADS, BLOCKED])}
save_hooks() {{
    cat /sys/kernel/tracing/enabled_functions /proc/$(cat /tmp/$1.pid)/fdinfo/* >$1.hooks
}}
start_tracer without --json
save_hooks without
selected="--cgroup /throttled --cgroup /sleepy --cgroup /quick --cgroup /blocked"
start_tracer live --json --requests $selected --fail-if 'latency.p99>100ms'
save_hooks live
start_tracer record record --requests $selected -o requests.trace
start_tracer events events --json --type request --requests --cgroup /throttled
start_tracer serve serve --requests --flight-dir traces --trigger 'request>100ms' --after 1s

# One job in the sleepy server's group exceeds the quota by a little, in a few periods.
(sleep 1 && work sleepy --duration 300ms >/dev/null) &
{run_clients([SLEEPY, THROTTLED, QUICK, UNSELECTED])}
# Redis never answers this, and the client gives up.
aim_at blocked
(echo BLPOP nothing 0; sleep 1) | timeout 0.3 nc 127.0.0.1 $PORT || true
sleep 5
scrape metrics
stop_tracers without live record events serve
attempt saved throttlescope report --json requests.trace
attempt flight throttlescope report --json traces/throttled@*
"""
BOOTS = [boot("6.12", SCRIPT, label="commands", folders=FOLDERS, **SETTINGS)]


@on(BOOTS)
def test_without_the_option_no_tcp_hook_is_attached_and_no_request_is_seen(guest):
    for hook in ("tcp_data_ready", "tcp_push", "tcp_rcv_space_adjust", "tcp_destroy_sock"):
        assert hook in guest.text("live.hooks")
    assert "throttle_cfs_rq" in guest.text("without.hooks")
    assert "tcp_" not in guest.text("without.hooks")
    assert not any("tcp_" in hook for hook in guest.summary("without")["hooks"])
    assert "requests" not in guest.group("throttled", "without")


@on(BOOTS)
def test_only_the_selected_groups_requests_are_counted(guest):
    assert client_figures(guest, UNSELECTED).count == 100
    counts = {group["path"]: group["requests"]["count"] for group in guest.summary()["groups"]}
    assert counts == {"/throttled": 200, "/sleepy": 300, "/quick": 100, "/blocked": 0}


@on(BOOTS)
def test_a_server_that_is_slow_because_it_sleeps_is_told_that_its_limit_is_not_the_cause(guest):
    group, client = guest.group("sleepy"), client_figures(guest, SLEEPY)
    assert client.p99_ns > 400 * MS and group["requests"]["stalled"] > 0
    assert 0 < group["throttled_periods"] <= 4
    assert_agrees(group, client)
    assert group["tail"]["cause"] == "not_limit"
    assert "is not the cause" in report(guest, "sleepy")


@on(BOOTS)
def test_a_throttled_server_is_told_that_its_limit_is_the_cause(guest):
    assert guest.group("throttled")["tail"]["cause"] == "limit"
    assert "is not the cause" not in report(guest, "throttled")


@on(BOOTS)
def test_the_stalls_of_a_server_that_never_catches_up_are_one_episode(guest):
    group = guest.group("throttled")
    worst = group["episodes"][0]
    assert worst["stalls"] >= 0.9 * group["stalls"]["count"] > 10
    assert worst["requests"] >= 0.9 * client_figures(guest, THROTTLED).count


@on(BOOTS)
def test_a_request_with_no_reply_is_unfinished_until_the_client_gives_up(guest):
    assert guest.group("blocked")["requests"]["unfinished"] == 1
    [request] = request_events(guest, "blocked")
    assert request["kind"] == "unanswered" and 250 * MS < length(request) < 1100 * MS


@on(BOOTS)
@pytest.mark.parametrize("name", ["throttled", "sleepy", "quick"])
def test_a_recorded_trace_has_the_figures_that_were_shown_live(guest, name):
    live, saved = guest.group(name), guest.group(name, "saved")
    for count in ("count", "stalled", "unfinished", "unpaired"):
        assert saved["requests"][count] == live["requests"][count]
    # Each tracer reads the clock by itself, and a histogram's bucket is 3% wide.
    for figure in ("p50_ns", "p99_ns", "max_ns"):
        assert saved["latency"][figure] == pytest.approx(live["latency"][figure], rel=0.032)
    assert saved["tail"]["cause"] == live["tail"]["cause"]


@on(BOOTS)
def test_the_intervals_add_up_to_the_summary(guest):
    groups = [group for interval in guest.intervals() for group in interval["groups"]]
    assert sum(group["requests"]["count"] for group in groups if group["path"] == "/sleepy") == 300


@on(BOOTS)
def test_each_event_is_one_of_the_clients_requests(guest):
    events = sorted(guest.events("throttled", "request"), key=length)
    latencies = sorted(latency for _, latency in h2load_requests(guest, "throttled"))
    assert list(map(length, events)) == pytest.approx(latencies, abs=MS)
    assert {event["kind"] for event in events} == {"answered"}
    assert len({event["connection"] for event in events}) == 4


@on(BOOTS)
def test_the_metrics_have_the_clients_count_and_total_latency(guest):
    found = samples(guest.text("metrics"))
    for load in LOADS:
        latencies = [latency / 1e9 for _, latency in h2load_requests(guest, load.name)]
        group, histogram = f'group="{load.name}"', "request_duration_seconds"
        assert found[f'requests_total{{{group},kind="answered"}}'] == len(latencies)
        assert found[f"{histogram}_count{{{group}}}"] == len(latencies)
        assert found[f"{histogram}_sum{{{group}}}"] == pytest.approx(
            sum(latencies), abs=len(latencies) / 1000
        )
        up_to_50_ms = sum(latency <= 0.05 for latency in latencies)
        assert found[f'{histogram}_bucket{{{group},le="0.05"}}'] == up_to_50_ms
    assert found['requests_total{group="blocked",kind="unanswered"}'] == 1


@on(BOOTS)
def test_a_slow_request_triggers_a_trace_that_holds_it(guest):
    owners = {name.split("@")[0] for name in guest.result.files if name.startswith("traces/")}
    assert {"traces/throttled", "traces/sleepy"} <= owners and "traces/quick" not in owners
    assert guest.group("throttled", "flight")["latency"]["max_ns"] > 100 * MS


@on(BOOTS)
def test_the_gate_fails_only_for_a_group_whose_p99_is_above_the_bound(guest):
    assert client_figures(guest, QUICK).p99_ns < 100 * MS < client_figures(guest, THROTTLED).p99_ns
    assert guest.status("live") == 4
    gate = ("report", "requests.trace", "--fail-if", "latency.p99>100ms", "--cgroup")
    on_host(guest, *gate, "/throttled", status=4)
    on_host(guest, *gate, "/quick", status=0)
