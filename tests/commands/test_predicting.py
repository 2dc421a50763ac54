"""simulate against published figures and arithmetic, and whatif against a real kernel's runs."""

import functools
import json

import predictions
import pytest
from product import KEPT, json_lines, measurements_in, throttlescope

MS = 1_000_000
PUBLISHED = "--limit 1200m --rate 30 --work 12ms --clump 12 --threads 16 --cores 16 --tick 0"


def simulate(options):
    [summary] = json_lines("simulate", *options.split())
    return summary, summary["groups"][0]


@functools.cache
def changed(options=""):
    """As the published table has it: periods over the time that passed, and times in ms."""
    summary, group = simulate(f"{PUBLISHED} {options}")
    return {
        "throttled": group["throttled_periods"]
        * group["period_us"]
        * 1000
        / summary["duration_ns"],
        "stop": group["stops"]["max_ns"] / MS,
        "p50": group["latency"]["p50_ns"] / MS,
        "p99": group["latency"]["p99_ns"] / MS,
    }


@pytest.mark.parametrize(
    "options", ["--clump 1", "--clump 5", "--threads 1", "--limit 1800m", "--limit none"]
)
def test_these_end_the_throttling(options):
    assert changed()["throttled"] > 0.2 and changed()["stop"] == 100 - 120 / 12
    assert changed(options)["throttled"] == changed(options)["stop"] == 0


@pytest.mark.parametrize("options", ["--request 100m", "--request 1200m", "--cores 64"])
def test_these_change_nothing(options):
    assert changed(options) == changed()


@pytest.mark.parametrize(
    "before, after, rises, falls",
    [
        ("", "--threads 1", "p50 p99", ""),
        ("", "--threads 8", "p99", "p50"),
        ("", "--limit none", "", "p50 p99"),
        ("", "--cores 4", "", "throttled stop"),
        ("--cores 4", "--cores 2", "", "throttled stop"),
        ("", "--period 10ms", "throttled p50 p99", "stop"),
        ("--period 10ms", "--period 5ms", "throttled", "stop"),
        ("", "--limit 300m --work 3ms", "throttled", "p50"),
        ("--limit 300m --work 3ms", "--limit 300m --work 3ms --slice-expiry", "throttled p50", ""),
    ],
)
def test_each_change_goes_in_the_published_direction(before, after, rises, falls):
    assert all(changed(after)[figure] > changed(before)[figure] for figure in rises.split())
    assert all(changed(after)[figure] < changed(before)[figure] for figure in falls.split())


@pytest.mark.parametrize("model", ["classic", "task-based", "unified"])
@pytest.mark.parametrize("tick", [0, 4])
@pytest.mark.parametrize(
    "options, latency, periods",
    [
        ("--limit 250m --work 300ms --threads 1 --rate 0.1", 1125, 12),
        ("--limit 500m --work 30ms --threads 4 --clump 4 --cores 4 --rate 0.4", 205, 3),
    ],
)
def test_the_long_and_the_parallel_request(model, tick, options, latency, periods):
    _, group = simulate(f"{options} --duration 5s --tick {tick}ms --model {model}")
    assert abs(group["latency"]["max_ns"] - latency * MS) <= periods * tick * MS


def test_a_seed_gives_the_same_run_and_another_does_not():
    runs = [simulate(f"--arrivals poisson --clump 9 --seed {seed}") for seed in (5, 5, 6)]
    assert runs[0] == runs[1] != runs[2]


def test_a_saved_simulation_reads_back_to_the_same_figures(tmp_path):
    trace = tmp_path / "trace"
    summary, group = simulate(f"--clump 12 --pod-limit 1100m --switches --save {trace}")
    for one in summary["groups"]:
        for figure in ("latency", "delay", "requests"):
            one.pop(figure, None)
    [read] = json_lines("report", trace)
    assert measurements_in(read) == measurements_in(summary)
    assert read["groups"][0]["recommendation"]["range"] == group["recommendation"]["range"]
    assert len(summary["groups"]) == 2 and group["stalls"]["count"] > 0


LEVERS = predictions.Recording(
    (KEPT / "levers.trace").read_bytes(), json.loads((KEPT / "levers.json").read_text())
)


@pytest.mark.parametrize("pair", predictions.pairs(["even", "poisson"]), ids=str)
def test_a_prediction_is_close_to_the_run_that_a_kernel_made(pair):
    guess, truth = LEVERS.predicted(pair), LEVERS.measured(pair)
    assert predictions.is_close(guess, truth), (guess, truth)


SHOP = [KEPT / "classic.trace", "--cgroup", "shop"]


