"""Runs `top` in tmux on a real kernel."""

import re
import shutil
from pathlib import Path

from boots import boot, on
from product import json_lines

# tmux needs a UTF-8 locale. `top` gets no locale and no terminfo entry.
SETUP = r"""
export LOCPATH=/tmp/locale
mkdir -p $LOCPATH/C.UTF-8
mv /bin/LC_CTYPE $LOCPATH/C.UTF-8
screen_with() {
    until tmux capture-pane -p | grep -q "$2"; do sleep 0.5; done
    tmux capture-pane -p >$1
}
"""
SCRIPT = SETUP + r"""
make_group app 25000
start_work app --cpus 1
tmux new-session -d -x 80 -y 24 \
    'env -i TERM=screen /bin/throttlescope top --save /out/top.trace; echo ended $?; sleep 1h'
screen_with table '^ [3-9] s to'
tmux send-keys p
screen_with paused PAUSED
sleep 2
screen_with still PAUSED
tmux send-keys p Enter
screen_with group 'CPU 1'
screen_with advice 'Raise the limit'
tmux send-keys q
screen_with after ended
attempt report throttlescope report --duration 3s
"""
# The server replies at once, but it shares its group with a spinner that uses up every quota.
REQUESTS_SCRIPT = SETUP + r"""
make_group app 25000
start_work app --cpus 1
start_work app --cpus 1 --pattern server --rounds 1000000
until grep -q ':1F40 00000000:0000 0A' /proc/net/tcp; do sleep 0.1; done
tmux new-session -d -x 80 -y 24 'throttlescope top --requests'
screen_with empty LATENCY
while :; do echo 0123456789012345678901234567890 && pause 0.13; done | nc 127.0.0.1 8000 >replies &
screen_with table '^ [7-9] s to'
"""

FILES = (Path(shutil.which("tmux") or "tmux"), Path("/usr/lib/locale/C.utf8/LC_CTYPE"))
BOOTS = [boot(kernel, SCRIPT, label="top", programs=FILES, shift=2) for kernel in ("6.1", "6.12")]
REQUESTS = [boot("6.12", REQUESTS_SCRIPT, label="top-requests", programs=FILES, shift=2, full=True)]


@on(BOOTS)
def test_a_spinner_at_a_quarter_of_a_cpu_is_frozen_for_the_rest(guest):
    row = re.search(r"^app +250m +\d+m +100% +([\d.]+)% .* saturated", guest.text("table"), re.M)
    assert 73 < float(row[1]) < 77
    assert re.search(r"CPU 1 .*\+.*%%%%", guest.text("group")) and "xxxxx" in guest.text("group")


@on(BOOTS)
def test_top_and_report_give_a_running_spinner_one_cpu(guest):
    for output in ("advice", "report.out"):
        assert re.search("Raise the limit to 10[05]0m", guest.text(output))


@on(BOOTS)
def test_a_pause_holds_the_screen_and_q_ends_the_trace_cleanly(guest):
    assert guest.text("paused") == guest.text("still")
    assert "ended 0" in guest.text("after") and "NAME" not in guest.text("after")
    [summary] = json_lines("report", "-", stdin=guest.result.files["top.trace"])
    assert summary["complete"] and not summary.get("truncated")
    assert summary["groups"][0]["stalls"]["count"] > 0


@on(REQUESTS)
def test_the_slowest_requests_wait_for_most_of_a_freeze(guest):
    heading, row = (line.split() for line in guest.text("table").splitlines()[1:3])
    # A freeze lasts 75 ms, give or take a tick, and requests arrive at every part of the period.
    assert 55 <= float(row[heading.index("LATENCY")].removesuffix("ms")) <= 85
