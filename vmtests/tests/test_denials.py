"""Makes a real kernel refuse the tracer in each way, and checks that the true cause is named."""

import errno
from pathlib import Path

import pytest
from boots import boot, on
from guest import systems
from guest.built_kernels import CLANG

SETPRIV = Path("/usr/bin/setpriv")
# These are the numbers of x86-64.
BPF, PERF_EVENT_OPEN, REBOOT = 321, 298, 169

# A pod and the systemd unit always have a filter, which normally refuses only unrelated calls.
PREPARE = f"""
make_group app 25000
start_work app
with() {{
    local granted="+bpf,+perfmon$1"
    shift
    /bin/setpriv --reuid 65534 --inh-caps $granted --ambient-caps $granted "$@"
}}
in_pod() {{
    local extra="$1"
    shift
    refuse_call {REBOOT} {errno.EPERM} /bin/setpriv --reuid 65534 \
        --inh-caps "+bpf,+perfmon$extra" --ambient-caps "+bpf,+perfmon$extra" "$@"
}}
trace="throttlescope --json --duration 300ms"
"""

SCRIPT = f"""{PREPARE}
ulimit -l unlimited
attempt paranoid in_pod "" $trace --attach kprobe
attempt paranoid_cured in_pod ,+sys_admin $trace --attach kprobe
echo 4 >/proc/sys/kernel/perf_event_paranoid
attempt ubuntu in_pod "" $trace --attach kprobe
echo 2 >/proc/sys/kernel/perf_event_paranoid
attempt paranoid_lowered in_pod "" $trace --attach kprobe

attempt no_bpf refuse_call {BPF} {errno.EPERM} $trace
attempt unknown_bpf refuse_call {BPF} {errno.ENOSYS} $trace
attempt no_perf refuse_call {PERF_EVENT_OPEN} {errno.EPERM} $trace --attach kprobe
attempt no_perf_needed refuse_call {PERF_EVENT_OPEN} {errno.EPERM} $trace

mount -t selinuxfs selinuxfs /sys/fs/selinux
dd if=/etc/policy of=/sys/fs/selinux/load bs=1M 2>/dev/null
echo 1 >/sys/fs/selinux/enforce
umount /sys/fs/selinux
as_type() {{
    in_pod "" sh -c "printf system_u:system_r:$1 >/proc/self/attr/current; exec $trace"
}}
attempt container_t as_type container_t
attempt spc_t as_type spc_t
attempt host_type in_pod "" $trace

# A lockdown cannot be lifted, so these come last. A pod does not have this file system.
mount -t securityfs securityfs /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
attempt integrity as_type spc_t
echo confidentiality >/sys/kernel/security/lockdown
attempt lockdown_on_node as_type spc_t
umount /sys/kernel/security
attempt lockdown_in_pod as_type spc_t
trace="throttlescope doctor"
attempt lockdown_doctor as_type spc_t
"""

LOCKED_MEMORY = f"""{PREPARE}
ulimit -l 8192
ulimit -S -l 64
attempt soft_limit in_pod "" $trace
ulimit -l 64
attempt hard_limit in_pod "" $trace
attempt hard_limit_cured in_pod ,+sys_resource $trace
"""

ON_CLANG = f"""{PREPARE}
echo 3 >/proc/sys/kernel/perf_event_paranoid
attempt doctor with "" throttlescope doctor
attempt kprobes with "" $trace --attach kprobe
attempt admin with ,+sys_admin $trace
kill_work
wait_until_idle app
save_counters before app
with "" throttlescope --json --duration 3s >live.out 2>live.err &
until is_tracing live; do kill -0 $!; pause 0.05; done
work app --duration 1s >/dev/null
wait $!
save_counters after app
"""


def pod_boot(kernel, script, label, **settings):
    settings = {"folders": (systems.seccomp_filter,), "programs": (SETPRIV,), **settings}
    return boot(kernel, script, label=label, cpus=1, **settings)


