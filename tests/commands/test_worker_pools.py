"""Finds the workers of real programs, which run outside any cgroup of their own."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from fake_node import FakeNode
from product import json_lines

# Each worker loads this module, and so says that it has started.
APP = 'import os\nos.write(1, b"started\\n")\ndef app(*arguments): pass\n'
OPENMP = """
#include <omp.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
#pragma omp parallel
#pragma omp single
    printf("%d\\n", omp_get_num_threads());
    fflush(stdout);
    pause();
}
"""


@contextlib.contextmanager
def running(command, folder):
    with subprocess.Popen(
        command.split(), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def runtimes_of(process, folder):
    """Returns what is found in a node's files that put the process and its children in a group."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    pids = [str(process.pid), *children]
    node = FakeNode(folder / "node", cpus=4096)
    node.cgroup("app", 50000)
    node.write("sys/fs/cgroup/app/cgroup.procs", "\n".join(pids))
    for pid in pids:
        (node.root / "proc" / pid).symlink_to(f"/proc/{pid}")
    [tree] = json_lines("limits", "--host-root", node.root, "--interval", "0")
    return [(found["kind"], found["threads"]) for found in tree["groups"][0]["runtimes"]]


@pytest.mark.parametrize(
    "kind, options, started, workers",
    [
        ("gunicorn", "--bind unix:socket --workers 3 app:app", "started", 3),
        ("gunicorn", "--bind unix:socket app:app", "started", 1),
        ("uvicorn", "--uds socket --lifespan off --workers 3 app:app", "started", 3),
        ("uvicorn", "--uds socket --lifespan off app:app", "started", 1),
        ("uwsgi", "--socket socket --master --processes 3", "spawned uWSGI worker", 3),
        ("uwsgi", "--socket socket", "spawned uWSGI worker", 1),
    ],
)
def test_a_servers_worker_processes_are_counted(kind, options, started, workers, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    with running(f"/usr/bin/{kind} {options}", tmp_path) as server:
        for _ in range(workers):
            assert any(started in line for line in server.stdout)
        assert runtimes_of(server, tmp_path) == [(kind, workers)]


@pytest.mark.parametrize("threads", ["3", "5,2"])
def test_openmp_has_the_threads_that_it_reports(threads, tmp_path):
    compiler = ["gcc", "-fopenmp", "-x", "c", "-", "-o", tmp_path / "program"]
    subprocess.run(compiler, input=OPENMP, text=True, check=True)
    with running(f"env OMP_NUM_THREADS={threads} ./program", tmp_path) as program:
        reported = int(program.stdout.readline())
        assert runtimes_of(program, tmp_path) == [("openmp", reported)]