def test_lists_give_a_summary_for_each_combination_with_the_check():
    lines = json_lines("whatif", *SHOP, "--limit", "0.5, 2000m,none", "--threads", "1,6")
    assert [(one["setting"]["quota_us"], one["setting"]["threads"]) for one in lines] == [
        (quota, threads) for quota in (50_000, 200_000, None) for threads in (1, 6)
    ]
    [recorded] = json_lines("report", *SHOP)[0]["groups"]
    for one in lines:
        assert one["type"] == "summary" and one["check"]["close"]
        assert one["check"]["recorded"]["stalls"]["total_ns"] == recorded["stalls"]["total_ns"]
    alone, together = (one["groups"][0] for one in lines[-2:])
    assert alone["stalls"]["count"] == 0
    assert alone["delay"]["p99_ns"] > 2 * together["delay"]["p99_ns"]


def test_a_changed_period_keeps_the_millicores():
    [line] = json_lines("whatif", *SHOP, "--period", "10ms")
    assert (line["setting"]["quota_us"], line["setting"]["period_us"]) == (6000, 10_000)


def test_the_limit_that_a_goal_finds_meets_it_in_its_whole_range_and_the_next_below_does_not():
    limit, burst, threads = json_lines("whatif", *SHOP, "--goal", "stalls.count==0")
    found = limit["setting"]["limit_millicores"]
    assert limit["goal"]["met"] and not threads["goal"]["met"]
    assert f"cpu: {found}m" in limit["goal"]["paste"]["kubernetes"]
    at, below = json_lines("whatif", *SHOP, "--limit", f"{found}m,{found - 100}m")
    assert at["range"]["stalled_ns"][1] == 0 < below["range"]["stalled_ns"][1]
    assert burst["setting"]["burst_us"] <= burst["setting"]["quota_us"]


def test_a_goals_result_names_every_change_that_it_depends_on():
    given = ("--burst", "5ms", "--period", "50ms", "--goal", "stalls.count==0")
    goal = json_lines("whatif", *SHOP, *given)[0]["goal"]
    assert "with period 50 ms, burst 5 ms" in goal["advice"]
    assert "cpuCFSQuotaPeriod: 50000us" in goal["paste"]["kubernetes"]
    assert goal["paste"]["cgroup"] == "echo 5000 >/sys/fs/cgroup/shop/cpu.max.burst"


def test_work_that_arrived_while_every_thread_was_throttled_gets_a_caveat(tmp_path):
    for limit, has_caveat in (("1", True), ("none", False)):
        trace = tmp_path / limit
        simulate(f"--clump 12 --arrivals poisson --limit {limit} --switches --save {trace}")
        [replay] = json_lines("whatif", trace)
        assert ("unseen_arrivals" in [one["kind"] for one in replay["doubts"]]) == has_caveat


def test_with_no_selector_it_says_which_group_it_took():
    assert "of 3 groups" in throttlescope("whatif", SHOP[0], "--limit", "2").stderr


def test_a_report_shows_the_details_of_its_predictions_only_when_asked():
    assert "Predictions" not in throttlescope("report", *SHOP).stdout
    assert "Predictions" in throttlescope("report", *SHOP, "--predict").stdout
    [group] = json_lines("report", *SHOP, "--predict")[0]["groups"]
    least = group["forecast"]["predictions"][0]["setting"]["limit_millicores"]
    assert group["verdict"]["advice"][0].startswith(f"Raise the limit to {least}m.")


@pytest.mark.parametrize(
    "words, cause",
    [
        (["whatif"], "needs a trace"),
        (["whatif", *SHOP, "--limit", "500M"], "500m"),
        (["whatif", *SHOP, "--burst", "1s"], "more than the quota"),
        (["whatif", *SHOP, "--goal", "stalls.p99>1ms"], "what should be true"),
        (["whatif", *SHOP, "--goal", "delay.p98<1ms"], "delay.p99"),
        (["whatif", *SHOP, "--goal", "delay.p99<1ms", "--threads", "1,2"], "one value"),
        (["whatif", SHOP[0], "--unit", "nothing", "--limit", "1"], "no such group"),
        (["report", *SHOP, "--fail-if", "delay.p99>1ms"], "no field"),
        (["simulate", "--rate", "0"], "not a rate"),
        (["simulate", "--rate", "1e6", "--duration", "1h"], "50 million"),
        (["simulate", "--request", "2"], "above --limit"),
        (["simulate", "--tick", "4"], "4ms"),
    ],
)
def test_a_mistake_is_named(words, cause):
    assert cause in throttlescope(*words, status=2).stderr
