"""Checks kernels that schedule or throttle in another way, and a tracer that has a limit itself."""

import re

import pytest
from boots import MS, boot, on
from guest import systems
from guest.built_kernels import HZ_100

GATE = "--fail-if 'stalls.count>1000'"
CHECK_TRACE = f"""
read_trace() {{
    attempt $1_json throttlescope report $1.trace --json
    attempt $1_text throttlescope report $1.trace
    attempt $1_html throttlescope report $1.trace --format html
    attempt $1_gate throttlescope report $1.trace {GATE}
}}
"""

SCHED_EXT = f"""{CHECK_TRACE}
start_scheduler() {{ bpftool struct_ops register /etc/fifo.o; }}
stop_scheduler() {{
    bpftool struct_ops unregister name fifo
    until grep -q disabled /sys/kernel/sched_ext/state; do pause 0.05; done
}}
make_group app 25000
make_group calm 50000
start_work calm --pattern sleepy --work 1ms --every 20ms

start_scheduler
wait_until_idle app
save_counters before app
start_tracer always --json --save always.trace {GATE}
work app --threads 2 --duration 1s >/dev/null
stop_tracers always
save_counters after app
read_trace always
attempt whatif throttlescope whatif always.trace --cgroup /app --limit 1
attempt limits throttlescope limits --interval 0s
attempt limits_json throttlescope limits --interval 0s --json
attempt watch throttlescope limits --watch --duration 200ms
attempt doctor throttlescope doctor
stop_scheduler

start_tracer later --json --interval 500ms --save later.trace
throttlescope serve 2>serve.err &
until scrape before.metrics 2>/dev/null; do pause 0.2; done
sleep 1.2
start_scheduler
sleep 2.2
scrape during.metrics
stop_scheduler
sleep 2.2
scrape after.metrics
kill $!
stop_tracers later
read_trace later
attempt first_part throttlescope report later.trace --json --duration 1s
attempt last_part throttlescope report later.trace --json --from -1s

# The tracer cannot look while this scheduler runs.
start_tracer unseen --json
signal_tracer unseen STOP
start_scheduler
stop_scheduler
signal_tracer unseen CONT
stop_tracers unseen
"""

# No package has Alibaba's kernel, so one field of this kernel's types gets the telltale name.
IMITATED = f"""{CHECK_TRACE}
make_group app 25000
make_group calm 50000
start_work calm --pattern sleepy --work 1ms --every 20ms
attempt plain_doctor throttlescope doctor --json

cat /proc/kallsyms >/tmp/kallsyms
echo "ffffffff81000000 t unthrottle_cfs_rq.part.0" >>/tmp/kallsyms
mount -o bind /tmp/kallsyms /proc/kallsyms
attempt split_doctor throttlescope doctor
umount /proc/kallsyms

make_group tracer 10000
make_group tracer/inner
make_group roomy 100000
inside() {{ sh -c "echo 0 >$CG/$1/cgroup.procs; exec throttlescope $2"; }}
attempt limited inside tracer/inner "--duration 300ms --interval 100ms"
attempt roomy inside roomy "--duration 100ms"

cat /sys/kernel/btf/vmlinux >/tmp/btf
offset=$(strings -t d /tmp/btf | awk '$2 == "slack_started" {{ print $1 }}')
printf 'max_overrun\\0' | dd of=/tmp/btf bs=1 seek="$offset" conv=notrunc 2>/dev/null
mount -o bind /tmp/btf /sys/kernel/btf/vmlinux
wait_until_idle app
save_counters before app
start_tracer live --json --save vendor.trace
work app --duration 1s >/dev/null
wait_until_idle app
stop_tracers live
save_counters after app
read_trace vendor
"""

NO_SCHED_INFO = """
make_group app 25000
wait_until_idle app
save_counters before app
start_tracer live --json
work app --threads 2 --duration 1s >/dev/null
wait_until_idle app
stop_tracers live
save_counters after app
"""

WITH_SCHED_EXT = [
    boot(
        "7.3",
        SCHED_EXT,
        label="sched-ext",
        programs=(systems.bpftool,),
        folders=(systems.sched_ext_scheduler,),
    )
]
IMITATING = [boot("6.12", IMITATED, label="imitated", cpus=1)]

HIDDEN = "stalls cannot be seen, because a sched_ext scheduler is in use"


