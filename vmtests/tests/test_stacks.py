"""Samples C and Go programs whose use of CPU time is known."""

import re

import pytest
from boots import boot, near, on
from guest import go, servers, stacks
from profiles import folded, profile, share, share_calling

GROUPS = "split short contained deleted chroot no-fp stripped debug-file kernel exec plugins old-go"

SCRIPT = f"""
{stacks.FUNCTIONS}
for group in {GROUPS}; do make_group $group 60000; done
make_group other 20000
count_timers() {{
    ls -l "/proc/$(cat "/tmp/$1.pid")/fd" | grep -c perf_event >"$1.timers" || true
}}
start_tracer plain --json --attach $ATTACH
count_timers plain
stop_tracers plain

wait_until_idle split
save_counters before split
start_tracer live --json --stacks --attach $ATTACH --save c.trace \\
    $(for group in {GROUPS}; do echo --cgroup $group; done)
count_timers live
# With 1,500 samples, five points are more than four standard errors.
in_group split split 16000 >split.own
in_group short split 110 >/dev/null # With its stall, it lives for less than 200 ms.
contained contained 'cp /bin/split-static /tmp/only-here' /tmp/only-here 400 >/dev/null
cp /bin/split /tmp/deleted
in_group deleted sh -c 'exec 3</tmp/deleted; rm /tmp/deleted; exec /proc/self/fd/3 400' >/dev/null
mkdir /tmp/jail
cp /bin/split-static /tmp/jail/jailed
in_group chroot chroot /tmp/jail /jailed 400 >/dev/null
in_group no-fp split-no-fp 400 >/dev/null
in_group stripped split-stripped 400 >/dev/null
in_group debug-file split-debug-file 400 >/dev/null
in_group kernel dd if=/dev/zero of=/dev/null bs=1M count=300 2>/dev/null
in_group exec sh -c 'for i in $(seq 3000); do :; done; exec split-static 400' >/dev/null
in_group plugins plugins /bin/alpha.so /bin/omega.so >plugins.addresses
in_group old-go spin-1.19
in_group other split 200 >/dev/null
wait_until_idle split
save_counters after split
stop_tracers live
profiles c
throttlescope report --json --stack-rate 1000 --attach $ATTACH --limit 1 -- split 100 >command.json

load() {{
    start_tracer "$1" record --stacks --cgroup "$1" --attach $ATTACH -o "$1.trace"
    hey -z 13s -c 1 -q 40 "http://127.0.0.1:$2/" >/dev/null
    stop_tracers "$1"
    wget -qO "$1.collections" "http://127.0.0.1:$2/collections"
    kill_group "$1"
    profiles "$1"
    throttlescope report "$1.trace" >"$1.report" 2>/dev/null
}}
make_group job 50000
serve job 8000 service -keys 60000
load job 8000
make_group gc 50000
serve gc 8001 service -entries 60000 -garbage 30000
load gc 8001
throttlescope profile job.trace -o job.pprof 2>/dev/null
# These are the first 150 ms of each job, and the half second before it, by the service's clock.
# One such range has only about eight samples.
for start in $(tail -n 7 job.log | sed '$d; s/ .*//'); do
    throttlescope profile job.trace --json --from $start --duration 150ms >>during.profiles
    throttlescope profile job.trace --json --from $((start - 500000000)) --to $start \\
        >>before.profiles
done
"""

# With one CPU, a thread's clock does not count the time in which QEMU runs another CPU.
SETTINGS = {
    "folders": (stacks.scripts, stacks.c_programs, stacks.go_programs, servers.debian_programs),
    "cpus": 1,
    "memory_mib": 1024,
}
BOOTS = [
    boot("5.10", SCRIPT, "kprobe", cgroup=1, **SETTINGS),
    boot("6.1", SCRIPT, **SETTINGS),
    boot("6.12", SCRIPT, **SETTINGS),
    boot("6.18", SCRIPT, "kprobe", **SETTINGS),
    boot("7.3", SCRIPT, **SETTINGS),
]


@on(BOOTS)
def test_a_known_split_is_found_within_five_points(guest):
    found = profile(guest, "c", "split")
    assert float(guest.text("split.own")) == near(0.7, 0.01)
    assert share(found, "seventy") == near(0.7, 0.05)
    assert share(found, "thirty") == near(0.3, 0.05)
    assert share_calling(folded(guest, "c", "split"), "main", "seventy") == near(0.7, 0.05)
    assert found["truncated_share"] < 0.03 and found["unnamed_share"] < 0.03


@on(BOOTS)
def test_the_samples_add_up_to_the_cpu_time_in_cpu_stat(guest):
    found = profile(guest, "c", "split")
    sampled = found["samples"] * found["sample_interval_ns"]
    assert sampled == pytest.approx(guest.cpu_stat("split")["usage_ns"], rel=0.03)
    assert found["lost_samples"] == 0


@on(BOOTS)
def test_sampling_leaves_the_stalls_exact(guest):
    guest.assert_equals_cpu_stat("split")
    assert guest.summary()["complete"]


@on(BOOTS)
def test_a_timer_runs_only_with_the_option(guest):
    assert int(guest.text("live.timers")) - int(guest.text("plain.timers")) == guest.settings.cpus
    # Each kprobe is a perf event too.
    kprobes = [hook for hook in guest.summary("plain")["hooks"] if hook.startswith("kprobe")]
    assert int(guest.text("plain.timers")) <= 2 * len(kprobes)


