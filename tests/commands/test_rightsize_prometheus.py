"""`rightsize` reads a real Prometheus, which holds made-up containers whose figures are known."""

import csv
import io
import json
from datetime import datetime, timezone

import pytest
from fleet.containers import HOUR, START, Container, Load, load_hours
from fleet.server import RULES, Series, running
from product import json_lines, throttlescope

HOURS = 30
END = START + HOURS * HOUR
QUIET = Load(usage=0.1, peak=0.4)
BURSTY = Load(usage=0.4, peak=2)


def container(name, load, limit, request, pod="5d8f7c9b4-x2k9q", **more):
    namespace, workload = name.split("/")
    return Container(
        f"{namespace}/{workload}-{pod}/app", workload,
        load if callable(load) else lambda hour: load,
        limit if callable(limit) else lambda hour: limit, request, **more,
    )


def containers():
    guaranteed = {"qos": "Guaranteed"}
    go = {"language_runtime": "go", "threads": "8", "cpus": "16"}
    return [
        container("shop/hurt", BURSTY, 0.6, 0.5),
        *(container("shop/spare", QUIET, 4, 1, f"5d8f7c9b4-x2k9{end}") for end in "bcd"),
        container("shop/fine", QUIET, 0.5, 0.12),
        container("shop/greedy", BURSTY, 2.5, 0.1),
        container("shop/new", lambda hour: QUIET if hour >= HOURS - 2 else None, 4, 1),
        container("shop/gone", lambda hour: QUIET if hour < 20 else None, 4, 1),
        container("shop/unlimited", BURSTY, None, 0.5),
        container("shop/one-hour", lambda hour: BURSTY if hour == 3 else QUIET, 1, 0.5),
        container("shop/one-replica", BURSTY, 1, 0.5, "5d8f7c9b4-wwwww"),
        *(container("shop/one-replica", QUIET, 1, 0.5, f"5d8f7c9b4-x2k9{end}") for end in "bcdf"),
        container("shop/restarts", BURSTY, 0.6, 0.5, resets_in=tuple(range(HOURS))),
        container("shop/gaps", lambda hour: BURSTY if hour % 10 == 9 else None, 0.6, 0.5),
        container("shop/barely", Load(0.1, 0.6, measured=0.01, short_stalls=True), 0.5, 0.12),
        container("shop/stranded", Load(0.1, 0.4, measured=0.1), 0.5, 0.12),
        container("shop/saturated", Load(0.5, 4, worst=1, hidden=1), 0.5, 0.5),
        container("shop/fixed", lambda hour: Load(0.5, 4, 1, 1) if hour < 5 else Load(0.9, 1.2),
                  lambda hour: 0.5 if hour < 5 else 1.5, 1),
        container("shop/squeezed", lambda hour: BURSTY if hour < 2 else QUIET,
                  lambda hour: 4 if hour < 5 else 0.5, 0.5),
        container("shop/weekly", lambda hour: Load(1, 4, hidden=0.3) if hour == 2 else QUIET,
                  lambda hour: 2 if hour < 4 else 4, 1),
        container("shop/canary", BURSTY, 0.6, 0.5, "6b7c8d9f5-x2k9q"),
        *(container("shop/canary", QUIET, 4, 0.5, f"5d8f7c9b4-x2k9{end}") for end in "bc"),
        container("shop/pod-limit", Load(0.1, 0.4, measured=0.3), None, 1),
        container("shop/twice", QUIET, 0.5, 0.12),
        container("shop/twice", QUIET, 0.5, 0.12, labels={"instance": "10.0.0.1:9779"}),
        container("shop/unexplained", Load(0.1, 0.4, measured=0.04, short_stalls=True), 2, 0.12),
        container("shop/java", QUIET, 4, 0.12, startup=(30, 2)),
        container("shop/slow-start", QUIET, 0.5, 0.12, startup=(30, 2)),
        container("shop/go", QUIET, 8, 0.12, settings=go),
        container("shop/db", QUIET, 4, 4, "0", settings=guaranteed),
        container("shop/idle", QUIET, None, 0, settings={"qos": "BestEffort"}),
        container("shop/scaled", QUIET, 0.5, 0.5),
        container("batch/report", BURSTY, 0.6, 0.5),
        container("shop/agent", QUIET, 4, None, "w9z2c"),
    ]


