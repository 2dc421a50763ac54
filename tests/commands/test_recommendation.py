"""Recommendations and predictions, against what real programs did under the predicted setting."""

import csv
import math
import re

import pytest
from product import BINARY, KEPT, ROOT, json_lines, throttlescope
from screens import terminal

MS = 1_000_000
RUNS = ROOT / "tests" / "requests"
GOAL = "stalled_share<0.1%"
WITH_OR_WITHOUT_LOG = pytest.mark.parametrize("log", [True, False], ids=["log", "no log"])


def go(run, log=True):
    trace = RUNS / f"go-{run}.trace"
    return [trace, "--request-log", trace.with_suffix(".csv")] if log else [trace]


def real_p99(run):
    with (RUNS / f"{run}.csv").open() as file:
        [_, name], *rows = csv.reader(file)
    latencies = sorted(float(latency) for _, latency in rows)
    return latencies[math.ceil(0.99 * len(latencies)) - 1] * (MS if name.endswith("ms") else 1000)


def recommendation(*arguments):
    return json_lines(*arguments)[0]["groups"][0]["recommendation"]


def words(*arguments):
    return " ".join(throttlescope(*arguments).stdout.split())


def holds(bounds, value):
    return bounds[0] <= value <= bounds[1]


@WITH_OR_WITHOUT_LOG
def test_go_gets_one_limit_and_it_is_one_that_was_enough(log):
    # The service stalled 1.2% of the time at 1100m, and not at all at 1600m.
    found = recommendation("report", *go("600m", log))
    assert found["action"] == "raise_limit" and 1600 <= found["limit_millicores"] < 4000
    assert found["range"]["stalled_share"][1] < 0.001
    text = words("report", *go("600m", log), "--predict")
    assert set(re.findall(r"(?:limit to|limit) (\d+)m", text)) == {
        "600", str(found["limit_millicores"])
    }
    [at_1100m] = json_lines("whatif", *go("600m", log), "--limit", "1100m")
    assert holds(at_1100m["range"]["stalled_share"], 0.012)


@WITH_OR_WITHOUT_LOG
def test_a_limit_that_gave_238_ms_is_not_said_to_give_under_50(log):
    limit = json_lines("whatif", *go("600m", log), "--goal", "delay.p99<50ms")[0]
    assert real_p99("go-620m") > 200 * MS and real_p99("go-1100m") < 50 * MS
    if log:
        assert limit["goal"]["met"] and 1100 <= limit["setting"]["limit_millicores"] <= 1600
    else:
        # If the hidden work came all at once, not even four CPUs would serve it that quickly.
        assert not limit["goal"]["met"] and not limit["goal"]["paste"]


@WITH_OR_WITHOUT_LOG
def test_a_burst_is_predicted_to_leave_the_stalls_that_it_left(log):
    [burst] = json_lines("whatif", *go("600m", log), "--burst", "60ms")
    assert holds(burst["range"]["stalled_share"], 0.059)
    assert holds(burst["range"]["latency_p99_ns"], real_p99("go-600m-burst-60ms"))
    assert burst["groups"][0]["stalls"]["count"] > 0
    if log:
        ratio = burst["groups"][0]["latency"]["p99_ns"] / real_p99("go-600m-burst-60ms")
        assert 1 / 1.5 < ratio < 1.5


@WITH_OR_WITHOUT_LOG
def test_fewer_threads_are_not_ruled_out_where_they_helped(log):
    [two] = json_lines("whatif", *go("600m", log), "--threads", "2")
    assert holds(two["range"]["latency_p99_ns"], real_p99("go-600m-gomaxprocs-2"))
    assert holds(two["range"]["stalled_share"], 0.089)
    assert not re.search("not help|worse", words("report", *go("600m", log)))


