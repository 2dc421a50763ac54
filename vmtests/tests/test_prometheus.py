"""A real Prometheus scrapes serve, and runs the dashboard's queries."""

import json
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from boots import MS, boot, length, not_tested, on
from guest import prometheus
from guest.debian import Unavailable
from metrics import samples

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
DASHBOARD = json.loads((DEPLOY / "dashboard.json").read_text())
VARIABLES = {"$instance": ".*", "$namespace": ".*", "$group": ".*", "$__rate_interval": "1m"}
PANELS = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", ())]
QUERIES = {
    "stalls": 'throttlescope_stall_duration_seconds_count{group="app"}',
    "frozen": 'throttlescope_frozen_seconds_total{group="app"}',
    "median": "histogram_quantile(0.5, rate(throttlescope_stall_duration_seconds_bucket[1m])) > 0",
    **{f"panel-{number}": query for number, query in enumerate(PANELS)},
}


def query_command(name, query):
    for variable, value in VARIABLES.items():
        query = query.replace(variable, value)
    return f"wget -q -O {name} '127.0.0.1:9090/api/v1/query?query={quote(query)}'\n"


SCRIPT = r"""
cat >/tmp/prometheus.yml <<END
global: {scrape_interval: 1s}
scrape_configs: [{job_name: throttlescope, static_configs: [{targets: ["127.0.0.1:9779"]}]}]
END
make_group app 40000
make_group 'odd "name\' 50000
wait_until_idle app
save_counters before app
start_tracer serve serve --sizing --flight-dir /tmp/traces
prometheus --config.file /tmp/prometheus.yml --storage.tsdb.path /tmp/data \
    --web.listen-address 127.0.0.1:9090 2>prometheus.log &
until wget -q -O - '127.0.0.1:9090/api/v1/query?query=throttlescope_groups' | grep -q value; do
    kill -0 $!
    sleep 1
done
# This client connects, and never sends a request.
sleep 1h | nc 127.0.0.1 9779 &
work app --cpus 1 --align 1ms --duration 2s --gap 20ms >app.json
wait_until_idle app
sleep 3
save_counters after app
scrape metrics
""" + "".join(
    query_command(name, query) for name, query in QUERIES.items()
)

BOOTS = [boot("6.12", SCRIPT, label="prometheus", programs=(prometheus.server,), shift=1)]


def promtool(*arguments, stdin=None):
    try:
        program = prometheus.promtool()
    except Unavailable as error:
        not_tested("Prometheus", error)
    done = subprocess.run([program, *arguments], input=stdin, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def values(guest, name):
    [answer] = guest.records(name)
    assert answer["status"] == "success"
    return [float(series["value"][1]) for series in answer["data"]["result"]]


@on(BOOTS)
def test_its_queries_return_the_stalls_that_the_workload_saw(guest):
    gaps = guest.threads("app")[0]["gaps"]
    assert len(gaps) >= 19
    # One more stall can begin while the workload exits, after it has stopped recording gaps.
    [stalls], [frozen] = values(guest, "stalls"), values(guest, "frozen")
    unseen = stalls - len(gaps)
    assert unseen in (0, 1)
    seen_ns = sum(map(length, gaps))
    assert -len(gaps) * MS < frozen * 1e9 - seen_ns < (len(gaps) + unseen * 100) * MS
    [median] = values(guest, "median")
    assert 0.05 < median <= 0.075


@on(BOOTS)
def test_the_kernels_three_counters_equal_cpu_stat(guest):
    found, kernel = samples(guest.text("metrics")), guest.cpu_stat("app")
    assert found['cfs_throttled_periods_total{group="app"}'] == kernel["throttled_periods"]
    assert found['cfs_throttled_seconds_total{group="app"}'] == pytest.approx(
        kernel["throttled_ns"] / 1e9, abs=1e-6
    )
    assert found['cfs_periods_total{group="app"}'] == kernel["periods"]


@on(BOOTS)
def test_every_query_of_the_dashboard_has_an_answer(guest):
    assert len(PANELS) >= 12
    assert [query for n, query in enumerate(PANELS) if not values(guest, f"panel-{n}")] == []


@on(BOOTS)
def test_promtool_finds_no_problem_in_the_metrics(guest):
    assert r'group="odd \"name\\"' in guest.text("metrics")
    assert promtool("check", "metrics", stdin=guest.text("metrics")) == (0, "")


def test_the_alerts_fire_on_time_frozen_and_not_on_periods_throttled():
    status, output = promtool("test", "rules", DEPLOY / "alerts_test.yaml")
    assert status == 0 and "SUCCESS" in output, output
