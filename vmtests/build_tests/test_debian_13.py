"""The binary that Debian 13's compilers and libbpf built loads its probes, and counts correctly."""

from pathlib import Path

from boots import BootOutput, boot, on
from guest.kernels import MATRIX

BINARY = Path(__file__).resolve().parents[2] / "build/debian-13/throttlescope"
REQUESTS = 200

SCRIPT = f"""
strings /bin/throttlescope | grep '^GCC: ' >compilers
make_group spinner 25000
make_group sleepy 20000
make_group server 50000
groups="spinner sleepy server"
wait_until_idle $groups
save_counters before $groups
start_tracer live --attach $ATTACH --json --requests
work spinner --duration 1s >spinner.json
work sleepy --threads 5 --pattern sleepy --work 700us --every 1ms --duration 1s >sleepy.json
work server --pattern server --rounds {REQUESTS} >server.json &
sleep 0.5
workload --pattern client --rounds {REQUESTS} >client.json
wait $!
wait_until_idle $groups
stop_tracers live
save_counters after $groups
"""

# The binary has the same name as the one of the usual build, so it replaces that one in the guest.
BOOTS = [
    *(boot(kernel, SCRIPT, programs=(BINARY,)) for kernel in MATRIX),
    boot("5.10", SCRIPT, "kprobe", cgroup=1, programs=(BINARY,)),
    boot("6.12", SCRIPT, "kprobe", programs=(BINARY,)),
]


@on(BOOTS)
def test_the_guest_has_the_binary_that_gcc_14_built(guest: BootOutput) -> None:
    compilers = guest.text("compilers").splitlines()
    assert compilers and all("Debian 14." in line for line in compilers)


@on(BOOTS)
def test_the_counts_equal_cpu_stat(guest: BootOutput) -> None:
    for name in ("spinner", "sleepy"):
        guest.assert_equals_cpu_stat(name)


@on(BOOTS)
def test_every_request_is_counted(guest: BootOutput) -> None:
    assert guest.group("server")["requests"]["count"] == REQUESTS
