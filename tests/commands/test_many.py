"""report on several traces."""

import shutil

import pytest
from product import KEPT, json_lines, throttlescope

MODELS = [KEPT / f"{model}.trace" for model in ("classic", "task-based", "unified")]


def test_a_workloads_row_is_the_sum_of_its_traces():
    [whole] = json_lines("report", *MODELS)
    singles = [json_lines("report", trace)[0] for trace in MODELS]
    assert [one["file"] for one in whole["traces"]] == list(map(str, MODELS))
    assert whole["model"] is None and whole["host"] == "guest"
    assert {row["workload"] for row in whole["groups"]} == {"shop", "batch", "cache"}
    for row in whole["groups"]:
        parts = [one for each in singles for one in each["groups"] if one["name"] == row["name"]]
        assert row["periods"] == sum(one["periods"] for one in parts)
        assert row["stalls"]["total_ns"] == sum(one["stalls"]["total_ns"] for one in parts)
        assert row["stalls"]["max_ns"] == max(one["stalls"]["max_ns"] for one in parts)


def test_each_node_has_a_row_of_its_own(tmp_path):
    throttlescope("simulate", "--duration", "2s", "--save", tmp_path / "other.trace")
    [whole] = json_lines("report", MODELS[0], tmp_path / "other.trace")
    assert whole["host"] is None and len({row["host"] for row in whole["groups"]}) == 2


def test_a_folder_stands_for_its_traces_and_one_named_twice_counts_once(tmp_path):
    (tmp_path / "node").mkdir()
    for trace in MODELS:
        shutil.copy(trace, tmp_path / "node")
    (tmp_path / "notes.txt").write_text("not a trace")
    [whole] = json_lines("report", tmp_path, tmp_path / "node" / "classic.trace")
    assert len(whole["traces"]) == 3


def test_a_file_that_is_no_trace_fails_the_run_but_not_the_others(tmp_path):
    (tmp_path / "bad.trace").write_text("not a trace")
    done = throttlescope("report", tmp_path / "bad.trace", MODELS[0], status=1)
    assert "bad.trace" in done.stderr and "batch" in done.stdout


def test_time_that_would_count_twice_is_warned_of(tmp_path):
    copy = shutil.copy(MODELS[0], tmp_path)
    assert "overlap" in throttlescope("report", MODELS[0], copy).stderr


def test_a_gate_names_the_trace_that_fails_it():
    done = throttlescope("report", *MODELS, "--fail-if", "stalls.max>10ms", status=4)
    assert all(trace.name in done.stderr for trace in MODELS)


@pytest.mark.parametrize("option", [("--stall", "1"), ("--predict",), ("--format", "html")])
def test_what_needs_one_trace_says_so(option):
    assert "one trace" in throttlescope("report", *MODELS, *option, status=2).stderr


def test_worst_adds_the_report_that_the_worst_trace_has_alone(tmp_path):
    calm = tmp_path / "calm.trace"
    throttlescope("simulate", "--duration", "2s", "--limit", "16", "--save", calm)
    [table] = json_lines("report", calm, MODELS[0])
    [whole] = json_lines("report", calm, MODELS[0], "--worst")
    assert whole == table | {"worst": json_lines("report", MODELS[0])[0]}
    alone = throttlescope("report", MODELS[0], "--per-thread").stdout
    text = throttlescope("report", calm, MODELS[0], "--worst", "--per-thread").stdout
    assert text.startswith("workload") and text.endswith(f"'{MODELS[0]}'.\n\n{alone}")


def test_with_worst_a_gate_still_checks_every_trace(tmp_path):
    calm = tmp_path / "calm.trace"
    throttlescope("simulate", "--duration", "2s", "--limit", "16", "--save", calm)
    done = throttlescope("report", calm, MODELS[0], "--worst", "--fail-if", "quota>1s", status=4)
    assert "calm.trace" in done.stderr and "classic.trace" not in done.stderr


def test_worst_refuses_a_pipe():
    assert "twice" in throttlescope("report", "-", MODELS[0], "--worst", status=2).stderr