REFUSING = [
    pod_boot(
        kernel,
        SCRIPT,
        "denials",
        folders=(systems.seccomp_filter, systems.selinux_policy),
        kernel_arguments="security=selinux audit=0",
        full=kernel != "6.12",
    )
    for kernel in ("5.10", "6.12", "7.3")
]
LOCKING = [pod_boot("5.10", LOCKED_MEMORY, "locked-memory")]
WITHOUT_KPROBES = [pod_boot(CLANG, ON_CLANG, "paranoid")]

CAUSES = ["perf_event_paranoid", "seccomp", "SELinux", "locked down", "RLIMIT_MEMLOCK", "5.10"]


def assert_blames(guest, name, words):
    """The first word must be the only cause that the message names."""
    message = guest.text(f"{name}.err")
    assert guest.status(name) == 3, message
    assert [cause for cause in CAUSES if cause in message] == words[:1], message
    assert all(word in message for word in words), message


def assert_traces(guest, name):
    assert guest.status(name) == 0, guest.text(f"{name}.err")
    assert guest.group("app", name)["stalls"]["count"] >= 2
    assert guest.summary(name)["caveats"] == []


@on(REFUSING)
@pytest.mark.parametrize(
    "name, words",
    [
        ("paranoid", ["perf_event_paranoid", "is 3", "CAP_SYS_ADMIN"]),
        ("ubuntu", ["perf_event_paranoid", "is 4", "CAP_SYS_ADMIN"]),
        ("no_bpf", ["seccomp", "bpf()"]),
        ("unknown_bpf", ["seccomp", "bpf()"]),
        ("no_perf", ["seccomp", "perf_event_open()"]),
        ("container_t", ["SELinux", "container_t", "spc_t"]),
        ("host_type", ["SELinux", "kernel_t", "ausearch"]),
        ("lockdown_on_node", ["locked down", "lockdown=integrity"]),
        ("lockdown_in_pod", ["locked down", "lockdown=integrity"]),
    ],
)
def test_a_refusal_names_its_own_cause_and_no_other(guest, name, words):
    assert_blames(guest, name, words)


@on(REFUSING)
@pytest.mark.parametrize(
    "name", ["paranoid_cured", "paranoid_lowered", "no_perf_needed", "spc_t", "integrity"]
)
def test_the_remedy_that_a_refusal_gives_works(guest, name):
    assert_traces(guest, name)


@on(REFUSING)
def test_doctor_names_a_lockdown(guest):
    assert guest.status("lockdown_doctor") == 3
    assert "locked down in confidentiality mode" in guest.text("lockdown_doctor.out")


@on(LOCKING)
def test_only_a_hard_limit_on_locked_memory_needs_a_capability(guest):
    assert_traces(guest, "soft_limit")
    assert_blames(guest, "hard_limit", ["RLIMIT_MEMLOCK", "64 KiB", "CAP_SYS_RESOURCE"])
    assert_traces(guest, "hard_limit_cured")


@on(WITHOUT_KPROBES)
def test_without_kprobes_a_clang_kernel_is_traced_exactly_and_with_caveats(guest):
    summary = guest.summary()
    assert summary["complete"]
    guest.assert_equals_cpu_stat("app")
    assert {hook.split(":")[0] for hook in summary["hooks"]} == {"fentry"}
    functions = [caveat.split()[0] for caveat in summary["caveats"]]
    assert functions == ["task_change_group_fair", "rq_offline_fair"]
    for caveat in summary["caveats"]:
        assert "perf_event_paranoid is 3" in caveat
        assert caveat in guest.text("doctor.out")
    assert guest.status("doctor") == 0


@on(WITHOUT_KPROBES)
def test_a_clang_kernel_uses_kprobes_if_it_may_and_refuses_if_it_must(guest):
    assert_traces(guest, "admin")
    assert_blames(guest, "kprobes", ["perf_event_paranoid", "CAP_SYS_ADMIN"])
