"""`rightsize` on traces, and the formats that do not depend on the source."""

import csv
import gzip
import io
import json
import shutil

import pytest
from product import KEPT, ROOT, json_lines, throttlescope

REAL = ROOT / "tests/requests"
TRACES = [*sorted(KEPT.glob("*.trace")), *sorted(REAL.glob("*.trace"))]
RAISES = ("raise_limit", "raise_startup_limit", "remove_limit")
SHARED = ("action", "quota_us", "period_us", "burst_us", "threads", "confidence")


def simulated(path, limit, rate=20, duration="70s"):
    throttlescope(
        "simulate",
        "--limit",
        limit,
        "--rate",
        rate,
        "--work",
        "10ms",
        "--clump",
        4,
        "--threads",
        4,
        "--duration",
        duration,
        "--save",
        path,
    )
    return path


@pytest.mark.parametrize("goal", [[], ["--goal=delay.p99<20ms"]], ids=["default", "delay"])
@pytest.mark.parametrize("trace", TRACES, ids=lambda path: path.stem)
def test_it_recommends_what_report_does(trace, goal):
    [report] = json_lines("report", trace, *goal)
    expected = {group["name"]: group["recommendation"] for group in report["groups"]}
    found = json_lines("rightsize", trace, *goal)
    assert found and {one["type"] for one in found} == {"workload"}
    for one in found:
        theirs, ours = expected[one["name"]], one["recommendation"]
        assert (one["section"] == "hurt") == (theirs["action"] in RAISES), one["name"]
        if one["section"] == "hurt":
            assert [ours[key] for key in SHARED] == [theirs[key] for key in SHARED]
            assert ours["range"]["stalled_share"] == theirs["range"]["stalled_share"]


def test_a_lower_limit_is_the_one_that_report_offers_and_needs_enough_data(tmp_path):
    trace = simulated(tmp_path / "spare.trace", "4")
    [report] = json_lines("report", trace, "--predict")
    [offer] = report["groups"][0]["recommendation"]["alternatives"]
    [one] = json_lines("rightsize", trace)
    assert (one["section"], one["recommendation"]["action"]) == ("give_back", offer["action"])
    assert one["recommendation"]["quota_us"] == offer["quota_us"]
    [short] = json_lines("rightsize", trace, "--to=30s")
    assert short["section"] == "too_little_data" and short["recommendation"]["quota_us"] == 400_000


def test_the_worst_trace_of_a_folder_decides(tmp_path):
    busy = simulated(tmp_path / "busy.trace", "500m", rate=45)
    simulated(tmp_path / "quiet.trace", "500m", rate=4)
    (tmp_path / "notes.txt").write_text("not a trace")
    [alone], [both] = json_lines("rightsize", busy), json_lines("rightsize", tmp_path)
    assert both["section"] == "hurt"
    assert both["recommendation"]["quota_us"] == alone["recommendation"]["quota_us"]
    assert both["today"]["stalled_share"] == alone["today"]["stalled_share"]
    assert both["data"]["observed_ns"] == 2 * alone["data"]["observed_ns"]


def test_a_trace_that_cannot_be_read_is_skipped_and_fails_the_run(tmp_path):
    shutil.copy(KEPT / "classic.trace", tmp_path)
    (tmp_path / "broken.trace").write_text("nothing")
    done = throttlescope("rightsize", tmp_path, status=1)
    assert "skipped" in done.stderr and "Hurt by its limit: 2 containers" in done.stdout


def test_a_truncated_trace_lowers_nothing(tmp_path):
    trace = simulated(tmp_path / "cut.trace", "4", duration="200s")
    trace.write_bytes(trace.read_bytes()[:-200])
    [one] = json_lines("rightsize", trace)
    assert one["section"] == "too_little_data" and not one["data"]["complete"]


def test_a_group_can_have_its_own_goal():
    found = json_lines("rightsize", KEPT / "classic.trace", "--goal-for=batch:stalled_share<90%")
    assert {one["name"] for one in found if one["section"] == "hurt"} == {"shop"}


def test_a_group_outside_kubernetes_has_no_cpu_request_and_no_patch():
    trace = KEPT / "classic.trace"
    rows = list(
        csv.DictReader(io.StringIO(throttlescope("rightsize", trace, "--format=csv").stdout))
    )
    assert len(rows) == 3 and {row["recommended_request_millicores"] for row in rows} == {""}
    commands = throttlescope("rightsize", trace, "--format=kubectl").stdout
    assert "not in Kubernetes" in commands
    assert all(line.startswith("#") for line in commands.splitlines() if line)


def test_the_results_never_overwrite_an_input(tmp_path):
    trace = shutil.copy(KEPT / "classic.trace", tmp_path)
    (tmp_path / "objects").write_text('{"kind": "List"}')
    for output in (trace, tmp_path / "objects"):
        done = throttlescope(
            "rightsize", trace, f"--workloads={tmp_path}/objects", "-o", output, status=2
        )
        assert "overwrite" in done.stderr


@pytest.mark.parametrize(
    "contents, words",
    [
        (b"", "is empty"),
        (b"apiVersion: v1\nkind: List\n", "-o json"),
        (b"[1, 2]", "not a list of Kubernetes objects"),
        (
            gzip.compress(json.dumps({"kind": "List", "items": [{}] * 1000}).encode())[:-20],
            "is not JSON",
        ),
    ],
    ids=["empty", "yaml", "other", "truncated"],
)
def test_a_wrong_file_of_workloads_is_refused(tmp_path, contents, words):
    (tmp_path / "objects").write_bytes(contents)
    done = throttlescope(
        "rightsize", KEPT / "classic.trace", f"--workloads={tmp_path}/objects", status=2
    )
    assert words in done.stderr
