"""Checks the errors for nodes that cannot be traced, and for options that cannot be applied."""

from pathlib import Path

import pytest
from boots import boot, on

SCRIPT = """
echo precious >kept
attempt unprivileged su nobody -c 'throttlescope --duration 1s'
attempt unprivileged_doctor su nobody -c 'throttlescope doctor'
attempt contained unshare -U -r throttlescope --duration 1s
attempt no_such_cgroup throttlescope --cgroup /nowhere
attempt no_such_process throttlescope --pid 99999
attempt no_burst throttlescope --limit 500m --burst 10ms -- true
echo -cpu >$CG/cgroup.subtree_control
attempt not_enabled throttlescope --limit 500m -- true
cat $CG/cgroup.subtree_control >controllers
ls $CG | grep throttlescope >left_behind || true
mount -t tmpfs tmpfs /sys/kernel/btf
attempt no_btf throttlescope -o kept
attempt no_btf_doctor throttlescope doctor --json
"""

OLD_KERNEL = [boot("5.10", SCRIPT, cpus=1)]
DISABLED = [
    boot("6.1", "attempt live throttlescope", cpus=1, kernel_arguments="cgroup_disable=cpu")
]


@on(OLD_KERNEL)
@pytest.mark.parametrize(
    "name, status, words",
    [
        ("unprivileged", 3, ["denied permission", "CAP_BPF", "sudo"]),
        ("contained", 3, ["user namespace", "node's own root"]),
        ("no_btf", 3, ["BTF", "CONFIG_DEBUG_INFO_BTF"]),
        ("no_such_cgroup", 2, ["'/nowhere'", "No such file"]),
        ("no_such_process", 2, ["no process 99999"]),
        ("no_burst", 2, ["no CPU burst", "5.14"]),
        ("not_enabled", 1, ["not enabled", "echo +cpu"]),
    ],
)
def test_a_refusal_names_its_cause_and_remedy(guest, name, status, words):
    assert guest.status(name) == status
    assert guest.text(f"{name}.out") == ""
    assert all(word in guest.text(f"{name}.err") for word in words), guest.text(f"{name}.err")


@on(OLD_KERNEL)
def test_a_refusal_changes_nothing(guest):
    assert guest.text("kept") == "precious\n"
    assert guest.text("controllers") == guest.text("left_behind") == ""


@on(OLD_KERNEL)
def test_doctor_says_what_fails(guest):
    assert guest.status("unprivileged_doctor") == guest.status("no_btf_doctor") == 3
    assert "sudo" in guest.text("unprivileged_doctor.out")
    [report] = guest.records("no_btf_doctor.out")
    assert not report["traceable"] and report["model"] is None
    assert [check["name"] for check in report["checks"] if check["result"] == "failed"] == ["BTF"]


@on(DISABLED)
def test_without_bandwidth_control_there_is_nothing_to_trace(guest):
    assert guest.status("live") == 3
    assert "bandwidth control" in guest.text("live.err")
    assert "cgroup_disable=cpu" in guest.text("live.err")


MINIMAL_CAPABILITIES = """
make_group app 25000
start_work app
ulimit -l unlimited
attempt live /bin/setpriv --reuid 65534 --inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon \
    throttlescope --json --duration 500ms
"""


# This kernel lacks some of the probes' types, and a search of its modules needs CAP_SYS_ADMIN.
@on(
    [
        boot(
            "6.12",
            MINIMAL_CAPABILITIES,
            label="capabilities",
            cpus=1,
            programs=(Path("/usr/bin/setpriv"),),
        )
    ]
)
def test_the_two_capabilities_that_it_asks_for_are_enough(guest):
    assert guest.status("live") == 0, guest.text("live.err")
    assert guest.group("app")["stalls"]["count"] >= 4