def test_the_best_choice_at_todays_limit_is_the_one_that_was_quickest():
    tried = {"allow_burst": "burst-60ms", "reduce_threads": "gomaxprocs-1"}
    quickest = min(tried, key=lambda action: real_p99(f"go-600m-{tried[action]}"))
    found = recommendation("report", *go("600m"))
    [best] = [one for one in found["alternatives"] if one["best_at_todays_limit"]]
    assert best["action"] == quickest

    [one] = json_lines("whatif", *go("600m"), "--threads", "1")
    [real] = json_lines("report", *go("600m-gomaxprocs-1"))[0]["groups"]
    assert one["groups"][0]["stalled_share"] == pytest.approx(real["stalled_share"], rel=0.25)
    assert holds(one["range"]["latency_p99_ns"], real_p99("go-600m-gomaxprocs-1"))


@WITH_OR_WITHOUT_LOG
def test_one_thread_is_not_advised_where_it_made_requests_slower(log):
    assert real_p99("go-1100m-gomaxprocs-1") > 1.5 * real_p99("go-1100m")
    found = recommendation("report", *go("1100m", log))
    [best] = [one for one in found["alternatives"] if one["best_at_todays_limit"]]
    assert found["action"] == "raise_limit" and best["action"] != "reduce_threads"
    assert "GOMAXPROCS" not in words("report", *go("1100m", log))
    if log:
        assert found["limit_millicores"] <= 1.3 * 1600


def test_a_replay_counts_requests_and_not_wake_ups():
    real = real_p99("go-600m-gomaxprocs-1")
    [replay] = json_lines("whatif", *go("600m-gomaxprocs-1"))
    [group] = replay["groups"]
    assert (group["requests"]["source"], group["requests"]["count"]) == ("log", 744)
    assert replay["check"]["close"] and 1 / 1.5 < group["latency"]["p99_ns"] / real < 1.5

    [replay] = json_lines("whatif", *go("600m-gomaxprocs-1", log=False))
    [group] = replay["groups"]
    assert group["requests"]["source"] == "cpu_bursts" and group["delay"]["p99_ns"] > 30 * MS
    assert holds(replay["range"]["latency_p99_ns"], real)
    assert "delay could not be checked" in words("whatif", *go("600m-gomaxprocs-1", log=False))


REDIS = [RUNS / "redis-500m.trace"]


@pytest.fixture(params=["requests", "no requests"])
def redis(request, tmp_path):
    """A log with a single request replaces the trace's own, and is too little to be used."""
    if request.param == "requests":
        return REDIS
    start_ms = json_lines("report", *REDIS)[0]["start_unix_ns"] // MS + 3000
    (tmp_path / "one.csv").write_text(f"start_unix_ms,latency_ms\n{start_ms},1\n")
    return [*REDIS, "--request-log", tmp_path / "one.csv"]


def test_a_single_thread_is_given_one_cpu(redis):
    # At exactly 1000m, the kernel can still throttle it for a moment, so it may get one step more.
    assert recommendation("report", *redis)["limit_millicores"] in (1000, 1050)


def test_saturated_redis_is_predicted_to_stay_saturated_and_to_answer_sooner(redis):
    [raised] = json_lines("whatif", *redis, "--limit", "700m")
    [group] = raised["groups"]
    assert group["stalled_share"] == pytest.approx(0.3, abs=0.03)
    assert holds(raised["range"]["latency_p99_ns"], real_p99("redis-700m"))
    assert 1 / 1.5 < group["latency"]["p99_ns"] / real_p99("redis-700m") < 1.5
    assert raised["waiting_clients"] == (20 if redis is REDIS else None)


def test_a_start_up_is_saturated_and_gets_a_higher_limit_while_it_starts():
    [group] = json_lines("report", RUNS / "jvm-start-500m.trace")[0]["groups"]
    assert group["verdict"]["kind"] == "saturated"
    assert group["recommendation"]["action"] == "raise_startup_limit"
    assert "go back to 500m" in group["verdict"]["advice"][0]


