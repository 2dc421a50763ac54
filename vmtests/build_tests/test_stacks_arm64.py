"""Samples the workload on arm64, where GCC keeps frame pointers by default."""

import pytest
from boots import boot, on
from guest import stacks
from profiles import folded, profile, share_calling

SCRIPT = f"""
{stacks.FUNCTIONS}
make_group app 50000
save_counters before app
start_tracer arm record --stacks --cgroup app --attach $ATTACH -o arm.trace
work app --duration 6s >/dev/null
stop_tracers arm
save_counters after app
profiles arm
"""

BOOTS = [
    boot(kernel, SCRIPT, attach, folders=(stacks.scripts,), cpus=1)
    for kernel, attach in [("6.1-arm64", "kprobe"), ("6.12-arm64", "fentry")]
]


@on(BOOTS)
def test_the_stacks_are_whole_and_named_and_add_up_to_cpu_stat(guest):
    found = profile(guest, "arm", "app")
    sampled = found["samples"] * found["sample_interval_ns"]
    assert sampled == pytest.approx(guest.cpu_stat("app")["usage_ns"], rel=0.03)
    assert share_calling(folded(guest, "arm", "app"), "main", "run_threads", "::compute") > 0.9
    assert found["truncated_share"] < 0.03 and found["unnamed_share"] < 0.03
