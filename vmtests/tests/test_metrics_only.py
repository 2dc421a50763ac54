"""Without a flight recorder, `serve` collects less. Its metrics must be the same."""

import re

import pytest
from boots import boot, on
from guest.kernels import MATRIX
from metrics import samples

POD = "kubepods/pod1b2c3d4e-0000-4000-8000-12345678000"
ID = "02cb5a1f9d34" * 5 + "abc"
GROUPS = ["spinners", "sleepy", "pinned", "batches"]
SLEEPY = "--pattern sleepy --work 700us --every 1ms --duration 1s"

# The first pod's work is in its container, and the second pod's is beside its container.
SCRIPT = f"""
make_group spinners 30000
make_group sleepy 20000
make_group pinned 20000
make_group batches 40000
make_group kubepods
for number in 1 2; do
    make_group {POD}$number 30000
    make_group {POD}$number/{ID}$number 30000
    make_group {POD}$number/beside
done
groups="{' '.join(GROUPS)} {POD}1 {POD}2"
wait_until_idle $groups
save_counters before $groups
start_tracer full serve --listen 127.0.0.1:9780 --flight-dir /tmp/traces
start_tracer lean serve
work spinners --threads 3 --duration 1s >/dev/null
work sleepy --threads 3 {SLEEPY} >/dev/null
for cpu in 1 2 3; do
    taskset -c $cpu workload --cgroup $CG/pinned {SLEEPY} >/dev/null &
    pinned="$pinned $!"
done
wait $pinned
work batches --threads 4 --pattern poisson --clump 8 --work 8ms --every 300ms --duration 3s >log
work {POD}1/{ID}1 --duration 1s >/dev/null
work {POD}2/{ID}2 --duration 10ms >/dev/null
work {POD}2/beside --duration 1s >/dev/null
wait_until_idle $groups
sleep 2
save_counters after $groups
scrape lean.txt
wget -q -O full.txt http://127.0.0.1:9780/metrics
"""
BOOTS = [boot(kernel, SCRIPT, label="metrics-only", cpus=4, shift=1) for kernel in MATRIX]


def of_group(guest, server, group):
    found = samples(guest.text(f"{server}.txt"))
    return {name: value for name, value in found.items() if f'group="{group}"' in name}


@on(BOOTS)
@pytest.mark.parametrize("group", GROUPS)
def test_the_metrics_equal_the_kernels_counters(guest, group):
    lean, kernel = of_group(guest, "lean", group), guest.cpu_stat(group)

    def total(metric):
        return sum(value for name, value in lean.items() if name.startswith(metric + "{"))

    assert total("periods_total") == kernel["periods"]
    assert total("cpu_usage_seconds_total") == pytest.approx(kernel["usage_ns"] / 1e9, 0.01)


@on(BOOTS)
@pytest.mark.parametrize("group", GROUPS)
def test_the_counts_are_those_of_a_server_that_gets_every_record(guest, group):
    lean, full = (of_group(guest, server, group) for server in ("lean", "full"))
    assert lean.keys() == full.keys()
    counts = [name for name in full if re.match(r"grants|periods|peak|\w+_count", name)]
    assert any('kind="slice"' in name and full[name] > 10 for name in counts)
    if group != "pinned":
        # A return is not counted if another thread of the group reaches that CPU before its switch.
        [returns] = [name for name in counts if 'kind="return"' in name]
        counts.remove(returns)
        assert lean[returns] <= full[returns]
    # Each server's probes read the clock themselves, up to about 20 µs apart here. If one CPU
    # stops that shortly before another starts, only one server sees a freeze. So the number of
    # freezes can differ, but their time must agree to within that difference at both ends of each.
    freezes = f'stop_duration_seconds_count{{group="{group}"}}'
    frozen = freezes.replace("_count", "_sum")
    counts.remove(freezes)
    assert lean[frozen] == pytest.approx(full[frozen], abs=40e-6 * full[freezes])
    assert {name: lean[name] for name in counts} == {name: full[name] for name in counts}


@on(BOOTS)
def test_only_a_pod_with_work_outside_its_container_has_stalls_of_its_own(guest):
    def stalls(server):
        return {
            name.split('"')[1]: value
            for name, value in samples(guest.text(f"{server}.txt")).items()
            if name.startswith("stall_duration_seconds_count") and "@" in name
        }

    lean, full = stalls("lean"), stalls("full")
    assert lean.keys() == full.keys()
    [pod] = [name for name in lean if "/" not in name]
    [idle_container] = [name for name in lean if "/" in name and name.endswith("2")]
    assert pod.endswith("2") and full[idle_container] == 0
    # Without the threads' totals, the outside work is known two periods later.
    assert lean[idle_container] <= 2 and lean[pod] + lean[idle_container] == full[pod]
