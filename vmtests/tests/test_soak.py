"""Runs vmtests/soak for a short time, and checks that the soak notices a fault that fails."""

import subprocess

import soaking
from boots import Boot, on

SECONDS = 15


@on([Boot("6.18-soak", soaking.guest_for("6.18", SECONDS), "fentry", soaking.script(1, SECONDS))])
def test_after_random_faults_every_group_equals_cpu_stat(guest):
    periods, problems = soaking.find_problems(guest.result)
    assert problems == [] and periods > 100


def test_a_fault_that_fails_or_never_has_a_target_is_a_problem(tmp_path):
    # The cgroups are plain folders. One has no process, and the other does not exist.
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty/cgroup.procs").touch()
    faults = "inject sleep 0; inject move_process empty empty; inject freeze_group missing 0"
    script = f"CG=.\n{soaking.FUNCTIONS}\n{faults}"
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True)

    failure, *missing = soaking.injection_problems((tmp_path / "faults.log").read_text())
    assert failure.startswith("freeze_group failed") and "missing/cgroup.freeze" in failure
    assert "move_process was never injected" in missing
    assert "sleep was never injected" not in missing