def state_metrics():
    def one(name, value, **labels):
        return Series({"__name__": name, "namespace": "shop", **labels}, (END - 5,), [value])

    scaler = {"horizontalpodautoscaler": "scaler"}
    return [
        one("kube_horizontalpodautoscaler_spec_target_metric", 50, **scaler, metric_name="cpu",
            metric_target_type="utilization"),
        one("kube_horizontalpodautoscaler_info", 1, **scaler, scaletargetref_name="scaled"),
        one("kube_pod_owner", 1, pod="agent-w9z2c", owner_kind="DaemonSet", owner_name="agent"),
        one("kube_pod_container_resource_requests", 0.777, pod="agent-w9z2c", container="app",
            resource="cpu"),
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("prometheus")) as server:
        # The rules were added after the first hours.
        load_hours(server, containers(), range(HOURS), has_rules=lambda hour: hour >= 8)
        server.write(state_metrics())
        yield server


def arguments(server, *more):
    return "rightsize", "--prometheus", server.url, f"--to={END}", f"--window={HOURS}h", *more


def sizes(server, *more):
    return {one["name"].removesuffix("/app"): one for one in json_lines(*arguments(server, *more))}


@pytest.fixture(scope="module")
def found(server):
    return sizes(server)


def limit_of(workload):
    return workload["recommendation"]["limit_millicores"]


def test_each_workload_is_in_its_section(found):
    sections = {}
    for name, one in found.items():
        sections.setdefault(one["section"], set()).add(name.split("/")[1])
    assert sections == {
        "hurt": {"hurt", "one-hour", "one-replica", "restarts", "gaps", "stranded", "saturated",
                 "squeezed", "slow-start", "report", "canary", "pod-limit"},
        "needs_request": {"greedy", "idle"},
        "give_back": {"spare", "gone", "java", "go", "db", "scaled", "agent"},
        "leave_alone": {"fine", "unlimited", "barely", "fixed", "weekly", "twice", "unexplained"},
        "too_little_data": {"new"},
    }


@pytest.mark.parametrize("name", ["hurt", "restarts", "gaps"])
def test_a_hurt_workload_gets_a_limit_a_little_above_its_peak(found, name):
    one = found[f"shop/{name}"]
    # A reset or a gap loses one sample of sixty.
    assert one["today"]["stalled_share"] == pytest.approx(BURSTY.stalled_at(0.6), rel=1 / 30)
    # The margin for a workload that stalls this much is 15% and then 10%.
    assert 2000 <= limit_of(one) <= 2600
    assert one["recommendation"]["range"]["stalled_share"][1] < 0.001
    assert one["recommendation"]["confidence"] == "checked"


def test_a_gap_counts_as_no_data_and_not_as_no_stalls(found):
    # A rule's last result before a gap can also count for the next hour.
    assert 3 * HOUR <= found["shop/gaps"]["data"]["covered_ns"] / 1e9 <= 3 * (HOUR + 300)
    assert not found["shop/gaps"]["data"]["enough"]
    assert found["shop/new"]["recommendation"]["action"] == "trace_again"
    assert limit_of(found["shop/new"]) == 4000


def test_the_worst_hour_and_the_worst_replica_are_not_averaged_away(found):
    hour, replica = found["shop/one-hour"], found["shop/one-replica"]
    for one in (hour, replica):
        assert one["today"]["stalled_share"] == pytest.approx(BURSTY.stalled_at(1), rel=0.01)
        assert limit_of(one) >= 2000
    worst = datetime.fromisoformat(hour["today"]["worst_time"])
    assert worst == datetime.fromtimestamp(START + 3 * HOUR, timezone.utc)
    assert replica["today"]["worst_replica"] == "shop/one-replica-5d8f7c9b4-wwwww/app"
    assert replica["replicas"] == 5
    assert (
        replica["data"]["busiest_millicores"] == 400 and replica["data"]["mean_millicores"] == 160
    )


def test_a_measurement_outweighs_the_shadow_limits(found):
    advice = found["shop/stranded"]["recommendation"]
    assert advice["limit_millicores"] > 500 and advice["confidence"] == "estimated"


def test_a_limit_that_hides_demand_is_named_and_is_forgotten_once_it_is_raised(found):
    hidden = found["shop/saturated"]
    assert hidden["data"]["hides_demand"] and hidden["recommendation"]["confidence"] == "estimated"
    assert found["shop/fixed"]["recommendation"]["smallest_limit_millicores"] < 2000
    assert not found["shop/fixed"]["data"]["hides_demand"]


