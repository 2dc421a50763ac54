"""Compares --requests with real load generators, on nginx, Redis and a Go server."""

from dataclasses import replace

from boots import MS, boot, length, on
from loads import (
    FOLDERS, HTTP, HTTP6, HTTPS, SETTINGS, Load, ab, assert_agrees, assert_same_count,
    assert_shaped_by_stalls, client_figures, each, events_by_connection, figures_of, h2load,
    h2load_requests, hey, redis_benchmark, report, request_events, run_clients, start_servers,
)

WORK = "work?rounds=50000"
NGINX_TLS12 = "run_nginx ssl 'ssl_protocols TLSv1.2;'"
NGINX_TLS13 = "run_nginx ssl 'ssl_protocols TLSv1.3;'"
CLOSE = "-disable-keepalive"

# Each client sends a request as soon as it has a reply, so each server uses up every quota. The
# quotas allow up to 100 requests in a period, and the stall then delays one on each
# connection. hey has Go's TLS, and h2load and ab have OpenSSL's.
#
# A client that opens a TLS connection spends a millisecond on its key before it sends anything, and
# no server can see that time. The quota for these loads is so small that every handshake meets a
# stall, and that millisecond is then less than 5% of the median.
UPSTREAM = Load("upstream", 10_000, "run_go", hey(4, f"{HTTP}/work"))
PROXY = Load(
    "nginx-proxy", 4_000, "run_nginx '' 'location / { proxy_pass http://127.0.0.1:8000; }'",
    h2load(300, f"--h1 {HTTP}/work"),
)
THROTTLED = [
    PROXY,
    Load("nginx", 3_000, "run_nginx", h2load(600, f"--h1 {HTTP}/small")),
    Load("nginx-ipv6-close", 3_000, "run_nginx", hey(300, f"{CLOSE} {HTTP6}/small")),
    Load("nginx-deferred", 3_000, "run_nginx deferred", ab(300, f"{HTTP}/small")),
    Load("nginx-writes", 5_000, "run_nginx", h2load(200, f"--h1 {HTTP}/large")),
    Load("nginx-sendfile", 3_000, "run_nginx '' 'sendfile on; tcp_nopush on;'",
         h2load(200, f"--h1 {HTTP}/large")),
    Load("nginx-tls12", 5_000, NGINX_TLS12, h2load(600, f"--h1 {HTTPS}/small")),
    Load("nginx-tls13", 5_000, NGINX_TLS13, h2load(600, f"--h1 {HTTPS}/small")),
    Load("nginx-tls12-close", 2_000, NGINX_TLS12, ab(60, f"{HTTPS}/small", connections=1)),
    Load("nginx-tls13-close", 2_000, NGINX_TLS13, ab(60, f"{HTTPS}/small", connections=1)),
    Load("redis", 2_000, "run_redis", redis_benchmark(1000, "-t set")),
    Load("redis-ipv6-close", 3_000, "run_redis", redis_benchmark(500, "-t get -k 0 -h ::1")),
    Load("go", 10_000, "run_go", hey(300, f"{HTTP}/{WORK}")),
    Load("go-ipv6-close", 10_000, "run_go", hey(200, f"{CLOSE} {HTTP6}/{WORK}")),
    Load("go-stream", 10_000, "run_go", hey(100, f"{HTTP}/stream?rounds=10000")),
    Load("go-post", 10_000, "run_go", h2load(200, f"--h1 -d /tmp/www/large {HTTP}/work")),
    Load("go-tls12", 10_000, "run_go 1.2", hey(200, f"-host guest {HTTPS}/{WORK}", connections=1)),
    Load("go-tls13", 10_000, "run_go 1.3", h2load(300, f"--h1 {HTTPS}/{WORK}")),
    Load("go-tls12-close", 2_000, "run_go 1.2",
         hey(40, f"-host guest {CLOSE} {HTTPS}/{WORK}", connections=1)),
    Load("go-tls13-close", 2_000, "run_go 1.3",
         hey(40, f"-host guest {CLOSE} {HTTPS}/{WORK}", connections=1)),
]
OVERLAPPING = [
    Load("nginx-h2c", 2_000, "run_nginx http2", h2load(600, f"-m 4 {HTTP}/small")),
    Load("nginx-h2", 4_000, "run_nginx 'ssl http2'", h2load(600, f"-m 4 {HTTPS}/small")),
    Load("go-h2c", 10_000, "run_go", h2load(300, f"-m 4 {HTTP}/{WORK}")),
    Load("go-h2", 10_000, "run_go 1.3", h2load(300, f"-m 4 {HTTPS}/{WORK}")),
    Load("nginx-pipelined", 2_000, "run_nginx", h2load(600, f"--h1 -m 4 {HTTP}/small")),
]
# These clients connect before the trace begins. CALLER's client has a limit of its own.
EARLY = [
    Load("early", 3_000, "run_nginx", h2load(900, f"--h1 {HTTP}/small")),
    Load("early-tls", 10_000, "run_go 1.3", h2load(450, f"--h1 {HTTPS}/{WORK}")),
]
CALLED = Load("called", 10_000, "run_nginx", h2load(300, f"--h1 {HTTP}/small"))
# When a request finds no idle connection, Go's client opens one, and then takes whichever is free
# first. The server never sees that wait, and many of its handshakes lead to no request.
SPARE = Load("go-spare", 15_000, "run_go 1.3", hey(60, f"-host guest {HTTPS}/{WORK}"))
LOADS = [UPSTREAM, *THROTTLED, *OVERLAPPING, SPARE]