@pytest.mark.parametrize(
    "traced, limit, real_s", [("500m", "1300m", 1.10), ("1300m", "500m", 2.41)]
)
def test_the_time_that_a_start_up_takes_is_predicted(traced, limit, real_s):
    [line] = json_lines("whatif", RUNS / f"jvm-start-{traced}.trace", "--limit", limit)
    assert line["time_to_finish_ns"] == pytest.approx(real_s * 1e9, rel=0.15)
    assert holds(line["range"]["time_to_finish_ns"], real_s * 1e9)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_limit_for_hidden_batches_meets_the_goal_in_the_same_simulation(seed, tmp_path):
    load = f"simulate --clump 12 --arrivals poisson --seed {seed}".split()
    throttlescope(*load, "--limit", "500m", "--switches", "--save", tmp_path / "trace")
    limit = json_lines("whatif", tmp_path / "trace", "--goal", GOAL)[0]["setting"]
    typed = f"{limit['limit_millicores']}m" if limit["quota_us"] else "none"
    assert json_lines(*load, "--limit", "2")[0]["groups"][0]["stalled_share"] > 0.001
    assert json_lines(*load, "--limit", typed)[0]["groups"][0]["stalled_share"] < 0.001


@pytest.mark.parametrize(
    "source", [go("600m"), go("1100m", log=False), REDIS], ids=["log", "none", "sockets"]
)
def test_report_whatif_the_page_and_top_give_the_same_recommendation(source):
    found = recommendation("report", *source)
    assert recommendation("report", *source, "--predict") == found
    assert recommendation("whatif", *source, "--goal", GOAL) == found
    assert found["advice"] in throttlescope("report", *source, "--format", "html").stdout
    with terminal(columns=200, rows=200) as tmux:
        tmux.run(BINARY, "top", *source)
        tmux.wait_for("NAME")
        tmux.press("Enter")
        tmux.wait_for(found["advice"])


def test_every_group_has_a_recommendation_and_every_troubled_one_has_a_setting():
    groups = json_lines("report", KEPT / "levers.trace")[0]["groups"]
    troubled = [one for one in groups if one["verdict"]["kind"] in ("bursty", "saturated")]
    assert len(troubled) >= 7 and all("recommendation" in one for one in groups)
    for group in troubled:
        found = group["recommendation"]
        assert found["quota_us"] * group["period_us"] > group["quota_us"] * found["period_us"]
        assert found["meets_goal"] == (found["confidence"] == "checked")


def test_work_that_never_overlapped_is_given_one_cpu_whichever_threads_did_it():
    found = recommendation(*"simulate --limit 250m --work 300ms --rate 0.1".split())
    assert found["limit_millicores"] in (1000, 1050)


def test_a_shorter_period_is_not_advised_for_a_backlog_that_only_grows():
    found = recommendation(*"simulate --limit 500m --rate 100 --duration 10s".split())
    [best] = [one for one in found["alternatives"] if one["best_at_todays_limit"]]
    assert best["action"] == "keep"


def test_a_goal_that_was_only_just_met_is_explained():
    assert real_p99("go-600m") < 500 * MS
    text = words("report", *go("600m"), "--goal", "latency.p99<500ms")
    assert "Change nothing. It met the goal" in text and "Or, for a safe margin: Raise" in text


def test_a_start_up_says_whether_it_meets_the_goal_that_was_typed():
    text = words("whatif", RUNS / "jvm-start-500m.trace", "--goal", "latency.p99<50ms")
    assert "does not meet the goal latency.p99<50ms" in text


def test_it_says_what_the_trace_covered_and_how_to_get_a_better_one():
    text = words("report", *go("600m", log=False))
    assert "This covers only 20.8 s of load" in text
    assert "sudo throttlescope report --requests --cgroup /base --duration 1m" in text
    assert "--requests" not in words("report", *go("600m"))