def test_a_new_limit_is_judged_by_the_busy_hours_before_it(found):
    one = found["shop/squeezed"]
    assert one["today"]["stalled_share"] == 0 and limit_of(one) >= 2000


def test_the_start_up_holds_a_limit_up_or_raises_it(found):
    # It takes 15 s on its two cores, and may take a tenth longer.
    assert 30 / 16.5 <= limit_of(found["shop/java"]) / 1000 <= 2
    assert found["shop/slow-start"]["recommendation"]["action"] == "raise_startup_limit"
    assert limit_of(found["shop/slow-start"]) >= 2000


def test_a_container_with_no_limit_gets_one_only_when_that_is_asked_for(server, found):
    advice = found["shop/unlimited"]["recommendation"]
    assert advice["quota_us"] is None and 2000 <= advice["smallest_limit_millicores"] <= 2500
    added = sizes(server, "--add-limits", "--pod", "unlimited")["shop/unlimited"]["recommendation"]
    assert added["action"] == "set_limit"
    assert added["limit_millicores"] == advice["smallest_limit_millicores"]


def test_a_change_of_class_threads_or_autoscaler_is_named(server, found):
    changes = {name: one["recommendation"]["changes"] for name, one in found.items()}
    assert changes["shop/idle"]["qos"] == "Burstable" and changes["shop/go"]["threads"] == 2
    assert changes["shop/scaled"]["autoscaler"] == "scaler"
    assert changes["shop/spare"] == {"qos": None, "threads": None, "autoscaler": None}
    # A usage of 100m is half of 200m, so the autoscaler adds no replica.
    scaled = found["shop/scaled"]["recommendation"]
    assert scaled["request_millicores"] == 200 and "A target of 125%" in scaled["side_effects"][0]

    kept = found["shop/db"]["recommendation"]
    assert (kept["request_millicores"], kept["limit_millicores"]) == (1000, 1000)
    freed = sizes(server, "--allow-burstable")["shop/db"]["recommendation"]
    assert freed["request_millicores"] == 120 and freed["changes"]["qos"] == "Burstable"


def test_kube_state_metrics_gives_the_exact_request_and_the_kind(found):
    assert found["shop/agent"]["today"]["request_millicores"] == 777
    assert found["shop/agent"]["kind"] == "DaemonSet"


def test_a_namespace_or_a_workload_can_have_its_own_goal(server):
    goals = "--goal-for=batch:stalled_share<40%", "--goal-for", "shop/hurt: stalled_share < 25%"
    found = sizes(server, *goals)
    assert found["batch/report"]["section"] == "leave_alone"
    # The made-up line reaches 25% at 1000m.
    assert 1000 <= limit_of(found["shop/hurt"]) <= 1300
    assert limit_of(found["shop/restarts"]) >= 2000
    assert "'bach' matches nothing" in throttlescope(
        *arguments(server, "--goal-for=bach:stalled_share<1%")
    ).stderr


def test_the_totals_keep_cpu_requests_and_limits_apart(server):
    text = " ".join(throttlescope(*arguments(server, "--pod=spare,gone")).stdout.split())
    limit = limit_of(sizes(server, "--pod=spare")["shop/spare"])
    assert "The CPU requests go from 3 cores to 0.36 cores. That frees 2.64 cores" in text
    assert (
        f"The limits go from 12 cores to {3 * limit / 1000:g} cores. A limit by itself"
        in text
    )


def test_a_short_window_and_unchecked_autoscalers_are_named_in_the_patches(server, tmp_path):
    (tmp_path / "empty").write_text('{"kind": "List", "items": []}')
    options = "--window=1h", "--pod=spare", "--format=kubectl", f"--workloads={tmp_path}/empty"
    text = throttlescope(*arguments(server, *options)).stdout
    assert "# Less than a day of data" in text and "# HPAs were not checked" in text


@pytest.mark.parametrize("name, start", [("a.csv", "name,"), ("a.JSON", "{"), ("a.yml", "# Save")])
def test_the_ending_of_a_file_chooses_its_format(server, tmp_path, name, start):
    throttlescope(*arguments(server, "-o", tmp_path / name))
    assert (tmp_path / name).read_text().startswith(start)


def test_the_csv_has_the_figures_of_the_json(server, found):
    rows = list(
        csv.DictReader(io.StringIO(throttlescope(*arguments(server, "--format=csv")).stdout))
    )
    assert [row["name"] for row in rows] == [f"{name}/app" for name in found]
    for row, one in zip(rows, found.values()):
        assert row["recommended_limit_millicores"] == str(limit_of(one) or "")
        assert row["recommended_request_millicores"] == str(
            one["recommendation"]["request_millicores"]
        )


