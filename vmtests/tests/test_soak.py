"""A short run of vmtests/soak."""

import soaking
from boots import Boot, on

SECONDS = 15


@on([Boot("6.18-soak", soaking.guest_for("6.18", SECONDS), "fentry", soaking.script(1, SECONDS))])
def test_after_faults_at_random_every_group_equals_cpu_stat(guest):
    periods, problems = soaking.find_problems(guest.result)
    assert problems == [] and periods > 100