SCRIPT = f"""
attempt doctor throttlescope doctor --json
make_group caller 2000
{start_servers([*LOADS, *EARLY, CALLED])}
aim_at called
(enter caller && exec {CALLED.client}) >called.client &
until grep -q ":$(printf %04X $PORT) 01 " /proc/net/tcp; do pause 0.05; done
killall -STOP h2load
{run_clients(EARLY, "&")}
pause 0.2
killall -STOP h2load
sleep 1
date +%s >paused

start_tracer record record --requests --attach $ATTACH -o requests.trace
killall -CONT h2load
while pidof h2load >/dev/null; do pause 0.5; done
{run_clients(LOADS)}
stop_tracers record
attempt live throttlescope report --json requests.trace
"""
BOOTS = [
    boot(kernel, SCRIPT, attach, cgroup=cgroup, folders=FOLDERS, **SETTINGS)
    for kernel, attach, cgroup in [
        ("5.10", "fentry", 1), ("6.1", "kprobe", 2),
        ("6.12", "fentry", 2), ("6.18", "kprobe", 1), ("7.3", "fentry", 2),
    ]
]
# This kernel can preempt a thread, and so throttle it, in the middle of an fentry program.
PREEMPTING = boot(
    "6.12", f"dmesg | grep -q 'Dynamic Preempt: full'\n{SCRIPT}", label="preempt", full=True,
    kernel_arguments="preempt=full", folders=FOLDERS, **SETTINGS,
)
BOOTS.append(PREEMPTING)

# Emulation on the host's clock is slow, so these servers need larger quotas.
RACING = [replace(load, quota_us=20_000) for load in [UPSTREAM, *THROTTLED]]
PARALLEL_SCRIPT = f"""
{start_servers(RACING)}
start_tracer live --json --requests --ring-size 16M --save requests.trace
{run_clients(RACING)}
stop_tracers live
"""
PARALLEL = [boot("6.12", PARALLEL_SCRIPT, parallel=True, folders=FOLDERS, memory_mib=1024)]


@on(BOOTS)
@each(THROTTLED)
def test_the_count_and_the_percentiles_are_the_clients(guest, load):
    group, client = guest.group(load.name), client_figures(guest, load)
    assert_agrees(group, client)
    assert_shaped_by_stalls(group, client)


@on(BOOTS)
@each(THROTTLED)
def test_requests_that_follow_each_other_are_all_paired(guest, load):
    requests = guest.group(load.name)["requests"]
    assert (requests["source"], requests["unpaired"]) == ("sockets", 0)
    assert requests["unfinished"] <= requests["count"] / 100
    assert "overlap" not in report(guest, load.name)


@on(BOOTS)
@each(THROTTLED)
def test_the_limit_is_named_as_the_cause_of_the_tail(guest, load):
    assert guest.group(load.name)["tail"]["cause"] == "limit"


