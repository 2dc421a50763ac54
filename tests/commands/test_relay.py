"""`plugin relay`, which runs a command for the kubectl plugin. These tests need no root."""

import os
import subprocess
from pathlib import Path

import pytest
from product import BINARY, KEPT, throttlescope

TRACE = (KEPT / "classic.trace").read_bytes()
REPORT = [f"--file=a.trace={len(TRACE)}", "--env=TZ=UTC", "--", "report", "a.trace"]
TIMEOUT_S = 60


@pytest.fixture
def relay():
    """Starts a relay, and checks afterwards that it has removed its files."""
    before, started = set(Path("/dev/shm").glob("throttlescope-*")), []

    def start(*arguments, holder=os.getpid()):
        started.append(subprocess.Popen(
            [BINARY, "plugin", "relay", f"--holder={holder}", *arguments],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        ))
        return started[-1]

    yield start
    for process in started:
        process.kill()
    assert set(Path("/dev/shm").glob("throttlescope-*")) == before


def send(process, data):
    process.stdin.write(data)
    process.stdin.flush()


def read_to_end_mark(process):
    output = b""
    for line in process.stdout:
        if line.startswith(b"throttlescope-end "):
            assert len(line) == 43 and int(line.split()[2]) == len(output)
            return output.decode(), int(line.split()[1])
        output += line
    raise AssertionError(process.stderr.read())


def test_it_passes_on_the_output_and_status_and_waits_for_the_end_of_its_input(relay):
    process = relay(*REPORT, "--fail-if=stalls.count>0")
    send(process, TRACE)
    assert read_to_end_mark(process) == (throttlescope("report", KEPT / "classic.trace").stdout, 4)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    process.stdin.close()
    assert process.wait(TIMEOUT_S) == 0


def test_with_columns_the_command_writes_as_to_a_terminal(relay):
    process = relay("--columns=60", "--env=TERM=xterm", "--env=NO_COLOR=", *REPORT)
    send(process, TRACE)
    output, _ = read_to_end_mark(process)
    process.communicate(timeout=TIMEOUT_S)
    assert "\x1b[" in output and "\r" not in output
    assert output != throttlescope("report", KEPT / "classic.trace").stdout


def test_a_file_that_is_cut_short_is_not_read(relay):
    process = relay(*REPORT)
    output, errors = process.communicate(TRACE[:-1], TIMEOUT_S)
    assert (process.returncode, output) == (1, b"") and b"connection" in errors


def test_it_ends_with_its_holder_even_if_nobody_reads_its_output(relay):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        arguments = [REPORT[0], "--", "events", "a.trace", "--json"]
        process = relay(*arguments, holder=holder.pid)
        send(process, TRACE)
        assert process.stdout.read(1) == b"{"
    assert process.wait(TIMEOUT_S) == 1


def test_a_file_cannot_be_put_outside_its_folder():
    arguments = ["--holder=1", "--file=../a=1", "--", "glossary"]
    assert "'../a=1'" in throttlescope("plugin", "relay", *arguments, status=2).stderr


def test_wait_says_that_it_is_ready_and_ends_with_its_input():
    assert subprocess.check_output([BINARY, "plugin", "wait"], input=b"\n").startswith(b"ready ")
