"""top, driven in tmux on kept and simulated traces."""

import os
import re
import signal
import subprocess

import pytest
from product import BINARY, KEPT, json_lines, throttlescope
from screens import terminal

CLASSIC = KEPT / "classic.trace"


@pytest.fixture
def tmux():
    with terminal() as opened:
        yield opened


def start(tmux, *environment, trace=CLASSIC):
    tmux.run("env", *environment, BINARY, "top", trace)
    return tmux.wait_for("NAME", "q quit")


def names_in(screen):
    return re.findall(r"^(batch|shop|cache) +\d", screen, re.MULTILINE)


def wait_for_names(tmux, *names):
    tmux.wait_until(lambda screen: names_in(screen) == list(names))


def test_the_table_has_the_figures_of_the_json_at_80_by_24(tmux):
    screen = start(tmux)
    [summary] = json_lines("report", CLASSIC)
    assert names_in(screen) == [group["name"] for group in summary["groups"]]
    for group, line in zip(summary["groups"][:2], screen.splitlines()[2:]):
        _, limit, usage, periods, frozen, p99, longest, runnable, verdict, sparkline = line.split()
        assert limit == f"{group['quota_us'] * 1000 // group['period_us']}m"
        assert usage == f"{1000 * group['usage_ns'] / summary['duration_ns']:.0f}m"
        assert float(periods[:-1]) == round(100 * group["stalled_periods"] / group["periods"], 1)
        share = 100 * group["stops"]["total_ns"] / summary["duration_ns"]
        assert float(frozen[:-1]) == round(share, 1)
        assert p99 == f"{group['stalls']['p99_ns'] / 1e6:.0f}ms"
        assert longest == f"{group['stalls']['max_ns'] / 1e6:.0f}ms"
        assert (int(runnable), verdict) == (group["runnable"]["max"], group["verdict"]["kind"])
        assert set(sparkline) <= set("▁▂▃▄▅▆▇█")


def test_it_sorts_and_filters_as_one_types(tmux):
    start(tmux)
    tmux.press("s")
    wait_for_names(tmux, "batch", "cache", "shop")
    tmux.press("s")
    wait_for_names(tmux, "cache", "shop", "batch")
    tmux.press("r")
    wait_for_names(tmux, "batch", "shop", "cache")
    tmux.press("/", "c", "h")
    wait_for_names(tmux, "batch", "cache")
    tmux.press("q")  # is part of the filter, and does not quit
    tmux.wait_for("No group matches")
    tmux.press("BSpace", "e", "Enter")
    wait_for_names(tmux, "cache")
    tmux.press("Escape")
    wait_for_names(tmux, "batch", "shop", "cache")


def test_enter_opens_a_group_and_the_question_mark_the_keys(tmux):
    start(tmux)
    tmux.press("Down", "Enter")
    tmux.wait_for("shop is bursty", "periods: quota used", "CPU 2", "░", "6 'worker' threads ran")
    tmux.wait_for("→ Raise the limit to")
    tmux.press("NPage")
    tmux.wait_for("stall length")
    tmux.press("NPage")
    tmux.wait_for("in stalled periods")
    tmux.press("?")
    tmux.wait_for("go to the longest stall")
    tmux.press("End")
    tmux.wait_for("The part of a stall in which no thread")
    tmux.press("x")
    tmux.wait_for("shop is bursty", "Esc back")


def test_it_steps_through_time_and_jumps_to_the_worst_stall(tmux):
    start(tmux)
    tmux.press("Right")
    tmux.wait_for("(at 0%)")
    tmux.press("Right")
    tmux.wait_for("(at 100%)")
    tmux.press("a")
    tmux.wait_for("(all)")
    tmux.press("w")
    report = throttlescope("report", CLASSIC).stdout
    worst = re.search(r"([\d.]+ ms) at (\S+) \(see --stall 1\)", report)
    tmux.wait_for(f"Its longest stall: {worst[1]} from {worst[2]}")


def test_it_follows_a_resize_down_to_next_to_nothing(tmux):
    start(tmux)
    tmux.resize(140, 30)
    tmux.wait_until(lambda screen: len(screen.splitlines()[2]) > 120 and "q quit" in screen)
    for key in ("Enter", "?", "Escape", "Escape"):
        for size in ((3, 1), (30, 5)):
            tmux.resize(*size)
        tmux.press(key)
    tmux.resize(80, 24)
    wait_for_names(tmux, "batch", "shop", "cache")


def test_it_does_without_colour_utf8_and_a_description_of_the_terminal(tmux):
    start(tmux)
    assert "[33m" in tmux.screen("-e")
    tmux.press("q")
    tmux.wait_for("ready$")
    start(tmux, "NO_COLOR=1", "LC_ALL=C", "TERM=unheard-of")
    tmux.press("Enter")
    screen = tmux.wait_for("CPU 3", "%%%")
    assert screen.isascii() and "?" not in screen.replace("? help", "")
    assert not re.search(r"\[3[0-7]m", tmux.screen("-e"))


@pytest.mark.parametrize("ending", ["q", "C-c", "C-\\", signal.SIGTERM, signal.SIGSEGV])
def test_the_terminal_is_put_back_however_it_ends(tmux, ending):
    def state():
        tty, *flags = tmux("display", "-p", "#{pane_tty} #{alternate_on} #{cursor_flag}").split()
        return flags, subprocess.check_output(["stty", "-g", "-F", tty])

    before = state()
    tmux.run("sh", "-c", 'ulimit -c 0; echo pid $$; exec "$0" top "$1"', BINARY, CLASSIC)
    tmux.wait_for("q quit")
    assert state() != before
    if isinstance(ending, str):
        tmux.press(ending)
    else:
        os.kill(int(re.search(r"^pid (\d+)", tmux.screen("-a"), re.MULTILINE)[1]), ending)
    tmux.wait_until(lambda screen: screen.rstrip().endswith("ready$"))
    assert state() == before


def test_with_no_terminal_it_points_to_live():
    assert "throttlescope live" in throttlescope("top", CLASSIC, status=2).stderr


def test_requests_add_a_column_of_latency_at_80_by_24(tmux):
    trace = KEPT / "requests.trace"
    screen = start(tmux, trace=trace)
    [summary] = json_lines("report", trace, "--cgroup", "http1")
    column = screen.splitlines()[1].split().index("LATENCY")
    rows = {line.split()[0]: line.split() for line in screen.splitlines()[2:5]}
    assert rows["http1"][column] == f"{summary['groups'][0]['latency']['p99_ns'] / 1e6:.0f}ms"
    assert rows["http2"][column] == rows["batch"][column] == "-"
