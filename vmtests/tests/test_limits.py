"""Checks names and `limits` on a real kernel, with cgroup paths like those of a kubelet."""

from boots import MS, VCPU_WAIT, assert_same_spans, boot, during, on

SCRIPT = r"""
uid=1b2c3d4e-0000-4000-8000-123456789abc
id=$(echo app | sha256sum | cut -c 1-64)
make_group kubepods
make_group idle 50000
start_tracer live --json --pod shop/checkout
start_tracer events events --json --pod shop/checkout
make_group kubepods/pod$uid 30000
make_group kubepods/pod$uid/$id 30000
sleep 0.3
mkdir -p /var/log/pods/shop_checkout-x2x9k_$uid /var/log/containers
touch /var/log/containers/checkout-x2x9k_shop_app-$id.log
sleep 1
work kubepods/pod$uid/$id --cpus 1 --pattern poisson --work 45ms --every 150ms \
    --duration 3s >app.json
stop_tracers live events

work idle --cpus 1 --duration 1h >/dev/null &
sleep 0.3
attempt limits su nobody -c 'throttlescope limits --json --interval 2s'
attempt samples su nobody -c 'throttlescope limits --json --watch --duration 2s --cgroup idle'
attempt one throttlescope limits --watch --duration 1s --cgroup idle
attempt many throttlescope limits --watch --duration 2s
"""
# A kubelet writes each limit once, and setting the phase would write it three times.
BOOTS = [
    boot(kernel, SCRIPT, cgroup=cgroup, label="limits", refill_phase_us=None)
    for kernel, cgroup in (("6.1", 1), ("7.3", 2))
]


@on(BOOTS)
def test_a_pod_named_late_is_one_row_whose_stalls_are_all_that_its_thread_saw(guest):
    [row] = guest.summary()["groups"]
    assert row["name"] == "shop/checkout-x2x9k/app" and len(row["folded"]) == 1
    [thread] = guest.threads("app")
    stalls = during(guest.events(row["path"][1:], "stall"), thread)
    assert_same_spans(stalls, thread["gaps"], within=VCPU_WAIT)
    assert row["folded"][0]["throttled_periods"] > 0 and row["throttled_periods"] > 0


@on(BOOTS)
def test_limits_counts_a_spinner_at_half_a_cpu_without_root(guest):
    [idle] = [
        group for group in guest.records("limits.out")[0]["groups"] if group["name"] == "idle"
    ]
    assert abs(idle["periods"] - 20) <= 1 and idle["throttled_periods"] == idle["periods"]
    # Depending on where the interval starts, each figure can be off by one period's share.
    assert (
        abs(idle["usage_ns"] - 1000 * MS) <= 50 * MS
        and abs(idle["kernel_ns"] - 1000 * MS) <= 50 * MS
    )


@on(BOOTS)
def test_watch_samples_once_a_period_and_says_that_it_samples(guest):
    samples = guest.records("samples.out")
    assert (
        len(samples) == 20 and abs(sum(sample["throttled_periods"] for sample in samples) - 20) <= 1
    )
    assert (
        guest.text("one.err").startswith("Sampled")
        and guest.text("one.out").count("throttled") >= 9
    )
    assert "!!!!!!!!" in guest.text("many.out")
