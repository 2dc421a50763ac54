"""`serve --sizing` measures real containers, and `rightsize` reads it from a real Prometheus."""

import json
import re

import pytest
from boots import boot, on
from guest import prometheus
from guest.kernels import MATRIX
from loads import on_host
from metrics import samples

UID = "0a1b2c3d-1111-2222-3333-444455556666"
POD = f"kubepods/burstable/pod{UID}"
APP, FREE = f"{POD}/{'a' * 64}", f"{POD}/{'b' * 64}"
# Each burst needs 70 ms. Its interval makes it begin in every part of a period.
BURSTS = "--pattern even --work 70ms --every 413ms --duration 12s"

# The kubelet gives a CPU request of 250m these values, and `free` has no limit.
MAKE_POD = rf"""
mkdir -p /var/log/containers /var/log/pods/shop_web-0_{UID}
touch /var/log/containers/web-0_shop_app-{'a' * 64}.log
touch /var/log/containers/web-0_shop_free-{'b' * 64}.log
for group in kubepods kubepods/burstable {POD} {FREE}; do make_group $group; done
make_group {APP} 30000
weigh() {{
    if [ -e $CG/$1/cpu.weight ]; then echo $2 >$CG/$1/cpu.weight
    else echo $3 >$CG/$1/cpu.shares; fi
}}
weigh {POD} 20 512
weigh {APP} 10 256
weigh {FREE} 10 256
"""

MEASURE = MAKE_POD + f"""
start_tracer serve serve --sizing
work {FREE} {BURSTS} >free.json
work {APP} {BURSTS} >app.json
make_group docker
make_group docker/{'c' * 64}
work docker/{'c' * 64} --duration 2s >new.json
sleep 6
scrape metrics
save_counters after {APP}
stop_tracers serve
"""
MEASURING = [
    *(boot(kernel, MEASURE, label="sizing") for kernel in MATRIX),
    boot("6.1", MEASURE, label="sizing", cgroup=1, full=True),
]


def value(guest, metric, name, more=""):
    pattern = re.compile(rf'{metric}{{group="{name}".*{re.escape(more)}.*}}')
    [found] = [one for key, one in samples(guest.text("metrics")).items() if pattern.fullmatch(key)]
    return found


@on(MEASURING)
@pytest.mark.parametrize("name", ["app", "free"])
def test_the_demand_adds_up_to_the_work_that_was_done(guest, name):
    bursts = 12 / 0.413
    seconds = value(guest, "period_demand_cores_sum", f"shop/web-0/{name}") / 10
    assert seconds == pytest.approx(bursts * 0.07, abs=2 * 0.07)
    assert value(guest, "peak_demand_cores", f"shop/web-0/{name}") >= 0.7


@on(MEASURING)
def test_a_shadow_limit_stalls_as_long_as_the_real_one_does(guest):
    kernel_s = value(guest, "cfs_throttled_seconds_total", "shop/web-0/app")
    assert kernel_s > 2
    assert value(guest, "sizing_stalled_seconds_total", "shop/web-0/app") == pytest.approx(
        kernel_s, rel=0.05
    )
    for name in ("app", "free"):
        shadow_s = value(
            guest, "shadow_stalled_seconds_total", f"shop/web-0/{name}", 'limit_cores="0.3"'
        )
        assert shadow_s == pytest.approx(kernel_s, rel=0.25), name
    # Only the first burst, together with the start of the program, can need more than 75 ms.
    assert (
        value(guest, "shadow_stalled_seconds_total", "shop/web-0/free", 'limit_cores="0.75"')
        < 0.025
    )


@on(MEASURING)
def test_the_settings_and_a_start_up_are_exported(guest):
    text = guest.text("metrics")
    for name, limit in (("app", "0.3"), ("free", "none")):
        [(low, high)] = re.findall(
            rf'/{name}",limit_cores="{limit}",min_request_cores="(.*?)",max_request_cores="(.*?)"',
            text,
        )
        assert 0.22 < float(low) <= 0.25 <= float(high) < 0.28
    assert value(guest, "startup_cpu_seconds", f"docker/{'c' * 12}") == pytest.approx(2, abs=0.1)
    assert text.count("\nthrottlescope_startup_cpu_seconds{") == 1
    assert 'lost_total{what="events"} 0\n' in text


SPIN = """
make_group spinner 5000
start_work spinner --cpus 1
start_tracer serve serve --sizing
sleep 20
scrape metrics
stop_tracers serve
kill_work
"""


@on([boot("6.12", SPIN, label="spinner")])
def test_a_spinner_under_a_low_limit_is_found_to_need_a_whole_cpu(guest):
    def shadow(cores):
        return value(guest, "shadow_stalled_seconds_total", "spinner", f'limit_cores="{cores}"')

    # A thread that never sleeps stalls for the share of each period that its limit does not cover.
    seconds = value(guest, "sizing_stalled_seconds_total", "spinner") / 0.95
    assert seconds > 15
    for cores in (0.3, 0.5, 0.75):
        assert shadow(cores) == pytest.approx((1 - cores) * seconds, rel=0.05)
    assert shadow(1) == 0


SCRAPE = MAKE_POD + f"""
cat >/tmp/prometheus.yml <<END
global: {{scrape_interval: 1s}}
scrape_configs: [{{job_name: throttlescope, static_configs: [{{targets: ["127.0.0.1:9779"]}}]}}]
END
echo '127.0.0.1 metrics.example' >>/etc/hosts
start_tracer serve serve --sizing
prometheus --config.file /tmp/prometheus.yml --storage.tsdb.path /tmp/data \\
    --web.listen-address 127.0.0.1:9090 2>prometheus.log &
until wget -q -O - '127.0.0.1:9090/api/v1/query?query=throttlescope_groups' | grep -q value; do
    kill -0 $!
    sleep 1
done
start_tracer recorder record -o app.trace
work {APP} {BURSTS} >/dev/null
stop_tracers recorder
work {FREE} {BURSTS} >/dev/null
sleep 4
throttlescope rightsize --prometheus metrics.example:9090 --window 40s --json >sizes

limit=$(sed -n '/web.app"/s/.*"action":"raise_limit","limit_millicores":\\([0-9]*\\).*/\\1/p' sizes)
echo ${{limit}}00 100000 >$CG/{APP}/cpu.max
save_counters before {APP}
work {APP} {BURSTS} >/dev/null
save_counters after {APP}
"""
SCRAPING = [boot("6.12", SCRAPE, label="rightsize", programs=(prometheus.server,), shift=1)]


@on(SCRAPING)
def test_the_limit_from_prometheus_ends_the_stalls_and_agrees_with_the_report(guest):
    app, free = guest.records("sizes")
    assert (app["name"], app["section"], app["kind"]) == ("shop/web/app", "hurt", "StatefulSet")
    assert (app["today"]["limit_millicores"], app["today"]["request_millicores"]) == (300, 250)
    assert guest.cpu_stat(APP)["throttled_periods"] == 0
    assert 700 <= free["recommendation"]["smallest_limit_millicores"] <= 700 * 1.25

    [traced] = guest_lines(guest, "rightsize", "app.trace")
    assert traced["today"]["request_millicores"] == 250
    # A burst needs 700m. From Prometheus, that is only known to be at most the next step of the
    # ladder, and the margins of 15% and 10% make 950m of that 750m.
    assert 700 <= traced["recommendation"]["limit_millicores"] <= 700 * 1.1
    assert 700 <= app["recommendation"]["limit_millicores"] <= 950


def guest_lines(guest, *words):
    return [json.loads(line) for line in on_host(guest, *words, "--json").stdout.splitlines()]