def has_caveat(summary, words=HIDDEN):
    return any(words in caveat for caveat in summary["caveats"])


@on(WITH_SCHED_EXT)
def test_under_sched_ext_the_kernel_ignores_the_limit(guest):
    kernel = guest.cpu_stat("app")
    assert kernel["throttled_periods"] == 0 and kernel["usage_ns"] > 3 * 250 * MS


@on(WITH_SCHED_EXT)
@pytest.mark.parametrize("name", ["always", "always_json", "later", "later_json", "unseen"])
def test_under_sched_ext_a_summary_has_the_caveat_and_no_verdict(guest, name):
    summary = guest.summary(name)
    assert has_caveat(summary) and not summary["complete"]
    assert {group["verdict"]["kind"] for group in summary["groups"]} == {"unknown"}
    assert guest.text(f"{name}.err").count(f"caveat: {HIDDEN}") == 1


@on(WITH_SCHED_EXT)
@pytest.mark.parametrize("name", ["always", "always_gate", "later_gate"])
def test_under_sched_ext_a_gate_fails(guest, name):
    assert guest.status(name) == 4
    assert re.search(f"check failed: .*{HIDDEN}", guest.text(f"{name}.err"))


@on(WITH_SCHED_EXT)
@pytest.mark.parametrize(
    "file",
    [
        *("always_text.out", "always_html.out", "later_text.out", "limits.out"),
        *("limits_json.out", "watch.err", "doctor.out", "serve.err"),
    ],
)
def test_under_sched_ext_every_output_says_so(guest, file):
    assert HIDDEN in guest.text(file)
    assert "is healthy" not in guest.text(file)


@on(WITH_SCHED_EXT)
def test_under_sched_ext_nothing_is_predicted(guest):
    assert guest.status("whatif") == 2
    assert "another scheduler" in guest.text("whatif.err")


@on(WITH_SCHED_EXT)
def test_only_the_time_of_a_sched_ext_scheduler_has_the_caveat(guest):
    marks = "".join("x" if has_caveat(one) else "." for one in guest.intervals("later"))
    # The scheduler ran for at least 2.2 s, and an interval is 0.5 s.
    assert re.fullmatch(r"\.{2,}x{5,}\.{3,}", marks), marks
    for part in ("first_part", "last_part"):
        assert guest.summary(part)["caveats"] == []
        assert guest.group("app", part)["verdict"]["kind"] == "healthy"
    for when, count in (("before", 0), ("during", 1), ("after", 0)):
        series = f'throttlescope_caveats{{effect="stalls_hidden"}} {count}\n'
        assert series in guest.text(f"{when}.metrics")


@on(IMITATING)
def test_a_vendors_bandwidth_code_gets_a_caveat_and_no_hook_on_its_refill(guest):
    guest.assert_equals_cpu_stat("app")
    summary = guest.summary("vendor_json")
    assert has_caveat(summary, "ANCK") and has_caveat(summary, "when a limit is written")
    assert not any("__refill" in hook for hook in summary["hooks"])
    assert guest.status("vendor_gate") == 0
    for file in ("live.err", "vendor_text.out", "vendor_html.out", "vendor_gate.err"):
        assert "ANCK" in guest.text(file), file


@on(IMITATING)
def test_doctor_finds_a_hooked_function_that_the_compiler_has_split(guest):
    assert "--avoid unthrottle_cfs_rq" in guest.text("split_doctor.out")
    [plain] = guest.records("plain_doctor.out")
    assert {check["result"] for check in plain["checks"]} == {"ok"}


@on(IMITATING)
def test_a_tracer_under_less_than_one_cpu_warns_once(guest):
    assert guest.status("limited") == guest.status("roomy") == 0
    warning = "the tracer itself runs under a CPU limit of 100m, in the cgroup '/tracer'"
    assert guest.text("limited.err").count(warning) == 1
    assert "tracer itself" not in guest.text("roomy.err")


@on([boot(HZ_100, NO_SCHED_INFO)])
def test_without_sched_info_only_the_waits_are_unknown(guest):
    guest.assert_equals_cpu_stat("app")
    assert has_caveat(guest.summary(), "CONFIG_SCHED_INFO")
    group = guest.group("app")
    assert group["usage_ns"] == pytest.approx(guest.cpu_stat("app")["usage_ns"], 0.01)
    assert group["stalls"]["count"] >= 9