def rounded(found):
    return json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 9))


def test_the_rules_give_the_same_result_as_the_metrics(server, found):
    # The results of the rules do not have the label `job`.
    without_rules = sizes(server, "--match=job=throttlescope")
    for name in found.keys() - {"shop/agent", "shop/scaled"}:
        one, other = (rounded(source[name]) for source in (found, without_rules))
        assert one["recommendation"] | {"notes": 0} == other["recommendation"] | {"notes": 0}
        assert one["data"]["enough"] == other["data"]["enough"]


def test_the_shipped_rules_are_those_of_the_binary():
    assert RULES.read_text() == throttlescope("rightsize", "--print-rules").stdout


def test_a_query_that_needs_too_many_samples_is_split(tmp_path):
    with running(tmp_path) as server:
        load_hours(server, containers()[:4], range(HOURS))
        expected = rounded(sizes(server))
    # The shadow limits of a day have 4 × 18 × 24 results, and those of an hour fit.
    with running(tmp_path, "--query.max-samples=600") as server:
        assert rounded(sizes(server)).keys() == expected.keys()
        assert [one["data"] for one in sizes(server).values()] == [
            one["data"] for one in expected.values()
        ]
    with running(tmp_path, "--query.max-samples=50") as server:
        done = throttlescope(*arguments(server), status=1)
    assert (
        done.stdout == "" and "too many samples" in done.stderr and "--print-rules" in done.stderr
    )


def test_an_hour_that_lacks_a_series_is_not_read_as_no_stalls(tmp_path):
    hurt = container("shop/hurt", lambda hour: BURSTY if hour == 3 else QUIET, 1, 1)
    with running(tmp_path) as server:
        for hour in range(HOURS):
            for pod in (hurt, container("shop/spare", QUIET, 4, 1)):
                server.write(
                    one for one in pod.series(hour, 60)
                    if hour != 3 or one.labels.get("limit_cores") != "0.3"
                )
        done = throttlescope(*arguments(server, "--json"))
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [one["section"] for one in found] == ["hurt", "too_little_data"]
    assert [one["recommendation"]["request_millicores"] for one in found] == [1000, 1000]
    assert "some series are missing in 2 hours" in done.stderr


def test_a_pod_that_is_scraped_twice_is_one_replica(found):
    assert found["shop/twice"]["replicas"] == 1


@pytest.mark.parametrize("label", ["cluster", "k8s_cluster"])
def test_two_clusters_are_never_mixed_and_two_scrapers_count_once(tmp_path, label):
    pods = [
        container("shop/web", load, 1, 1, labels={label: cluster, "replica": replica})
        for cluster, load in (("east", QUIET), ("west", BURSTY)) for replica in "ab"
    ]
    with running(tmp_path) as server:
        load_hours(server, pods, range(HOURS), has_rules=lambda hour: hour >= HOURS - 2)
        assert f"--match {label}=" in throttlescope(*arguments(server), status=2).stderr
        for typed in ("cluster=east", '{cluster="east"}', "cluster =~ ea.*", "cluster!='west'"):
            [one] = sizes(server, "--match", typed.replace("cluster", label)).values()
            assert (one["section"], one["replicas"]) == ("give_back", 1)
            assert one["data"]["observed_ns"] == pytest.approx(HOURS * HOUR * 1e9, rel=0.01)
        assert "no metrics of `serve --sizing`" in throttlescope(
            *arguments(server, f"--match={label}=north"), status=1
        ).stderr


def test_a_real_server_works_with_https_a_host_name_and_a_path_prefix(tmp_path, certificate):
    with running(tmp_path) as server:
        load_hours(server, containers()[:1], range(HOURS))
    cert, key = certificate
    (tmp_path / "web.yml").write_text(f"tls_server_config: {{cert_file: {cert}, key_file: {key}}}")
    with running(
        tmp_path, f"--web.config.file={tmp_path}/web.yml", "--web.route-prefix=/a/b"
    ) as server:
        url = server.url.replace("http://127.0.0.1", "https://localhost") + "/a/b/"
        [one] = json_lines("rightsize", "--prometheus", url, f"--to={END}", "--ca-file", cert)
    assert one["section"] == "hurt"