@on(BOOTS)
@each(load for load in THROTTLED if load.name in ("nginx", "nginx-deferred", "redis-ipv6-close"))
def test_a_request_that_waits_for_a_frozen_server_is_unread_for_that_time(guest, load):
    slow = [event for event in request_events(guest, load.name) if length(event) > 50 * MS]
    unread = [event for event in slow if event["unread_ns"] > 50 * MS]
    # A stall can also begin after the server has read a request.
    assert unread and all(event["unread_ns"] <= length(event) for event in slow)
    assert all(event["stalled_ns"] > 0.9 * length(event) for event in slow)


@on(BOOTS)
@each(EARLY)
def test_connections_from_before_the_trace_are_timed(guest, load):
    requests, paused = h2load_requests(guest, load.name), int(guest.text("paused")) * 1000 * MS
    traced = [latency for start, latency in requests if start > paused]
    assert 200 < len(traced) < len(requests) - 4
    assert_agrees(guest.group(load.name), figures_of(traced))


@on(BOOTS)
def test_a_handshake_that_leads_to_no_request_is_not_counted(guest):
    assert "TLS handshake error" in guest.text(f"{SPARE.name}.server")
    assert_same_count(guest.group(SPARE.name), client_figures(guest, SPARE).count)


@on(BOOTS)
def test_a_proxys_calls_are_requests_only_to_its_upstream(guest):
    proxied, direct = (client_figures(guest, load).count for load in (PROXY, UPSTREAM))
    assert len(request_events(guest, PROXY.name)) == proxied
    assert len(request_events(guest, UPSTREAM.name)) == proxied + direct


@on(BOOTS)
def test_nginx_is_found_with_its_one_worker(guest):
    [found] = guest.group("nginx")["runtimes"]
    assert (found["kind"], found["threads"]) == ("nginx", 1)


@on(BOOTS)
def test_a_throttled_client_has_no_requests(guest):
    assert guest.group("caller")["throttled_periods"] > 0
    assert guest.group("called")["requests"]["count"] > 200
    assert request_events(guest, "caller") == []


@on(BOOTS)
@each(OVERLAPPING)
def test_overlapping_requests_get_the_caveat_and_no_latency(guest, load):
    group = guest.group(load.name)
    assert group["requests"]["count"] == 0 and group["requests"]["unpaired"] > 0
    assert [group["latency"][name] for name in ("p50_ns", "p99_ns", "max_ns")] == [None] * 3
    assert "overlap" in report(guest, load.name)


@on(BOOTS)
@each(OVERLAPPING)
def test_overlapping_requests_still_have_arrivals_and_unread_waits(guest, load):
    requests = guest.group(load.name)["requests"]
    latencies = [latency for _, latency in h2load_requests(guest, load.name)]
    # One packet can carry all four requests that a connection has open.
    assert requests["unpaired"] >= len(latencies) / 4
    # The client's last two messages can be HTTP/2's and TLS's goodbyes, which it does not time.
    timed = [event for events in events_by_connection(guest, load.name) for event in events[:-2]]
    longest = max(event["unread_ns"] or 0 for event in timed)
    assert 50 * MS < longest <= min(max(latencies) * 1.05, requests["unread"]["max_ns"])


@on(BOOTS)
def test_the_hooks_are_of_the_kind_asked_for_and_lose_no_request(guest):
    summary = guest.summary()
    assert {f"{guest.attach}:tcp_data_ready", f"{guest.attach}:tcp_push"} <= set(summary["hooks"])
    # The kernel skips a kprobe in an interrupt that arrives while another kprobe's program runs.
    possible = {"probe_misses"} if guest.attach == "kprobe" else set()
    lost = {what for what, count in summary["lost"].items() if count}
    assert lost <= possible and summary["complete"] == (not lost)


@on(BOOTS)
def test_doctor_checks_that_requests_can_be_timed(guest):
    [findings] = guest.records("doctor.out")
    [check] = [check for check in findings["checks"] if check["name"] == "requests"]
    assert check["result"] == "ok" and guest.status("doctor") == 0


@on(PARALLEL)
@each(RACING[1:])
def test_the_count_is_the_clients_when_cpus_run_at_the_same_time(guest, load):
    group = guest.group(load.name)
    assert_same_count(group, client_figures(guest, load).count)
    assert group["requests"]["unpaired"] == 0
