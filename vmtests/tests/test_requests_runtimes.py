"""Compares --requests with real load generators on Node.js, and on Go with several CPUs."""

from boots import boot, on
from guest import servers
from loads import (
    FOLDERS, HTTP, HTTP6, HTTPS, SETTINGS, Load, assert_agrees, assert_shaped_by_stalls,
    client_figures, each, h2load, hey, run_clients, start_servers,
)

NODE = [
    Load("node", 15_000, "run_node", h2load(300, f"--h1 {HTTP}/?rounds=5000")),
    Load("node-ipv6-close", 15_000, "run_node", hey(200, f"-disable-keepalive {HTTP6}/")),
    Load("node-tls13", 15_000, "run_node 1.3", h2load(600, f"--h1 {HTTPS}/")),
]
# With two CPUs, a client can wait a tick for QEMU. This server is so far behind that even its
# median request waits for a refill, and that tick is less than 5% of it.
SEVERAL_CPUS = Load(
    "go", 15_000, "run_go", h2load(192, f"--h1 {HTTP}/work?rounds=300000", connections=32)
)


def script(loads):
    return f"""
{start_servers(loads)}
start_tracer live --json --requests --attach $ATTACH --save requests.trace
{run_clients(loads)}
stop_tracers live
"""


NODE_BOOTS = [
    boot(kernel, script(NODE), attach, "node", folders=(*FOLDERS, servers.node), **SETTINGS)
    for kernel, attach in [("6.1", "fentry"), ("7.3", "kprobe")]
]
GO_BOOTS = [
    boot("6.12", script([SEVERAL_CPUS]), "kprobe", "go", full=True, folders=FOLDERS, shift=0)
]


@on(NODE_BOOTS)
@each(NODE)
def test_a_node_servers_count_and_percentiles_are_the_clients(guest, load):
    group, client = guest.group(load.name), client_figures(guest, load)
    assert_agrees(group, client)
    assert_shaped_by_stalls(group, client)
    assert group["requests"]["unpaired"] == 0


@on(GO_BOOTS)
def test_a_server_on_two_cpus_has_the_clients_count_and_percentiles(guest):
    group, client = guest.group("go"), client_figures(guest, SEVERAL_CPUS)
    assert group["runnable"]["max"] >= 2
    assert_agrees(group, client)
    assert_shaped_by_stalls(group, client)
