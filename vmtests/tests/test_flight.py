"""Checks the flight recorder, and recording with file rotation."""

from boots import MS, assert_same_spans, boot, on
from metrics import samples

SCRIPT = r"""
make_group app 20000
make_group batch 10000
mkdir /tmp/full /tmp/locked
mount -t tmpfs -o size=4k tmpfs /tmp/full
head -c 4096 /dev/zero >/tmp/full/filler
mount -t tmpfs -o ro tmpfs /tmp/locked
wait_until_idle app batch
save_counters before app
flight="--trigger stall>50ms --keep 3s --after 1s"
start_tracer serve serve --flight-dir /out/traces $flight
start_tracer full serve --listen 9780 --flight-dir /tmp/full $flight
start_tracer locked serve --listen 9781 --flight-dir /tmp/locked $flight
attempt taken throttlescope serve

# The wait makes the limits older than the oldest event that the tracers keep.
start_work batch --cpus 0
sleep 1
kill_work
sleep 25
work app --cpus 1 --pattern sleepy --work 1ms --every 50ms --duration 1s >/dev/null
work app --cpus 1 --align 1ms --duration 500ms --gap 20ms >app.json
sleep 3
signal_tracer serve USR1
sleep 3
scrape serve.metrics
wget -q -O full.metrics 127.0.0.1:9780/metrics
wget -q -O locked.metrics 127.0.0.1:9781/metrics
ls /tmp/full >full.files
stop_tracers serve full locked
attempt app throttlescope report --json traces/app@*
attempt stalls throttlescope events --json traces/app@*
attempt all throttlescope report --json traces/all@*

make_group endless 30000
wait_until_idle endless
save_counters before endless
mkdir every last
start_tracer every record --cgroup endless --rotate 4K -o every/node.trace
start_tracer last record --cgroup endless --rotate 4K --max-files 2 -o last/node.trace
work endless --threads 2 --duration 7s >/dev/null
wait_until_idle endless
save_counters after endless
stop_tracers every last
attempt sum throttlescope report --json every
attempt kept throttlescope report --json last
"""

BOOTS = [boot("6.18", SCRIPT, label="flight", shift=2)]


@on(BOOTS)
def test_a_trigger_gives_the_stall_and_the_time_before_it_with_the_limit(guest):
    summary, [thread] = guest.summary("app"), guest.threads("app")
    [app] = summary["groups"]
    assert summary["complete"] and (app["name"], app["quota_us"]) == ("app", 20_000)
    assert 3_000 * MS <= thread["gaps"][0]["start_ns"] - summary["start_ns"] <= 14_000 * MS
    assert_same_spans(guest.events("app", "stall", "stalls"), thread["gaps"], window=thread)


@on(BOOTS)
def test_each_group_gets_one_trace_in_its_cool_down_and_the_signal_gives_a_trace_of_all(guest):
    files = [name for name in guest.result.files if name.startswith("traces/")]
    assert sorted(name.split("@")[0] for name in files) == [
        f"traces/{owner}" for owner in ("all", "app", "batch")
    ]
    assert guest.paths("all") == {"/app", "/batch"}
    found = samples(guest.text("serve.metrics"))
    assert found['flight_traces_total{result="written"}'] == 3
    assert found["flight_disk_bytes"] == sum(len(guest.result.files[name]) for name in files)
    assert guest.status("serve") == 0


@on(BOOTS)
def test_a_full_or_read_only_disk_is_logged_and_counted_and_the_metrics_go_on(guest):
    stalls = 'stall_duration_seconds_count{group="app"}'
    for name, reason in (("full", "No space left"), ("locked", "Read-only")):
        found = samples(guest.text(f"{name}.metrics"))
        assert found['flight_traces_total{result="failed"}'] == 2
        assert found[stalls] >= len(guest.threads("app")[0]["gaps"])
        assert reason in guest.text(f"{name}.err")
    assert guest.text("full.files") == "filler\n"


@on(BOOTS)
def test_a_port_that_is_taken_is_refused(guest):
    assert guest.status("taken") == 1 and "127.0.0.1:9779" in guest.text("taken.err")


@on(BOOTS)
def test_rotated_files_are_each_whole_and_add_up_to_cpu_stat(guest):
    traces = guest.summary("sum")["traces"]
    assert len(traces) >= 3 and all(trace["complete"] for trace in traces)
    for trace, following in zip(traces, traces[1:]):
        assert trace["start_ns"] + trace["duration_ns"] == following["start_ns"]
    guest.assert_equals_cpu_stat("endless", "sum")


@on(BOOTS)
def test_only_the_last_files_are_kept(guest):
    files = [trace["file"] for trace in guest.summary("kept")["traces"]]
    assert len(files) == 2 and "last/node-000001.trace" not in files