@on(BOOTS)
def test_only_the_selected_groups_are_sampled(guest):
    assert {one["path"][1:] for one in guest.records("c.profiles")} == set(GROUPS.split())


@on(BOOTS)
@pytest.mark.parametrize(
    "group, file",
    [
        ("short", "split"), ("contained", "only-here"), ("deleted", "deleted"),
        ("chroot", "jailed"), ("debug-file", "split-debug-file"),
    ],
)
def test_a_process_is_named_although_its_file_is_hard_to_reach(guest, group, file):
    found = profile(guest, "c", group)
    assert {one["file"] for one in found["functions"] if one["name"] == "seventy"} == {file}
    assert share(found, "main", "with_calls") > 0.7 and found["unnamed_share"] < 0.1


@on(BOOTS)
def test_a_process_gets_the_names_of_the_program_that_it_runs_at_that_moment(guest):
    stacks_of = folded(guest, "c", "exec")
    in_shell = [stack for stack in stacks_of if stack[0] == "sh"]
    assert in_shell and not any("seventy" in stack or "thirty" in stack for stack in in_shell)
    assert share_calling(stacks_of, "split-static", "main", "seventy") > 0


@on(BOOTS)
def test_a_library_that_takes_the_place_of_another_gets_its_own_names(guest):
    assert len(set(guest.text("plugins.addresses").split())) == 1
    found = profile(guest, "c", "plugins")
    # The samples that were waiting for their names at the change can get the wrong ones.
    assert share(found, "alpha") > 0.35 and share(found, "omega") > 0.35


@on(BOOTS)
def test_a_command_is_sampled_from_its_start(guest):
    (group,) = guest.records("command.json")[-1]["groups"]
    assert group["profile"]["samples"] > 90


@on(BOOTS)
def test_without_frame_pointers_the_leaf_is_right_and_the_flag_is_named(guest):
    found = profile(guest, "c", "no-fp")
    assert share(found, "seventy") + share(found, "thirty") > 0.85
    assert found["truncated_share"] > 0.85
    assert re.search("'split-no-fp' has no frame pointers.* -fno-omit-frame", found["notes"][0])


@on(BOOTS)
def test_a_stripped_c_program_gets_no_wrong_name(guest):
    found = profile(guest, "c", "stripped")
    assert [one["name"] for one in found["functions"] if one["file"] == "split-stripped"] == [None]
    assert found["unnamed_share"] > 0.85
    assert "'split-stripped' has no symbol" in found["notes"][0]


@on(BOOTS)
def test_the_kernels_functions_are_named(guest):
    assert profile(guest, "c", "kernel")["functions"][0]["file"] == "kernel"
    assert share_calling(folded(guest, "c", "kernel"), "dd", "ksys_read_[k]", "vfs_read_[k]") > 0.8


@on(BOOTS)
def test_a_stripped_program_of_an_older_go_is_named(guest):
    assert share_calling(folded(guest, "c", "old-go"), "main.main", "main.inner") > 0.6


@on(BOOTS)
def test_a_stripped_go_services_background_job_is_what_differs(guest):
    found = profile(guest, "job", "job")
    [difference] = found["differences"]
    assert (difference["kind"], difference["name"]) == ("function", "main.rebuildIndex")
    assert difference["stalled_share"] > 0.5 > 0.15 > difference["calm_share"]
    assert found["truncated_share"] < 0.03 and found["unnamed_share"] == 0
    assert "of the CPU time was in main.rebuildIndex" in " ".join(guest.text("job.report").split())


@on(BOOTS)
def test_a_stripped_go_services_garbage_collection_is_what_differs(guest):
    assert int(guest.text("gc.collections")) >= 4
    [difference] = profile(guest, "gc", "gc")["differences"]
    assert difference["kind"] == "garbage_collection"
    sentence = r"In stalled periods, \d\d% of the CPU time was garbage collection, against <?\d+%"
    assert re.search(sentence, guest.text("gc.report"))


@on(BOOTS)
def test_a_time_range_has_the_code_that_ran_in_it(guest):
    def mean_share(name):
        ranges = guest.records(f"{name}.profiles")
        assert len(ranges) == 6
        return sum(share(one, "main.rebuildIndex", "with_calls") for one in ranges) / len(ranges)

    assert mean_share("during") > 0.5
    assert mean_share("before") == 0


@on(BOOTS)
def test_go_tool_pprof_opens_the_export_and_finds_the_same(guest, tmp_path):
    (tmp_path / "job.pprof").write_bytes(guest.result.files["job.pprof"])
    options = ("-top", "-nodefraction=0", "-sample_index=samples", "-tagfocus=period=stalled")
    top = go.run_go("1.19", "tool", "pprof", *options, tmp_path / "job.pprof")
    [row] = [line.split() for line in top.splitlines() if line.endswith(" main.rebuildIndex")]
    functions = profile(guest, "job", "job")["functions"]
    [ours] = [one for one in functions if one["name"] == "main.rebuildIndex"]
    assert (int(row[0]), int(row[3])) == (ours["running"]["stalled"], ours["with_calls"]["stalled"])
